#pragma once

#include <gst/gst.h>

#include <algorithm>
#include <cstdint>

#include "gst/common/handles.hpp"

namespace cudaintra::gst {

/// The latency to report. Every change makes a live pipeline skip or stall, so it has a margin,
/// and falls reluctantly.
class Latency {
 public:
  /// Until then the average time for a frame still shows the loading and allocating at the start.
  static constexpr uint64_t kWarmUpFrames = 32;
  static constexpr uint64_t kFramesBeforeFalling = 256;
  /// An element slower than this is not keeping up, and more delay would not help it.
  static constexpr GstClockTime kMost = GST_SECOND;

  [[nodiscard]] GstClockTime value() const { return value_; }

  /// Unless upstream is live, nothing is measured.
  void set_live(bool is_live) { is_live_ = is_live; }
  void ask_upstream(GstPad* sink) {
    const Ref<GstQuery> query(gst_query_new_latency());
    gboolean is_live = FALSE;
    if (gst_pad_peer_query(sink, query.get()))
      gst_query_parse_latency(query.get(), &is_live, nullptr, nullptr);
    set_live(is_live != FALSE);
  }
  [[nodiscard]] bool is_live() const { return is_live_; }

  /// `measured` is the average time for one, after so many `frames`. True if the value changed.
  bool update(GstClockTime period, uint64_t frames, GstClockTime measured) {
    if (!is_live_ || frames <= kWarmUpFrames) return change(period, 0);
    const GstClockTime needed = measured + measured / 4 + GST_MSECOND;
    const bool may_fall = frames >= changed_at_ + kFramesBeforeFalling;
    if (changed_at_ == 0 || measured > value_ || (may_fall && needed < value_ * 2 / 3)) {
      return change(needed, frames);
    }
    return false;
  }

 private:
  bool change(GstClockTime value, uint64_t frames) {
    const GstClockTime before = value_;
    value_ = std::min(value, kMost);
    changed_at_ = frames;
    return value_ != before;
  }

  bool is_live_ = false;
  GstClockTime value_ = 0;
  /// Zero while the value is a guess.
  uint64_t changed_at_ = 0;
};

}  // namespace cudaintra::gst
