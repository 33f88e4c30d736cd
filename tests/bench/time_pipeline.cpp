// Times one of our elements in a real pipeline: appsrc ! decoder ! capsfilter ! fakesink.
#include <gst/app/gstappsrc.h>
#include <gst/gst.h>
#include <gst/video/video.h>

#include <atomic>
#include <deque>
#include <stdexcept>

#ifdef HAVE_CUDA_MEMORY
#include <gst/cuda/gstcuda.h>
#endif

#include "codec/error.hpp"
#include "tests/bench/cpu_library.hpp"
#include "tests/bench/harness.hpp"
#include "tests/bench/owned.hpp"
#include "tests/bench/timing.hpp"

namespace cudaintra::bench {
namespace {

constexpr GstClockTime kFrameDuration = GST_SECOND / 25;
constexpr const char* kJ2kCaps = "image/x-jpc, parsed=true, alignment=frame, framerate=25/1";
constexpr const char* kJxrCaps = "image/jxr, parsed=true, framerate=25/1";

using Caps = Owned<GstCaps, gst_caps_unref>;

void set_property(GstElement* element, const std::string& assignment) {
  const size_t equals = assignment.find('=');
  const std::string name = assignment.substr(0, equals);
  GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element), name.c_str());
  if (spec == nullptr || equals == std::string::npos) {
    throw std::runtime_error(concat("not a property and its value: ", assignment));
  }
  GValue value = G_VALUE_INIT;
  g_value_init(&value, spec->value_type);
  const bool valid = gst_value_deserialize(&value, assignment.c_str() + equals + 1) &&
                     !g_param_value_validate(spec, &value);
  if (valid) g_object_set_property(G_OBJECT(element), name.c_str(), &value);
  g_value_unset(&value);
  if (!valid) throw std::runtime_error(concat("invalid value: ", assignment));
}

/// After `handoff=early`, a frame arrives before its pixels.
void wait_for_pixels([[maybe_unused]] GstBuffer* buffer) {
#ifdef HAVE_CUDA_MEMORY
  GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
  if (gst_is_cuda_memory(memory)) gst_cuda_memory_sync(GST_CUDA_MEMORY_CAST(memory));
#endif
}

Picture copy_picture(GstBuffer* buffer, GstPad* pad) {
  const Caps caps(gst_pad_get_current_caps(pad));
  GstVideoInfo info;
  GstVideoFrame frame;
  if (!gst_video_info_from_caps(&info, caps.get()) ||
      !gst_video_frame_map(&frame, &info, buffer, GST_MAP_READ)) {
    throw std::runtime_error("cannot map a decoded frame");
  }
  const Owned<GstVideoFrame, gst_video_frame_unmap> mapping(&frame);
  Picture picture(GST_VIDEO_FRAME_N_COMPONENTS(&frame));
  for (unsigned c = 0; c < picture.size(); ++c) {
    picture[c] = copy_samples(GST_VIDEO_FRAME_COMP_DATA(&frame, c),
                              {static_cast<uint32_t>(GST_VIDEO_FRAME_COMP_WIDTH(&frame, c)),
                               static_cast<uint32_t>(GST_VIDEO_FRAME_COMP_HEIGHT(&frame, c)),
                               static_cast<size_t>(GST_VIDEO_FRAME_COMP_STRIDE(&frame, c)),
                               static_cast<size_t>(GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, c)),
                               GST_VIDEO_FRAME_COMP_DEPTH(&frame, c)});
  }
  return picture;
}

