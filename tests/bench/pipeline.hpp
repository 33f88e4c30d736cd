// One of our elements in a real pipeline: appsrc ! decoder ! capsfilter ! fakesink.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <deque>

#include "tests/bench/cpu_library.hpp"
#include "tests/bench/harness.hpp"
#include "tests/bench/owned.hpp"
#include "tests/bench/timing.hpp"

namespace cudaintra::bench {

using Caps = Owned<GstCaps, gst_caps_unref>;

inline void stop_and_unref(GstElement* pipeline) {
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);
}
using Running = Owned<GstElement, stop_and_unref>;

inline constexpr GstClockTime kFrameDuration = GST_SECOND / 25;

/// Throws if there is none.
GstElement* make_element(const std::string& factory);
/// From NAME=VALUE. Throws if that is not valid.
void set_property(GstElement* element, const std::string& assignment);
/// A caps filter that follows the `--memory` option.
GstElement* make_memory_filter(const Arguments& arguments);
/// An error or a warning on the bus fails the meter.
void report_failures(GstElement* pipeline, Meter& meter);

/// Makes no copy.
GstBuffer* wrap(Bytes bytes);
/// After `handoff=early`, a frame arrives before its pixels.
void wait_for_pixels(GstBuffer* buffer);

/// Records each frame in the meter as it arrives, and fails the meter on any warning.
class Pipeline {
 public:
  Pipeline(const Arguments& arguments, const Clip& clip, Meter& meter, bool is_live = false);
  ~Pipeline();

  /// Queues the clip's next frame, without copying it. Returns how many have been pushed.
  size_t push();
  void start_feeding();
  /// Keeps the load on until the frames now in flight have arrived, and copies the `count` that
  /// follow them. These are decoded under the same load as the timed ones, but copying them delays
  /// none of those. Leaves the pipeline idle.
  std::vector<Specimen> stop_feeding(size_t count);

  [[nodiscard]] uint64_t statistic(const char* name) const;
  /// What the decoder tells a latency query.
  [[nodiscard]] Seconds reported_latency() const;

 private:
  GstElement* add(GstElement* element);
  void receive(GstBuffer* buffer, GstPad* pad);
  static void on_frame(GstElement* sink, GstBuffer* buffer, GstPad* pad, Pipeline* self);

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

}  // namespace cudaintra::bench
