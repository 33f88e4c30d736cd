#pragma once

#include <gst/gst.h>

#include "codec/presentation.hpp"

namespace cudaintra::gst {

struct FrameRate {
  int frames = 0;
  int seconds = 1;

  [[nodiscard]] GstClockTime time_of(uint64_t frame) const {
    return gst_util_uint64_scale(frame, seconds * GST_SECOND, frames);
  }
  [[nodiscard]] uint64_t frame_at(GstClockTime time) const {
    return gst_util_uint64_scale_round(time, frames, seconds * GST_SECOND);
  }
};

inline constexpr FrameRate kDefaultFrameRate{24, 1};

/// What upstream's caps say. The bytes overrule them wherever they can.
struct ContainerInfo {
  ContainerInfo() = default;
  explicit ContainerInfo(const GstCaps* caps);

  /// Has no frames if the rate is variable.
  FrameRate rate = kDefaultFrameRate;
  /// Only `hint` and `signal` are set.
  ColorOptions color;
  /// Each buffer is one frame.
  bool parsed = false;
  /// A buffer may hold a codestream for each of two fields.
  bool has_fields = false;

  /// For making up timestamps and latencies.
  [[nodiscard]] FrameRate nominal_rate() const {
    return rate.frames > 0 ? rate : kDefaultFrameRate;
  }
};

}  // namespace cudaintra::gst
