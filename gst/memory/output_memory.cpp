#include "gst/memory/output_memory.hpp"

#include "codec/base/error.hpp"

namespace cudaintra::gst {
namespace {

GQuark pinned_quark() {
  static const GQuark quark = g_quark_from_static_string("cudaintra-pinned");
  return quark;
}

bool is_pinned(GstBuffer* buffer) {
  return gst_buffer_n_memory(buffer) == 1 &&
         gst_mini_object_get_qdata(GST_MINI_OBJECT(gst_buffer_peek_memory(buffer, 0)),
                                   pinned_quark()) != nullptr;
}

class SystemSurface final : public Surface {
 public:
  SystemSurface(Ref<GstBuffer> buffer, const GstVideoFrame& mapping)
      : buffer_(std::move(buffer)), mapping_(mapping) {}
  ~SystemSurface() override {
    if (buffer_) gst_video_frame_unmap(&mapping_);
  }
  SystemSurface(const SystemSurface&) = delete;
  SystemSurface& operator=(const SystemSurface&) = delete;

  [[nodiscard]] Destination destination() const override {
    Destination result = planes_of(mapping_);
    result.is_pinned = is_pinned(buffer_.get());
    return result;
  }

  Ref<GstBuffer> hand_off(bool /*finished*/) override {
    gst_video_frame_unmap(&mapping_);
    return std::move(buffer_);
  }

 private:
  Ref<GstBuffer> buffer_;
  GstVideoFrame mapping_;
};

class SystemMemory final : public OutputMemory {
 public:
  [[nodiscard]] const char* caps_feature() const override {
    return GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY;
  }

  [[nodiscard]] bool holds(const PixelFormat& format) const override {
    return video_format(format) != GST_VIDEO_FORMAT_UNKNOWN;
  }

  bool decide_allocation(GstVideoDecoder* decoder, GstQuery* query) override {
    PoolOffer offer(query);
    if (!offer.is_usable()) offer.pool.reset();
    offer.max_buffers = 0;
    offer.store(query);
    return base_decoder_class().decide_allocation(decoder, query) != 0;
  }

  std::unique_ptr<Surface> open(Ref<GstBuffer> buffer, const GstVideoInfo& info) override {
    constexpr auto kFlags =
        static_cast<GstMapFlags>(GST_MAP_WRITE | int{GST_VIDEO_FRAME_MAP_FLAG_NO_REF});
    GstVideoFrame mapping;
    if (!gst_video_frame_map(&mapping, &info, buffer.get(), kFlags)) return nullptr;
    return std::make_unique<SystemSurface>(std::move(buffer), mapping);
  }
};

}  // namespace

PoolOffer::PoolOffer(GstQuery* query) {
  if (gst_query_get_n_allocation_pools(query) == 0) return;
  GstBufferPool* offered = nullptr;
  gst_query_parse_nth_allocation_pool(query, 0, &offered, &size, &min_buffers, &max_buffers);
  pool.reset(offered);
}

void PoolOffer::store(GstQuery* query) const {
  if (gst_query_get_n_allocation_pools(query) == 0) {
    gst_query_add_allocation_pool(query, pool.get(), size, min_buffers, max_buffers);
  } else {
    gst_query_set_nth_allocation_pool(query, 0, pool.get(), size, min_buffers, max_buffers);
  }
}

bool PoolOffer::is_usable() const {
  return pool && max_buffers == 0 && !gst_buffer_pool_is_active(pool.get());
}

GstVideoFormat video_format(const PixelFormat& format) {
  return gst_video_format_from_string(std::string(format.name).c_str());
}

void set_memory(GstCaps* caps, const OutputMemory& memory) {
  if (std::string_view(memory.caps_feature()) == GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY) return;
  gst_caps_set_features(caps, 0, gst_caps_features_from_string(memory.caps_feature()));
}

Ref<GstCaps> template_caps(std::span<OutputMemory* const> memories) {
  Ref<GstCaps> all(gst_caps_new_empty());
  for (const OutputMemory* memory : memories) {
    std::string names;
    for (const PixelFormat& format : pixel_formats()) {
      if (memory->holds(format)) names += concat(names.empty() ? "" : ", ", format.name);
    }
    GstCaps* caps = gst_caps_from_string(concat("video/x-raw, format = { ", names,
                                                " }, width = " GST_VIDEO_SIZE_RANGE
                                                ", height = " GST_VIDEO_SIZE_RANGE
                                                ", framerate = " GST_VIDEO_FPS_RANGE)
                                             .c_str());
    set_memory(caps, *memory);
    gst_caps_append(all.get(), caps);
  }
  return all;
}

Destination planes_of(const GstVideoFrame& frame) {
  Destination destination;
  destination.planes.resize(GST_VIDEO_FRAME_N_PLANES(&frame));
  for (size_t i = 0; i < destination.planes.size(); ++i) {
    destination.planes[i] = {static_cast<uint8_t*>(GST_VIDEO_FRAME_PLANE_DATA(&frame, i)),
                             static_cast<size_t>(GST_VIDEO_FRAME_PLANE_STRIDE(&frame, i))};
  }
  return destination;
}

void mark_pinned(GstMemory* memory) {
  gst_mini_object_set_qdata(GST_MINI_OBJECT(memory), pinned_quark(), memory, nullptr);
}

OutputMemory& system_memory() {
  static SystemMemory memory;
  return memory;
}

}  // namespace cudaintra::gst
