// How samples become pixels, one at a time. Both backends run this code.
#pragma once

#include <cmath>
#include <cstddef>

#include "codec/pixel_format.hpp"
#include "codec/portable.hpp"
#include "codec/presentation.hpp"
#include "codec/sample_target.hpp"

namespace cudaintra {

/// Tables keep the CPU and the GPU equal, which their `pow` functions are not.
struct ColorTables {
  static constexpr int kDepth = 12;
  static constexpr int kTop = (1 << kDepth) - 1;
  /// Linear light for an X'Y'Z' code value; 1 is 48 cd/m2.
  float cinema_to_linear[kTop + 1];
  /// 16-bit sRGB for the square root of linear light, which spaces the entries evenly enough.
  uint16_t root_to_srgb[kTop + 1];
  /// The PQ signal for the fourth root of linear light; 1 is 10000 cd/m2.
  float fourth_root_to_pq[kTop + 1];
  float pq_to_linear[kTop + 1];
};

const ColorTables& color_tables();

/// A channel, read from a component's int32 samples, which are unsigned unless they are
/// linear light.
struct ChannelSource {
  const int32_t* samples = nullptr;
  /// Null if the samples are the channel. Entries are unsigned.
  const int32_t* palette = nullptr;
  uint32_t palette_size = 0;
  Component component;
  uint8_t depth = 0;
  bool to_full_scale = false;

  /// The sample at or before a point of the image's grid.
  [[nodiscard]] HOST_DEVICE uint32_t code(uint32_t x, uint32_t y) const {
    const size_t column = index(x, component.dx, component.x0, component.width);
    const size_t row = index(y, component.dy, component.y0, component.height);
    return static_cast<uint32_t>(samples[row * component.width + column]);
  }

  /// The channel there, at another depth.
  [[nodiscard]] HOST_DEVICE uint32_t read(uint32_t x, uint32_t y, int to_depth) const {
    uint32_t value = code(x, y);
    if (palette != nullptr) value = palette[lesser(value, palette_size - 1)];
    if (depth >= to_depth) return value >> (depth - to_depth);
    if (!to_full_scale) return value << (to_depth - depth);
    const uint32_t top = (1U << depth) - 1;
    return (value * ((1U << to_depth) - 1) + top / 2) / top;
  }

 private:
  HOST_DEVICE static uint32_t index(uint32_t position, uint32_t step, uint32_t first,
                                    uint32_t size) {
    const uint32_t sample = step == 1 ? position : position / step;
    return lesser(greater(sample, first) - first, size - 1);
  }
};

/// The largest colour and alpha in a frame of linear light. They are the bits of floats that are
/// not negative, and so compare as those do.
struct LightSurvey {
  uint32_t peak = 0, alpha = 0;

  HOST_DEVICE void include(const LightSurvey& other) {
    peak = greater(peak, other.peak);
    alpha = greater(alpha, other.alpha);
  }
};

/// Everything needed to write a frame whose components are not simply its planes.
struct Packing {
  static constexpr unsigned kAlphaSource = 4;

  uint32_t x0 = 0, y0 = 0, width = 0, height = 0;
  /// Three or four colours, which are all the same for grey, and alpha.
  ChannelSource sources[kAlphaSource + 1];
  SampleTarget targets[kMaxChannels];
  const ColorTables* tables = nullptr;
  /// Room for a GPU to survey linear light in.
  LightSurvey* survey = nullptr;
  Conversion conversion = Conversion::none;
  bool premultiplied = false, reads_yuv = false, writes_yuv = false;
  uint8_t depth = 8, chroma_dx = 1, chroma_dy = 1;

  /// Not for linear light, which LinearLight writes.
  HOST_DEVICE void write_pixel(uint32_t x, uint32_t y) const {
    const uint32_t top = (1U << depth) - 1;
    const ChannelSource& opacity = sources[kAlphaSource];
    uint32_t pixel[kMaxChannels];
    read_color(x0 + x, y0 + y, pixel);
    const uint32_t alpha = opacity.samples != nullptr ? opacity.read(x0 + x, y0 + y, depth) : top;
    pixel[kAlphaChannel] = alpha;

    const bool has_chroma = (x & (chroma_dx - 1U)) == 0 && (y & (chroma_dy - 1U)) == 0;
    UNROLL
    for (unsigned channel = 0; channel < kMaxChannels; ++channel) {
      const SampleTarget& target = targets[channel];
      const bool is_chroma = channel == 1 || channel == 2;
      if (target.data == nullptr || (is_chroma && !has_chroma)) continue;
      uint32_t value = pixel[channel];
      if (premultiplied && channel != kAlphaChannel && alpha != 0) {
        value = lesser(top, (value * top + alpha / 2) / alpha);
      }
      // Subsampling is by 1, 2 or 4, so half of it is the shift.
      uint8_t* at =
          is_chroma ? target.address(x >> chroma_dx / 2, y >> chroma_dy / 2) : target.address(x, y);
      target.write(at, static_cast<int32_t>(value));
    }
  }

 private:
  HOST_DEVICE void read_color(uint32_t x, uint32_t y, uint32_t* color) const {
    const bool is_xyz = conversion == Conversion::xyz_to_srgb;
    UNROLL
    for (int i = 0; i < 3; ++i)
      color[i] = sources[i].read(x, y, is_xyz ? ColorTables::kDepth : depth);
    if (is_xyz) xyz_to_srgb(color);
    if (conversion == Conversion::cmyk_to_rgb) {
      const uint32_t top = (1U << depth) - 1;
      const uint32_t white = top - sources[3].read(x, y, depth);
      UNROLL
      for (int i = 0; i < 3; ++i) color[i] = ((top - color[i]) * white + top / 2) / top;
    }
  }

  /// The matrix is that of IEC 61966-2-1.
  HOST_DEVICE void xyz_to_srgb(uint32_t* color) const {
    const float x = tables->cinema_to_linear[color[0]];
    const float y = tables->cinema_to_linear[color[1]];
    const float z = tables->cinema_to_linear[color[2]];
    color[0] = encode_srgb(3.2404542F * x - 1.5371385F * y - 0.4985314F * z);
    color[1] = encode_srgb(-0.9692660F * x + 1.8760108F * y + 0.0415560F * z);
    color[2] = encode_srgb(0.0556434F * x - 0.2040259F * y + 1.0572252F * z);
  }

  [[nodiscard]] HOST_DEVICE uint32_t encode_srgb(float linear) const {
    const float root = sqrtf(clamped(linear, 0.0F, 1.0F));
    const uint32_t srgb = tables->root_to_srgb[round_to_int(root * ColorTables::kTop)];
    return (srgb * ((1U << depth) - 1) + 0x7FFF) / 0xFFFF;
  }
};

}  // namespace cudaintra
