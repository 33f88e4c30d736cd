// The pictures that an encoder is given.
#pragma once

#include <string>
#include <vector>

#include "codec/pixels/output_route.hpp"

namespace cudaintra {

/// Their size, their meaning, and how their samples lie in planes.
struct RawFormat {
  struct Channel {
    uint16_t plane = 0;
    /// In samples: from the start of a pixel, and from one pixel to the next.
    uint16_t offset = 0, step = 1;
    uint8_t dx = 1, dy = 1;
    bool operator==(const Channel&) const = default;
  };

  static RawFormat of(const PixelFormat& format, uint32_t width, uint32_t height);

  [[nodiscard]] uint32_t width_of(const Channel& channel) const;
  [[nodiscard]] uint32_t height_of(const Channel& channel) const;
  [[nodiscard]] std::vector<PlaneSize> plane_sizes() const;
  bool operator==(const RawFormat&) const = default;

  /// For messages.
  std::string name;
  uint32_t width = 0, height = 0;
  SampleType type;
  /// Of a word, which is little-endian: its size, and its unused low bits.
  uint8_t sample_bytes = 1, padding_bits = 0;
  /// Colours first, in the order R, G, B or Y, Cb, Cr.
  std::vector<Channel> channels{};
  ColorSpace color = ColorSpace::unknown;
  ColorSignal signal{};
  /// As the last channel.
  bool has_alpha = false;
};

}  // namespace cudaintra
