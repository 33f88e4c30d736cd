// What a container says of its pictures' colours.
#pragma once

#include <array>
#include <optional>

#include "codec/image/image.hpp"

namespace cudaintra::archive {

/// SMPTE ST 2086.
struct MasteringDisplay {
  /// In units of 0.00002.
  struct Chromaticity {
    uint16_t x = 0, y = 0;
  };

  /// Red, green and blue.
  std::array<Chromaticity, 3> primaries;
  Chromaticity white;
  /// In units of 0.0001 cd/m².
  uint32_t max_luminance = 0, min_luminance = 0;
};

/// MaxCLL and MaxFALL, in cd/m².
struct ContentLight {
  uint16_t max_level = 0, max_frame_average = 0;
};

struct PictureColor {
  /// RGB, YUV or XYZ.
  ColorSpace space = ColorSpace::unknown;
  const char* space_evidence = "the container's label";
  ColorSignal signal;
  std::optional<MasteringDisplay> mastering;
  std::optional<ContentLight> light;

  /// In cd/m². Zero if unknown.
  [[nodiscard]] float peak_luminance() const {
    if (light && light->max_level > 0) return light->max_level;
    return mastering ? static_cast<float>(mastering->max_luminance) / 10000 : 0;
  }
};

}  // namespace cudaintra::archive
