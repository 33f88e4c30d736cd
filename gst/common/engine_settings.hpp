// The properties that decoders and encoders share.
#pragma once

#include <gst/gst.h>

#include "codec/engine/limits.hpp"

namespace cudaintra::gst {

inline constexpr auto kReadyFlags =
    static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY);

template <typename Enum>
constexpr GEnumValue choice(Enum value, const char* nick, const char* description) {
  return {static_cast<int>(value), description, nick};
}

/// The read-only property, which is no setting.
inline constexpr unsigned kStatsProperty = 1;
/// An element's own properties start here.
inline constexpr unsigned kFirstOwnProperty = 16;

struct EngineSettings {
  /// The activity is "decoded" or "encoded".
  static void install(GObjectClass* klass, bool on_gpu, const char* activity);

  void set_common(unsigned id, const GValue* value);
  void get_common(unsigned id, GValue* value) const;

  /// -1 accepts any device.
  int device_id = -1;
  Limits limits;
};

}  // namespace cudaintra::gst
