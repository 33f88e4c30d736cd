// The decoders' properties.
#pragma once

#include <gst/gst.h>

#include "codec/backend.hpp"
#include "codec/scheduler.hpp"

namespace cudaintra::gst {

struct Settings {
  /// -1 accepts any device.
  int device_id = -1;
  Scheduler::Handoff handoff = Scheduler::Handoff::completed;
  Limits limits;
  ColorOptions color;
  DecodeOptions decode;

  void set(unsigned id, const GValue* value);
  void get(unsigned id, GValue* value) const;
};

/// The read-only property, which is no setting.
inline constexpr unsigned kStatsProperty = 1;

void install_properties(GObjectClass* klass, bool on_gpu);

}  // namespace cudaintra::gst
