// Puts pixels into a format's planes. Both backends run this code.
#pragma once

#include <compare>

#include "codec/pixels/pixel_format.hpp"
#include "codec/pixels/sample_target.hpp"

namespace cudaintra {

/// Code values: three colours, then alpha.
using Codes = Vector<float, kMaxChannels>;

/// A row makes one colour from the three and a constant.
struct ColorMatrix {
  float rows[3][4] = {};
  float alpha_gain = 1;

  /// Alpha stays as it is.
  [[nodiscard]] HOST_DEVICE Codes apply(const Codes& in, float lowest, float highest) const {
    Codes out = in;
    UNROLL
    for (int i = 0; i < 3; ++i) {
      const float* row = rows[i];
      out.at[i] = clamped(row[0] * in.at[0] + row[1] * in.at[1] + row[2] * in.at[2] + row[3],
                          lowest, highest);
    }
    return out;
  }

  auto operator<=>(const ColorMatrix&) const = default;
};

/// Writes a cell at a time: the pixels that share a chroma sample.
struct PixelWriter {
  uint32_t width = 0, height = 0;
  SampleTarget targets[kMaxChannels];
  /// Between RGB and YUV.
  ColorMatrix matrix;
  bool has_matrix = false;
  uint8_t cell_width = 1, cell_height = 1;
  /// Set where the source has more chroma than the format, which is then 2 to 1. The result is
  /// sited as in MPEG-2: on the left column, between the rows.
  bool filters_columns = false, filters_rows = false;
  float top = 0;

  [[nodiscard]] HOST_DEVICE uint32_t cells_across() const { return ceil_div(width, cell_width); }
  [[nodiscard]] HOST_DEVICE uint32_t cells_down() const { return ceil_div(height, cell_height); }

  /// `read(x, y)` gives a pixel's Codes.
  template <typename Read>
  HOST_DEVICE void write_cell(uint32_t column, uint32_t row, const Read& read) const {
    const uint32_t left = column * cell_width;
    float chroma[2] = {};
    float total = 0;
    NO_UNROLL
    for (uint32_t y = row * cell_height; y < lesser((row + 1) * cell_height, height); ++y) {
      const bool row_counts = filters_rows || y == row * cell_height;
      const uint32_t first = filters_columns && left > 0 ? left - 1 : left;
      NO_UNROLL
      for (uint32_t x = first; x < lesser(left + cell_width, width); ++x) {
        const Codes codes = converted(read(x, y));
        if (x >= left) {
          write(0, x, y, codes.at[0]);
          write(kAlphaChannel, x, y, codes.at[kAlphaChannel]);
        }
        if (!row_counts || (x != left && !filters_columns)) continue;
        const float weight = x == left ? 2 : 1;
        chroma[0] += weight * codes.at[1];
        chroma[1] += weight * codes.at[2];
        total += weight;
      }
    }
    const float share = total == 2 ? 0.5F : 1 / total;
    write(1, column, row, chroma[0] * share);
    write(2, column, row, chroma[1] * share);
  }

 private:
  [[nodiscard]] HOST_DEVICE Codes converted(const Codes& in) const {
    if (!has_matrix) return in;
    Codes out = matrix.apply(in, 0, top);
    out.at[kAlphaChannel] = in.at[kAlphaChannel] * matrix.alpha_gain;
    return out;
  }

  HOST_DEVICE void write(unsigned channel, uint32_t x, uint32_t y, float code) const {
    const SampleTarget& target = targets[channel];
    if (target.data == nullptr) return;
    target.write(target.address(x, y), round_to_int(code) << target.shift);
  }
};

}  // namespace cudaintra
