// How samples become pixels, one at a time. Both backends run this code.
#pragma once

#include <cmath>
#include <cstddef>

#include "codec/pixels/icc.hpp"
#include "codec/pixels/pixel_writer.hpp"
#include "codec/pixels/presentation.hpp"
#include "codec/pixels/regrade.hpp"

namespace cudaintra {

/// A channel, read from a component's samples, which are unsigned unless they are
/// linear light.
struct ChannelSource {
  SampleTarget samples;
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
    return samples.read(column, row);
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

/// The index of linear light in ColorTables' `root_to_srgb`.
HOST_DEVICE uint32_t root_index(float light) {
  const float share = clamped(light, 0.0F, 1.0F);
#ifdef __CUDA_ARCH__
  // One Newton step rounds as sqrtf does, without its slow call for zero.
  float inverse = 0;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(fmaxf(share, 0x1p-60F)));
  const float rough = share * inverse;
  const float root = fmaf(fmaf(-rough, rough, share), inverse / 2, rough);
#else
  const float root = sqrtf(share);
#endif
  return round_code(root * ColorTables::kTop);
}

/// From an entry of `root_to_srgb` to a code of up to `top`.
HOST_DEVICE uint32_t rescale_srgb(uint32_t srgb, uint32_t top) {
  return (srgb * top + 0x7FFF) / 0xFFFF;
}

/// From twelve-bit X'Y'Z' to entries of `root_to_srgb`. The matrix is that of IEC 61966-2-1.
HOST_DEVICE void xyz_to_srgb(uint32_t* color, const float* to_linear,
                             const uint16_t* root_to_srgb) {
  const float x = to_linear[color[0]], y = to_linear[color[1]], z = to_linear[color[2]];
  color[0] = root_to_srgb[root_index(3.2404542F * x - 1.5371385F * y - 0.4985314F * z)];
  color[1] = root_to_srgb[root_index(-0.9692660F * x + 1.8760108F * y + 0.0415560F * z)];
  color[2] = root_to_srgb[root_index(0.0556434F * x - 0.2040259F * y + 1.0572252F * z)];
}

/// Everything needed to write a frame whose components are not simply its planes.
struct Packing {
  static constexpr unsigned kAlphaSource = 4;

  uint32_t x0 = 0, y0 = 0;
  /// Three or four colours, which are all the same for grey, and alpha.
  ChannelSource sources[kAlphaSource + 1];
  PixelWriter writer;
  const ColorTables* tables = nullptr;
  const IccTransform* icc = nullptr;
  /// Room for a GPU to survey linear light in.
  LightSurvey* survey = nullptr;
  Conversion conversion = Conversion::none;
  bool premultiplied = false, reads_yuv = false;
  /// Of the codes that the writer is given.
  uint8_t depth = 8;

  /// For YCCK, to RGB. For CIELab, to the cube roots of X, Y and Z, and from those three to sRGB.
  ColorMatrix unmixing{}, xyz_to_rgb{};
  Regrade regrade{};

  /// Whether `write_cell` does all that is needed. LinearLight and UncommonColors write the rest.
  [[nodiscard]] HOST_DEVICE bool is_common() const {
    return conversion <= Conversion::icc_to_srgb && !regrade.is_on;
  }

  HOST_DEVICE void write_cell(uint32_t column, uint32_t row) const {
    writer.write_cell(column, row, [this](uint32_t x, uint32_t y) { return read(x0 + x, y0 + y); });
  }

  /// `light` is from 0 to 1.
  [[nodiscard]] HOST_DEVICE float srgb_code(float light) const {
    return interpolate(tables->root_to_srgb, sqrtf(light)) * (static_cast<float>(top()) / 0xFFFF);
  }

  [[nodiscard]] HOST_DEVICE uint32_t top() const { return (1U << depth) - 1; }

  /// With the common conversions applied.
  [[nodiscard]] HOST_DEVICE Codes read(uint32_t x, uint32_t y) const {
    const ChannelSource& opacity = sources[kAlphaSource];
    const uint32_t alpha = opacity.samples.data != nullptr ? opacity.read(x, y, depth) : top();
    uint32_t color[3];
    read_color(x, y, color);
    Codes codes{};
    UNROLL
    for (int i = 0; i < 3; ++i) {
      if (premultiplied && alpha != 0)
        color[i] = lesser(top(), (color[i] * top() + alpha / 2) / alpha);
      codes.at[i] = static_cast<float>(color[i]);
    }
    if (conversion == Conversion::icc_to_srgb) icc_to_srgb(codes);
    codes.at[kAlphaChannel] = static_cast<float>(alpha);
    return codes;
  }

 private:
  HOST_DEVICE void read_color(uint32_t x, uint32_t y, uint32_t* color) const {
    const bool is_xyz = conversion == Conversion::xyz_to_srgb;
    UNROLL
    for (int i = 0; i < 3; ++i)
      color[i] = sources[i].read(x, y, is_xyz ? ColorTables::kDepth : depth);
    if (is_xyz) {
      xyz_to_srgb(color, tables->linear_for(Curve::cinema), tables->root_to_srgb);
      UNROLL
      for (int i = 0; i < 3; ++i) color[i] = rescale_srgb(color[i], top());
    }
    if (conversion == Conversion::cmyk_to_rgb) {
      const uint32_t white = top() - sources[3].read(x, y, depth);
      UNROLL
      for (int i = 0; i < 3; ++i) color[i] = ((top() - color[i]) * white + top() / 2) / top();
    }
  }

  /// Colours beyond sRGB are clipped.
  HOST_DEVICE void icc_to_srgb(Codes& codes) const {
    float light[3];
    UNROLL
    for (int i = 0; i < 3; ++i)
      light[i] = interpolate(icc->curves[i], codes.at[i] / static_cast<float>(top()));
    UNROLL
    for (int i = 0; i < 3; ++i) {
      const float* row = icc->matrix[i];
      codes.at[i] =
          srgb_code(clamped(row[0] * light[0] + row[1] * light[1] + row[2] * light[2], 0.0F, 1.0F));
    }
  }
};

}  // namespace cudaintra
