// The encoders' properties.
#pragma once

#include <string>

#include "codec/j2k/encode/settings.hpp"
#include "gst/common/engine_settings.hpp"

namespace cudaintra::gst {

struct EncoderSettings : EngineSettings {
  static void install(GObjectClass* klass, bool on_gpu);

  /// Throws std::invalid_argument if they do not go together.
  [[nodiscard]] j2k::EncodeSettings checked() const;
  void set(unsigned id, const GValue* value);
  void get(unsigned id, GValue* value) const;

  /// But for the size of a block, which stays as the user gave it until it is checked.
  j2k::EncodeSettings coding;
  std::string block_size = "64x64";
};

}  // namespace cudaintra::gst
