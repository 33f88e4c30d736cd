#include "gst/memory/cuda_memory.hpp"

#ifdef HAVE_CUDA_MEMORY

#include <gst/cuda/gstcuda.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <string_view>

#include "gst/common/debug.hpp"

namespace cudaintra::gst {
namespace {

/// What GstCudaBufferPool has allocated since 1.24. It has no call that tells.
constexpr auto kPoolFormats = std::to_array<std::string_view>(
    {"I420",      "I420_10LE", "I420_12LE", "Y42B", "I422_10LE", "I422_12LE", "Y444",
     "Y444_10LE", "Y444_12LE", "Y444_16LE", "NV12", "P010_10LE", "GBR",       "GBR_10LE",
     "GBR_12LE",  "GBR_16LE",  "GBRA",      "RGB",  "BGR",       "RGBA",      "BGRA",
     "RGBx",      "BGRx",      "ARGB",      "ABGR"});

struct ReleaseStream {
  void operator()(GstCudaStream* stream) const { gst_cuda_stream_unref(stream); }
};
using StreamRef = std::unique_ptr<GstCudaStream, ReleaseStream>;

class CudaSurface final : public Surface {
 public:
  CudaSurface(Ref<GstBuffer> buffer, Destination destination)
      : buffer_(std::move(buffer)),
        memory_(gst_buffer_get_memory(buffer_.get(), 0)),
        destination_(std::move(destination)) {}

  [[nodiscard]] Destination destination() const override { return destination_; }

  [[nodiscard]] void* stream() const override {
    return gst_cuda_stream_get_handle(
        gst_cuda_memory_get_stream(GST_CUDA_MEMORY_CAST(memory_.get())));
  }

  Ref<GstBuffer> hand_off(bool finished) override {
    if (finished) {
      // Spares consumers a wait for everything else on the memory's stream.
      GST_MEMORY_FLAG_UNSET(memory_.get(), GST_CUDA_MEMORY_TRANSFER_NEED_SYNC);
    }
    return std::move(buffer_);
  }

 private:
  Ref<GstBuffer> buffer_;
  /// A second reference to the buffer would make it read-only downstream; one to its memory
  /// does not.
  Ref<GstMemory> memory_;
  Destination destination_;
};

/// Memory of another context or device. It is written through the host copy that GStreamer keeps.
class StagedSurface final : public Surface {
 public:
  explicit StagedSurface(std::unique_ptr<Surface> host) : host_(std::move(host)) {}

  [[nodiscard]] Destination destination() const override { return host_->destination(); }

  Ref<GstBuffer> hand_off(bool finished) override {
    Ref<GstBuffer> buffer = host_->hand_off(finished);
    GstMemory* memory = gst_buffer_peek_memory(buffer.get(), 0);
    GstMapInfo upload;
    const auto flags = static_cast<GstMapFlags>(GST_MAP_READ | int{GST_MAP_CUDA});
    if (!gst_memory_map(memory, &upload, flags)) return nullptr;
    gst_memory_unmap(memory, &upload);
    gst_cuda_memory_sync(GST_CUDA_MEMORY_CAST(memory));
    return buffer;
  }

 private:
  std::unique_ptr<Surface> host_;
};

class SharedCudaMemory final : public CudaMemory {
 public:
  explicit SharedCudaMemory(GstElement* element) : element_(element) {}
  ~SharedCudaMemory() override { gst_clear_object(&context_); }
  SharedCudaMemory(const SharedCudaMemory&) = delete;
  SharedCudaMemory& operator=(const SharedCudaMemory&) = delete;

  std::shared_ptr<cuda::Context> join(int device_id) override {
    if (!gst_cuda_load_library()) return nullptr;
    gst_cuda_memory_init_once();
    const std::scoped_lock lock(mutex_);
    // A context may have been set before the property was.
    if (context_ != nullptr && device_id >= 0 && device() != device_id) gst_clear_object(&context_);
    if (!gst_cuda_ensure_element_context(element_, device_id, &context_)) return nullptr;
    return cuda::Context::borrow(gst_cuda_context_get_handle(context_),
                                 {gst_object_ref(context_), gst_object_unref});
  }

  void leave() override {
    const std::scoped_lock lock(mutex_);
    own_stream_.reset();
    gst_clear_object(&context_);
  }

  [[nodiscard]] std::optional<DeviceAccess> access_to(GstBuffer* buffer) const override {
    if (gst_buffer_n_memory(buffer) != 1) return std::nullopt;
    GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
    if (!gst_is_cuda_memory(memory) || GST_CUDA_MEMORY_CAST(memory)->context != context_)
      return std::nullopt;
    return DeviceAccess{
        static_cast<GstMapFlags>(GST_MAP_READ | int{GST_MAP_CUDA}),
        gst_cuda_stream_get_handle(gst_cuda_memory_get_stream(GST_CUDA_MEMORY_CAST(memory)))};
  }

  void set_context(GstContext* context, int device_id) override {
    const std::scoped_lock lock(mutex_);
    gst_cuda_handle_set_context(element_, context, device_id, &context_);
  }

  bool answer_context_query(GstQuery* query) override {
    const std::scoped_lock lock(mutex_);
    return gst_cuda_handle_context_query(element_, query, context_) != 0;
  }

  [[nodiscard]] const char* caps_feature() const override {
    return GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY;
  }

