// Plays a 24 fps MXF file or encrypted package in playbin3 against the clock, seeks in it, and then
// feeds the decoder live.
#include <dlfcn.h>

#include <algorithm>
#include <random>
#include <stdexcept>

#ifdef HAVE_CUDA_MEMORY
#include <gst/cuda/gstcuda.h>
#endif

#include "codec/base/error.hpp"
#include "samples/start_decodebin.hpp"
#include "tests/bench/film.hpp"
#include "tests/bench/pipeline.hpp"

namespace cudaintra::bench {
namespace {

constexpr unsigned kRate = Film::kRate;
constexpr unsigned kSeeks = 20;
/// The decoder reports a guess until it has timed some frames.
constexpr size_t kLiveWarmUpFrames = 40;
constexpr Seconds kPoll{0.1}, kPatience{60};

GstClockTime time_of(size_t frame) {
  return gst_util_uint64_scale_ceil(frame, GST_SECOND, kRate);
}

/// How much of the GPU's memory has been taken since its context was made, by any process.
class MemoryGauge {
 public:
  explicit MemoryGauge([[maybe_unused]] bool on_gpu) {
#ifdef HAVE_CUDA_MEMORY
    if (!on_gpu || !gst_cuda_load_library()) return;
    context_.reset(gst_cuda_context_new(0));
    bare_ = least_ = free_bytes();
#endif
  }

  void lend_context([[maybe_unused]] GstElement* pipeline) const {
#ifdef HAVE_CUDA_MEMORY
    if (!context_) return;
    g_autoptr(GstContext) context = gst_context_new_cuda_context(context_.get());
    gst_element_set_context(pipeline, context);
#endif
  }

  void sample() { least_ = std::min(least_, free_bytes()); }

  void report_peak(const char* name) const {
    if (bare_ != 0) report(name, static_cast<double>(bare_ - least_) / (1 << 20));
  }

 private:
  /// Zero if it cannot be known.
  [[nodiscard]] size_t free_bytes() const {
    size_t free = 0;
#ifdef HAVE_CUDA_MEMORY
    // GStreamer has loaded the driver, but does not offer this call.
    static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!context_ || driver == nullptr) return 0;
    const auto get_info =
        reinterpret_cast<int (*)(size_t*, size_t*)>(dlsym(driver, "cuMemGetInfo_v2"));
    if (get_info == nullptr || !gst_cuda_context_push(context_.get())) return 0;
    size_t total = 0;
    get_info(&free, &total);
    gst_cuda_context_pop(nullptr);
#endif
    return free;
  }

#ifdef HAVE_CUDA_MEMORY
  Owned<GstCudaContext, gst_object_unref> context_;
#endif
  size_t bare_ = 0, least_ = 0;
};

/// Its sink waits for the clock and drops late frames as a display's does, but shows nothing.
class Player {
 public:
  Player(const Arguments& arguments, const Film& film, MemoryGauge& memory)
      : settings_(arguments.all("set")), memory_(memory), playbin_(make_element("playbin3")) {
    GstElement* output = gst_bin_new(nullptr);
    GstElement* filter = make_memory_filter(arguments);
    sink_ = make_element("fakesink");
    gst_bin_add_many(GST_BIN(output), filter, sink_, nullptr);
    g_object_set(sink_, "sync", TRUE, "qos", TRUE, "max-lateness", gint64{5 * GST_MSECOND},
                 "signal-handoffs", TRUE, nullptr);
    gst_element_link(filter, sink_);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(filter, "sink");
    gst_element_add_pad(output, gst_ghost_pad_new("sink", pad));

    GstElement* speaker = make_element("fakesink");
    g_object_set(speaker, "sync", TRUE, nullptr);
    g_object_set(playbin_.get(), "uri", film.uri().c_str(), "video-sink", output, "audio-sink",
                 speaker, nullptr);
    set_property(playbin_.get(), "flags=video+native-video+audio+soft-volume");
    g_signal_connect(playbin_.get(), "element-setup", G_CALLBACK(on_element), this);
    g_signal_connect(sink_, "preroll-handoff", G_CALLBACK(on_preroll), this);
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, this, nullptr);
    report_failures(playbin_.get(), prerolls_);
    memory.lend_context(playbin_.get());
    start_decodebin_first(playbin_.get());
    gst_element_set_state(playbin_.get(), GST_STATE_PAUSED);
    prerolls_.wait_for_frames(1);
    settle();
  }

  /// The one that was tried last.
  [[nodiscard]] const std::string& decoder() const { return decoder_; }

  void play(size_t frames) {
    const Time start = Clock::now();
    const Seconds cpu_before = process_time();
    gst_element_set_state(playbin_.get(), GST_STATE_PLAYING);
    while (!has_ended_) {
      prerolls_.wait_for(kPoll);
      memory_.sample();
      if (Clock::now() - start > Seconds(frames / kRate) + kPatience) {
        throw std::runtime_error("playback has stalled");
      }
    }
    report("cpu_cores", (process_time() - cpu_before) / (Clock::now() - start));
    g_autoptr(GstStructure) stats = nullptr;
    g_object_get(sink_, "stats", &stats, nullptr);
    guint64 shown = 0;
    gst_structure_get_uint64(stats, "rendered", &shown);
    report("frames", frames);
    report("dropped", frames - shown);
    gst_element_set_state(playbin_.get(), GST_STATE_PAUSED);
    settle();
  }