/// Records each frame in the meter as it arrives, and fails the meter on any warning.
class Pipeline {
 public:
  Pipeline(const Arguments& arguments, const Clip& clip, Meter& meter)
      : clip_(clip), meter_(meter), pipeline_(gst_pipeline_new(nullptr)) {
    source_ = add("appsrc");
    decoder_ = add(arguments.text("element"));
    GstElement* filter = add("capsfilter");
    GstElement* sink = add("fakesink");

    const Caps input(gst_caps_from_string(is_jpeg_xr(clip.frame(0)) ? kJxrCaps : kJ2kCaps));
    const bool on_device = arguments.text("memory") == "cuda";
    const Caps output(
        gst_caps_from_string(on_device ? "video/x-raw(memory:CUDAMemory)" : "video/x-raw"));
    g_object_set(source_, "caps", input.get(), "format", GST_FORMAT_TIME, "block", TRUE,
                 "max-bytes", guint64{0}, "max-buffers", guint64{4}, nullptr);
    g_object_set(filter, "caps", output.get(), nullptr);
    g_object_set(sink, "sync", FALSE, "enable-last-sample", FALSE, "signal-handoffs", TRUE,
                 nullptr);
    set_property(decoder_, "color-conversion=none");
    for (const std::string& assignment : arguments.all("set")) set_property(decoder_, assignment);

    g_signal_connect(sink, "handoff", G_CALLBACK(on_frame), this);
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(pipeline_.get()), on_message, this, nullptr);
    if (!gst_element_link_many(source_, decoder_, filter, sink, nullptr)) {
      throw std::runtime_error("the decoder cannot output that kind of memory");
    }
    if (gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
      // Yields to the element's own error, if it posted one.
      meter_.fail(std::make_exception_ptr(std::runtime_error("the pipeline does not start")));
    }
  }

  ~Pipeline() {
    feeder_.request_stop();
    // Wakes the feeder, if a failure left it blocked.
    gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
  }

  /// Queues the clip's next frame, without copying it. Returns how many have been pushed.
  size_t push() {
    std::unique_lock lock(mutex_);
    const size_t number = pushed_++;
    push_times_.push_back(Clock::now());
    lock.unlock();

    const Bytes bytes = clip_.frame(number);
    GstBuffer* buffer =
        gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, const_cast<uint8_t*>(bytes.data()),
                                    bytes.size(), 0, bytes.size(), nullptr, nullptr);
    GST_BUFFER_PTS(buffer) = number * kFrameDuration;
    GST_BUFFER_DURATION(buffer) = kFrameDuration;
    gst_app_src_push_buffer(GST_APP_SRC(source_), buffer);
    return number + 1;
  }

  void start_feeding() {
    feeder_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) push();
    });
  }

  /// Keeps the load on until the frames now in flight have arrived, and copies the `count` that
  /// follow them. These are decoded under the same load as the timed ones, but copying them delays
  /// none of those. Leaves the pipeline idle.
  std::vector<Specimen> stop_feeding(size_t count) {
    std::unique_lock lock(mutex_);
    copy_from_ = pushed_;
    copy_to_ = pushed_ + count;
    lock.unlock();
    meter_.wait_for_frames(copy_to_);
    // Joining cannot be interrupted, so first see the feeder's queue empty.
    feeder_.request_stop();
    meter_.wait_for_frames(pushed_);
    feeder_.join();
    meter_.wait_for_frames(pushed_);
    return std::move(specimens_);
  }

  [[nodiscard]] unsigned statistic(const char* name) const {
    GstStructure* copy = nullptr;
    g_object_get(decoder_, "stats", &copy, nullptr);
    const Owned<GstStructure, gst_structure_free> stats(copy);
    unsigned value = 0;
    if (!stats || !gst_structure_get_uint(stats.get(), name, &value)) {
      throw std::runtime_error(concat("the decoder's stats lack ", name));
    }
    return value;
  }

 private:
  GstElement* add(const std::string& factory) {
    GstElement* element = gst_element_factory_make(factory.c_str(), nullptr);
    if (element == nullptr) throw std::runtime_error(concat("no element named ", factory));
    gst_bin_add(GST_BIN(pipeline_.get()), element);
    return element;
  }

  void receive(GstBuffer* buffer, GstPad* pad) {
    wait_for_pixels(buffer);
    const Time end = Clock::now();
    std::unique_lock lock(mutex_);
    const size_t number = pushed_ - push_times_.size();
    if (push_times_.empty() || GST_BUFFER_PTS(buffer) != number * kFrameDuration) {
      throw std::runtime_error(concat("frame ", number, " is missing or out of order"));
    }
    const Time start = push_times_.front();
    push_times_.pop_front();
    const bool wanted = number >= copy_from_ && number < copy_to_;
    lock.unlock();

    if (wanted) specimens_.push_back({number, copy_picture(buffer, pad)});
    meter_.record(start, end);
  }

  static void on_frame(GstElement* /*sink*/, GstBuffer* buffer, GstPad* pad, Pipeline* self) {
    try {
      self->receive(buffer, pad);
    } catch (...) {
      self->meter_.fail(std::current_exception());
    }
  }

  static GstBusSyncReply on_message(GstBus* /*bus*/, GstMessage* message, void* self) {
    const GstMessageType type = GST_MESSAGE_TYPE(message);
    if (type == GST_MESSAGE_ERROR || type == GST_MESSAGE_WARNING) {
      GError* error = nullptr;
      char* detail = nullptr;
      const auto parse =
          type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning;
      parse(message, &error, &detail);
      static_cast<Pipeline*>(self)->meter_.fail(std::make_exception_ptr(
          std::runtime_error(concat(error->message, ' ', detail != nullptr ? detail : ""))));
      g_error_free(error);
      g_free(detail);
    }
    gst_message_unref(message);
    return GST_BUS_DROP;
  }

  const Clip& clip_;
  Meter& meter_;
  Owned<GstElement, gst_object_unref> pipeline_;
  GstElement* source_ = nullptr;
  GstElement* decoder_ = nullptr;

  std::mutex mutex_;
  std::atomic<size_t> pushed_ = 0;
  /// Of the frames that have not arrived yet.
  std::deque<Time> push_times_;
  size_t copy_from_ = 0, copy_to_ = 0;
  std::vector<Specimen> specimens_;
  std::jthread feeder_;
};

void time_pipeline(const Arguments& arguments, const Clip& clip) {
  gst_init(nullptr, nullptr);
  Meter meter;
  Pipeline pipeline(arguments, clip, meter);
  meter.wait_for_frames(pipeline.push());

  pipeline.start_feeding();
  warm_up(meter, clip.size(), [&] { return pipeline.statistic("peak-in-flight"); });
  const Runs runs(meter, arguments.count("runs"), Seconds(arguments.number("seconds")));
  const std::vector<Specimen> specimens = pipeline.stop_feeding(arguments.count("check"));

  report("name", arguments.text("element"));
  report("fps", runs.median_rate());
  report("cpu_ms", milliseconds(runs.cpu_per_frame()));
  report("largest_batch", pipeline.statistic("largest-batch"));
  report("peak_in_flight", pipeline.statistic("peak-in-flight"));
  report("latency_ms",
         milliseconds(median_latency([&] { meter.wait_for_frames(pipeline.push()); })));
  report_difference(clip, specimens, arguments.count("reduce"));
}

}  // namespace
}  // namespace cudaintra::bench

int main(int argc, char** argv) {
  return cudaintra::bench::run_program(argc, argv, cudaintra::bench::time_pipeline);
}
