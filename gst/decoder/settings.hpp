// The decoders' properties.
#pragma once

#include <gst/gst.h>

#include <string>

#include "codec/engine/ordered_stream.hpp"
#include "codec/pixels/presentation.hpp"
#include "gst/common/engine_settings.hpp"
#include "gst/decoder/output/frame_reporter.hpp"

namespace cudaintra::gst {

struct Settings : EngineSettings {
  OrderedStream::Handoff handoff = OrderedStream::Handoff::completed;
  ColorOptions color;
  bool is_even_sized = false;
  OnError on_error = OnError::repeat;
  DecodeOptions decode;
  /// As the user gave it. If it is no region, `decode` keeps the one before.
  std::string region;

  /// Empty if nothing is.
  [[nodiscard]] std::string what_is_wrong() const;
  void set(unsigned id, const GValue* value);
  void get(unsigned id, GValue* value) const;
};

void install_properties(GObjectClass* klass, bool on_gpu);

}  // namespace cudaintra::gst