  /// From asking until the frame's pixels are at the sink.
  Seconds seek(size_t frame) {
    const size_t before = prerolls_.finished();
    const Time start = Clock::now();
    if (!gst_element_seek_simple(playbin_.get(), GST_FORMAT_TIME,
                                 GstSeekFlags(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE),
                                 static_cast<gint64>(time_of(frame)))) {
      throw std::runtime_error("a seek was refused");
    }
    prerolls_.wait_for_frames(before + 1);
    const Seconds time = Clock::now() - start;
    if (gst_util_uint64_scale_round(shown_, kRate, GST_SECOND) != frame) {
      throw std::runtime_error(concat("a seek to frame ", frame, " showed another"));
    }
    settle();
    memory_.sample();
    return time;
  }

 private:
  void settle() const { gst_element_get_state(playbin_.get(), nullptr, nullptr, 60 * GST_SECOND); }

  static void on_element(GstElement* /*playbin*/, GstElement* element, Player* self) {
    GstElementFactory* factory = gst_element_get_factory(element);
    if (factory == nullptr || GST_IS_BIN(element) ||
        !gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_DECODER)) {
      return;
    }
    self->decoder_ = GST_OBJECT_NAME(factory);
    try {
      for (const std::string& assignment : self->settings_) set_property(element, assignment);
    } catch (...) {
      self->prerolls_.fail(std::current_exception());
    }
  }

  static void on_preroll(GstElement* /*sink*/, GstBuffer* buffer, GstPad* /*pad*/, Player* self) {
    wait_for_pixels(buffer);
    self->shown_ = GST_BUFFER_PTS(buffer);
    self->prerolls_.record(Clock::now(), Clock::now());
  }

  static GstPadProbeReturn on_event(GstPad* /*pad*/, GstPadProbeInfo* info, void* self) {
    if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) == GST_EVENT_EOS) {
      static_cast<Player*>(self)->has_ended_ = true;
    }
    return GST_PAD_PROBE_OK;
  }

  std::vector<std::string> settings_;
  MemoryGauge& memory_;
  Meter prerolls_;
  std::string decoder_;
  std::atomic<GstClockTime> shown_ = 0;
  std::atomic<bool> has_ended_ = false;
  GstElement* sink_ = nullptr;
  /// Last, so that its threads have stopped before the rest goes.
  Running playbin_;
};

void report_times(const std::string& name, const std::vector<double>& times) {
  report(name + "_ms", median(times));
  report(name + "_worst_ms", std::ranges::max(times));
}

void time_file(const Arguments& arguments, const Clip& clip, size_t frames) {
  const Film film(
      clip, frames,
      arguments.count("package") != 0 ? Film::Form::encrypted_package : Film::Form::picture_track);
  MemoryGauge memory(arguments.text("element").starts_with("cuda"));
  Player player(arguments, film, memory);
  report("name", player.decoder());
  player.play(frames);
  memory.report_peak("gpu_mib");

  std::minstd_rand random(1);
  std::vector<double> times(kSeeks);
  for (double& time : times) {
    time = milliseconds(player.seek(random() % frames));
    std::this_thread::sleep_for(Seconds(1.0 / kRate));  // As someone who scrubs.
  }
  report_times("seek", times);
  memory.report_peak("gpu_mib_seeking");
}

/// Each frame is awaited before the next is given, so one that is held back stalls the run.
void time_live(const Arguments& arguments, const Clip& clip, size_t frames) {
  Meter meter;
  Pipeline pipeline(arguments, clip, meter, true);
  std::vector<double> times;
  for (size_t i = 0; i < kLiveWarmUpFrames + frames; ++i) {
    const Time start = Clock::now();
    meter.wait_for_frames(pipeline.push());
    if (i >= kLiveWarmUpFrames) times.push_back(milliseconds(Clock::now() - start));
    std::this_thread::sleep_until(start + std::chrono::nanoseconds(kFrameDuration));
  }
  report_times("live", times);
  report("live_reported_ms", milliseconds(pipeline.reported_latency()));
}

void time_playback(const Arguments& arguments, const Clip& clip) {
  if (is_jpeg_xr(clip.frame(0))) throw std::runtime_error("MXF cannot hold JPEG XR");
  gst_init(nullptr, nullptr);
  const double seconds = arguments.count("runs") * arguments.number("seconds");
  const auto frames = std::max<size_t>(3, static_cast<size_t>(seconds * kRate) / 3 * 3);
  time_file(arguments, clip, frames);
  time_live(arguments, clip, frames / 3);
}

}  // namespace
}  // namespace cudaintra::bench

int main(int argc, char** argv) {
  return cudaintra::bench::run_program(argc, argv, cudaintra::bench::time_playback);
}