  [[nodiscard]] bool holds(const PixelFormat& format) const override {
    return std::ranges::find(kPoolFormats, format.name) != kPoolFormats.end();
  }

  bool decide_allocation(GstVideoDecoder* /*decoder*/, GstQuery* query) override {
    PoolOffer offer(query);
    if (!GST_IS_CUDA_BUFFER_POOL(offer.pool.get())) offer.pool.reset();
    owner_ = offer.pool ? GST_CUDA_BUFFER_POOL(offer.pool.get())->context : context_;
    // Downstream's stream and allocation method count even if its pool cannot be used.
    Ref<GstStructure> config(offer.pool ? gst_buffer_pool_get_config(offer.pool.get()) : nullptr);
    if (!offer.is_usable()) offer.pool.reset(gst_cuda_buffer_pool_new(owner_));
    if (!config) config.reset(gst_buffer_pool_get_config(offer.pool.get()));

    GstCaps* caps = nullptr;
    gst_query_parse_allocation(query, &caps, nullptr);
    gst_buffer_pool_config_set_params(config.get(), caps, offer.size, offer.min_buffers, 0);
    gst_buffer_pool_config_add_option(config.get(), GST_BUFFER_POOL_OPTION_VIDEO_META);
#if GST_CHECK_VERSION(1, 26, 0)
    // Such memory belongs to one stream, and ours are others.
    gst_buffer_pool_config_set_cuda_stream_ordered_alloc(config.get(), FALSE);
#endif
    if (owner_ == context_ && !choose_stream(config.get())) return false;
    if (!gst_buffer_pool_set_config(offer.pool.get(), config.release())) return false;

    LOG_AT(log_of(element_), info, "memory: CUDA memory, ",
           owner_ != context_ ? "staged through the host, since downstream has another context"
           : readers_ != nullptr
               ? "written after the work on downstream's stream"
               : "written after the work on the default stream, since downstream names none");

    // The pool has replaced the size with that of its pitched memory.
    config.reset(gst_buffer_pool_get_config(offer.pool.get()));
    gst_buffer_pool_config_get_params(config.get(), nullptr, &offer.size, nullptr, nullptr);
    offer.max_buffers = 0;
    offer.store(query);
    return true;
  }

  [[nodiscard]] const void* owner() const override { return owner_; }

  std::unique_ptr<Surface> open(Ref<GstBuffer> buffer, const GstVideoInfo& info) override {
    if (owner_ != context_) return open_staged(std::move(buffer), info);
    // Left by a CPU writer, the flag would make the map upload stale pixels over ours.
    GST_MEMORY_FLAG_UNSET(gst_buffer_peek_memory(buffer.get(), 0),
                          GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD);
    const auto flags = static_cast<GstMapFlags>(GST_MAP_WRITE | int{GST_MAP_CUDA});
    GstVideoFrame mapping;
    if (!gst_video_frame_map(&mapping, &info, buffer.get(), flags)) return nullptr;
    Destination destination = planes_of(mapping);
    gst_video_frame_unmap(&mapping);  // Device addresses outlast the mapping.
    destination.on_device = true;
    destination.readers = readers_;
    return std::make_unique<CudaSurface>(std::move(buffer), std::move(destination));
  }

 private:
  [[nodiscard]] int device() const {
    guint id = 0;
    g_object_get(context_, "cuda-device-id", &id, nullptr);
    return static_cast<int>(id);
  }

  static std::unique_ptr<Surface> open_staged(Ref<GstBuffer> buffer, const GstVideoInfo& info) {
    // Every pixel is about to be replaced.
    GST_MEMORY_FLAG_UNSET(gst_buffer_peek_memory(buffer.get(), 0),
                          GST_CUDA_MEMORY_TRANSFER_NEED_DOWNLOAD);
    std::unique_ptr<Surface> host = system_memory().open(std::move(buffer), info);
    return host ? std::make_unique<StagedSurface>(std::move(host)) : nullptr;
  }

  /// Consumers that named a stream read on it. Others, as behind a tee, may read on any.
  bool choose_stream(GstStructure* config) {
    const StreamRef offered(gst_buffer_pool_config_get_cuda_stream(config));
    if (offered && offered != own_stream_) {
      readers_ = gst_cuda_stream_get_handle(offered.get());
      return true;
    }
    readers_ = nullptr;
    if (!own_stream_) own_stream_.reset(gst_cuda_stream_new(context_));
    if (own_stream_) gst_buffer_pool_config_set_cuda_stream(config, own_stream_.get());
    return own_stream_ != nullptr;
  }

  GstElement* element_;
  /// Recursive because looking for a context calls `set_context`. Between `join` and `leave` the
  /// context does not change, and is read without it.
  std::recursive_mutex mutex_;
  GstCudaContext* context_ = nullptr;
  /// That of the pool last decided on, which keeps it alive.
  GstCudaContext* owner_ = nullptr;
  StreamRef own_stream_;
  void* readers_ = nullptr;
};

}  // namespace

std::unique_ptr<CudaMemory> make_cuda_memory(GstElement* element) {
  return std::make_unique<SharedCudaMemory>(element);
}

}  // namespace cudaintra::gst

#else

std::unique_ptr<cudaintra::gst::CudaMemory> cudaintra::gst::make_cuda_memory(
    GstElement* /*element*/) {
  return nullptr;
}

#endif
