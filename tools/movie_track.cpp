#include "tools/movie_track.hpp"

#include <gst/gst.h>

#include <utility>

#include "archive/byte_source.hpp"
#include "codec/base/byte_reader.hpp"
#include "codec/j2k/j2k.hpp"

namespace cudaintra::tool {
namespace {

constexpr const char* kNoPicture = "the file holds no JPEG 2000 picture";

struct Release {
  void operator()(GstElement* element) const { gst_object_unref(element); }
  void operator()(GstBus* bus) const { gst_object_unref(bus); }
  void operator()(GstSample* sample) const { gst_sample_unref(sample); }
  void operator()(GstMessage* message) const { gst_message_unref(message); }
  void operator()(GError* error) const { g_error_free(error); }
};

template <typename T>
using Owned = std::unique_ptr<T, Release>;

/// The demuxer takes the end of a file that is cut short for the end of the film.
bool is_cut_short(const std::string& path) {
  constexpr size_t kHeadBytes = 8, kLongHeadBytes = 16;
  archive::FileSource file(path);
  const uint64_t size = file.size().value_or(0);
  for (uint64_t offset = 0; size - offset >= kLongHeadBytes;) {
    const archive::Blob head = file.load({offset, kLongHeadBytes});
    ByteReader reader(head.bytes(), "a box");
    uint64_t length = reader.u32();
    reader.u32();
    if (length == 1) {
      length = uint64_t{reader.u32()} << 32;
      length |= reader.u32();
    }
    if (length < kHeadBytes) return false;
    if (length > size - offset) return true;
    offset += length;
  }
  return false;
}

class Demuxer {
 public:
  explicit Demuxer(const std::string& path) {
    gst_init(nullptr, nullptr);
    const std::string launch = concat("filesrc name=file ! qtdemux ! appsink name=sink sync=false ",
                                      "max-buffers=8 caps=\"", j2k::kMediaTypes, '"');
    pipeline_.reset(
        gst_parse_launch_full(launch.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, nullptr));
    if (!pipeline_)
      fail(Fault::unsupported, "reading it needs the GStreamer elements qtdemux and appsink");
    g_object_set(element("file").get(), "location", path.c_str(), nullptr);
    sink_ = element("sink");
    bus_.reset(gst_element_get_bus(pipeline_.get()));
    gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
  }
  ~Demuxer() { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  /// Null at the end. Throws Error once the samples before an error have been taken.
  Owned<GstSample> next() {
    for (std::optional<Error> failure;;) {
      GstSample* sample = nullptr;
      g_signal_emit_by_name(sink_.get(), "try-pull-sample", 20 * GST_MSECOND, &sample);
      if (sample != nullptr) return Owned<GstSample>(sample);
      if (failure) throw Error(*failure);
      gboolean has_ended = FALSE;
      g_object_get(sink_.get(), "eos", &has_ended, nullptr);
      failure = pop_failure();
      if (has_ended != FALSE && !failure) return nullptr;
    }
  }

 private:
  [[nodiscard]] Owned<GstElement> element(const char* name) const {
    return Owned<GstElement>(gst_bin_get_by_name(GST_BIN(pipeline_.get()), name));
  }

  std::optional<Error> pop_failure() {
    while (const Owned<GstMessage> message{gst_bus_pop(bus_.get())}) {
      GError* error = nullptr;
      const bool is_error = GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR;
      if (is_error) gst_message_parse_error(message.get(), &error, nullptr);
      if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_WARNING)
        gst_message_parse_warning(message.get(), &error, nullptr);
      const Owned<GError> owned(error);
      if (g_error_matches(error, GST_PARSE_ERROR, GST_PARSE_ERROR_DELAYED_LINK) != FALSE)
        return Error(Fault::unsupported, kNoPicture);
      if (is_error) return Error(Fault::damaged, concat("the demuxer says: ", error->message));
    }
    return std::nullopt;
  }

  Owned<GstElement> pipeline_, sink_;
  Owned<GstBus> bus_;
};

archive::TrackInfo describe(const std::string& name, GstSample* sample) {
  const GstStructure* fields = gst_caps_get_structure(gst_sample_get_caps(sample), 0);
  archive::TrackInfo info{name, "movie"};
  int numerator = 0, denominator = 0, field_count = 1;
  info.states_rate =
      gst_structure_get_fraction(fields, "framerate", &numerator, &denominator) != FALSE &&
      numerator > 0;
  if (info.states_rate) info.frame_rate = {numerator, denominator};
  gst_structure_get_int(fields, "fields", &field_count);
  info.has_fields = field_count == 2;
  info.codestreams_per_element = info.has_fields ? 2 : 1;
  if (g_strcmp0(gst_structure_get_string(fields, "colorspace"), "sYUV") == 0)
    info.color.space = ColorSpace::yuv;
  return info;
}

archive::Blob copy_of(GstSample* sample) {
  GstBuffer* buffer = gst_sample_get_buffer(sample);
  const size_t size = gst_buffer_get_size(buffer);
  archive::Blob blob{std::make_shared_for_overwrite<uint8_t[]>(size), size};
  gst_buffer_extract(buffer, 0, blob.data.get(), size);
  return blob;
}

class MovieTrack final : public archive::Track {
 public:
  MovieTrack(const archive::TrackSource& source, archive::FrameRange range)
      : is_cut_short_(is_cut_short(source.path())),
        demuxer_(source.path()),
        first_(demuxer_.next()),
        range_(range) {
    if (!first_) fail(Fault::unsupported, kNoPicture);
    info_ = describe(source.name, first_.get());
  }

  [[nodiscard]] archive::TrackInfo info() const override { return info_; }

  std::optional<archive::Element> next() override {
    while (frames_ <= range_.last && !has_ended_) {
      const Owned<GstSample> sample = first_ ? std::exchange(first_, nullptr) : demuxer_.next();
      has_ended_ = !sample;
      if (has_ended_ && is_cut_short_)
        return archive::Element{.damage =
                                    concat("the file is cut short after ", frames_, " frames")};
      if (has_ended_ || frames_++ < range_.first) continue;
      return archive::Element{.frames = archive::FrameRange{frames_ - 1, frames_ - 1},
                              .load = [blob = copy_of(sample.get())](HostPool&) { return blob; }};
    }
    return std::nullopt;
  }

 private:
  bool is_cut_short_, has_ended_ = false;
  Demuxer demuxer_;
  Owned<GstSample> first_;
  archive::FrameRange range_;
  archive::TrackInfo info_;
  uint64_t frames_ = 0;
};

}  // namespace

std::unique_ptr<archive::Track> open_movie(const archive::TrackSource& source,
                                           archive::FrameRange range) {
  return std::make_unique<MovieTrack>(source, range);
}

}  // namespace cudaintra::tool
