// The parallel half of the HT cleanup pass (T.814 7.3.7 and 7.3.8), one quad at a time. A CPU runs
// vectorised loops along a row of quads; a warp gives each lane one.
#pragma once

#include "codec/j2k/blocks/coefficients.hpp"
#include "codec/j2k/blocks/ht/quads.hpp"

namespace cudaintra::j2k::ht {

/// The exponents of a quad's two lower samples: the left one in the low byte.
using Exponents = uint16_t;

/// Room for those of a row of quads, and a zero at either end.
inline constexpr int kRowExponents = 1024 / 2 + 2;

/// `above` points at the exponents of the quad above; all are zero above the first row.
HOST_DEVICE int largest_exponent(const Exponents* above) {
  return greater(greater(above[-1] >> 8, above[0] & 0xFF), greater(above[0] >> 8, above[1] & 0xFF));
}

/// A significant sample's magnitude and midpoint bit, if no refinement pass follows.
HOST_DEVICE uint32_t cleanup_magnitude(uint32_t value, int plane) {
  return ((value | 1) + 2) << plane;
}

/// Any sample's magnitude, with a midpoint bit after its last decoded one.
HOST_DEVICE uint64_t refined_magnitude(int plane, int passes, bool is_significant, uint64_t value,
                                       uint32_t next_bit) {
  if (!is_significant && next_bit == 0) return 0;
  const uint64_t cleanup = is_significant ? (value >> 1) + 1 : 0;
  const bool has_next_bit = !is_significant || passes == 3;
  return has_next_bit ? (4 * cleanup + uint64_t{2} * next_bit + 1) << (plane - 1)
                      : (2 * cleanup + 1) << plane;
}

/// A quad's share of MagSgn.
class QuadBits {
 public:
  /// `largest` is the largest exponent of the four nearest samples in the row above.
  HOST_DEVICE QuadBits(Quad quad, int largest, const CodeBlock& block) : quad_(quad) {
    const uint32_t significant = quad.significant();
    const bool has_several = (significant & (significant - 1)) != 0;
    const int bound = (has_several ? greater(largest - 1, 1) : 1) + quad.residual();
    const int most = block.planes - block.cleanup_plane + 1;
    is_valid_ = bound <= most;
    bound_ = lesser(bound, most);
    counts_ = to_bytes(significant) * bound_ - to_bytes(quad.top_bit_known());
  }

  /// False if the quad claims magnitudes that its subband cannot have.
  [[nodiscard]] HOST_DEVICE bool is_valid() const { return is_valid_; }

  /// m: at most 32, unless the subband is deep.
  [[nodiscard]] HOST_DEVICE int count(int sample) const {
    return static_cast<int>(counts_ >> 8 * sample & 0xFF);
  }
  /// A byte for each sample.
  [[nodiscard]] HOST_DEVICE uint32_t counts() const { return counts_; }
  [[nodiscard]] HOST_DEVICE uint32_t total() const { return counts_ * 0x01010101 >> 24; }

  /// From the sample's `count` bits, v: its magnitude less one, above its sign.
  [[nodiscard]] HOST_DEVICE uint32_t value(int sample, uint32_t bits) const {
    return bits | (quad_.top_bit() >> sample & 1) << (bound_ - 1);
  }

  [[nodiscard]] HOST_DEVICE Exponents exponents(const uint32_t (&values)[4]) const {
    const auto exponent = [&](int sample) {
      return (quad_.significant() & 1 << sample) != 0 ? 32 - leading_zeros(values[sample] | 1) : 0;
    };
    return static_cast<Exponents>(exponent(1) | exponent(3) << 8);
  }

 private:
  /// Gives each of four bits a byte.
  HOST_DEVICE static uint32_t to_bytes(uint32_t bits) { return bits * 0x204081 & 0x01010101; }

  Quad quad_;
  int bound_;
  uint32_t counts_;
  bool is_valid_;
};

/// Joins a quad's cleanup values with its refinement, and writes its samples (7.6).
class QuadWriter {
 public:
  HOST_DEVICE QuadWriter(const FrameView& frame, const CodeBlock& block, const QuadGrid& grid)
      : writer_(block, frame.subbands[block.subband], frame.coefficients),
        grid_(grid),
        height_(block.height),
        plane_(block.cleanup_plane),
        passes_(block.passes),
        roi_shift_(frame.subbands[block.subband].roi_shift) {}

  /// True if quads with no significant sample are all zero.
  [[nodiscard]] HOST_DEVICE bool is_plain() const { return passes_ == 1 && roi_shift_ == 0; }

  HOST_DEVICE void write_zeros(int x, int y) const { write_rows(x, y, {}, {}); }

  /// `x` and `y` count quads.
  HOST_DEVICE void write(int x, int y, uint32_t significant, const uint32_t (&values)[4]) const {
    uint32_t magnitudes[4];
    if (is_plain()) {
      UNROLL
      for (int i = 0; i < 4; ++i)
        magnitudes[i] = (significant & 1 << i) != 0 ? cleanup_magnitude(values[i], plane_) : 0;
      write_rows(x, y, magnitudes, values);
      return;
    }
    const uint32_t refinement = passes_ > 1 ? grid_.refinements[y * grid_.stride + x] : 0;
    uint32_t signs[4];
    UNROLL
    for (int i = 0; i < 4; ++i) {
      magnitudes[i] = undo_roi_shift(refined_magnitude(plane_, passes_, (significant & 1 << i) != 0,
                                                       values[i], refinement >> i & 1),
                                     roi_shift_);
      signs[i] = values[i] | refinement >> (4 + i);
    }
    write_rows(x, y, magnitudes, signs);
  }

 private:
  /// A sign is in bit 0.
  HOST_DEVICE void write_rows(int x, int y, const uint32_t (&magnitudes)[4],
                              const uint32_t (&signs)[4]) const {
    UNROLL
    for (int row = 0; row < 2; ++row) {
      if (row == 1 && 2 * y + 1 == height_) break;
      writer_.write(2 * x, 2 * y + row, {magnitudes[row], magnitudes[row + 2]},
                    [&](int column) { return (signs[2 * column + row] & 1) != 0; });
    }
  }

  CoefficientWriter writer_;
  QuadGrid grid_;
  int height_, plane_, passes_;
  unsigned roi_shift_;
};

}  // namespace cudaintra::j2k::ht
