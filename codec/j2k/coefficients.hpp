// From a block's quantisation indices to the samples of its subband (T.800 Annexes E and H).
#pragma once

#include "codec/j2k/plan.hpp"
#include "codec/portable.hpp"

namespace cudaintra::j2k {

/// Undoes the scaling of a region of interest (H.1). Magnitudes carry a bit of fraction, which is
/// set to the midpoint if the shift drops the decoded one.
HOST_DEVICE uint32_t undo_roi_shift(uint64_t magnitude, unsigned shift) {
  const bool is_in_region = shift < 63 && magnitude >> 1 >> shift != 0;
  if (!is_in_region) return static_cast<uint32_t>(magnitude);
  const bool loses_bits = (magnitude & ((uint64_t{1} << shift) - 1)) != 0;
  return static_cast<uint32_t>(magnitude >> shift) | (loses_bits ? 1 : 0);
}

/// Writes a block's samples in the form that its subband holds them.
class CoefficientWriter {
 public:
  HOST_DEVICE CoefficientWriter(const CodeBlock& block, const Subband& subband,
                                uint8_t* coefficients)
      : first_(coefficients + subband.plane.offset +
               (size_t{block.position} << (subband.narrow ? 1 : 2))),
        stride_(subband.plane.stride),
        step_(subband.step),
        width_(block.width),
        reversible_(subband.reversible),
        narrow_(subband.narrow) {}

  /// Writes those of `kCount` samples from (x, y) on that the block has; `x` is a multiple of
  /// `kCount`. A magnitude carries one bit of fraction.
  template <int kCount, typename IsNegative>
  HOST_DEVICE void write(int x, int y, const uint32_t (&magnitudes)[kCount],
                         const IsNegative& is_negative) const {
    const auto index = [&](int i) {
      const uint32_t magnitude = magnitudes[i] >> (reversible_ ? 1 : 0);
      return static_cast<int32_t>(is_negative(i) ? 0 - magnitude : magnitude);
    };
    if (narrow_) {
      write_as<int16_t, kCount>(x, y, index);
    } else if (reversible_) {
      write_as<int32_t, kCount>(x, y, index);
    } else {
      write_as<float, kCount>(x, y, [&](int i) {
        return static_cast<float>(magnitudes[i]) * (is_negative(i) ? -step_ : step_);
      });
    }
  }

 private:
  template <typename Stored, int kCount, typename Value>
  HOST_DEVICE void write_as(int x, int y, const Value& value) const {
    Vector<Stored, kCount> samples;
    UNROLL
    for (int i = 0; i < kCount; ++i) samples.at[i] = static_cast<Stored>(value(i));
    uint8_t* at = first_ + size_t{y * stride_ + x} * sizeof(Stored);
    if (x + kCount <= width_ && is_aligned_for<decltype(samples)>(first_)) {
      store(at, samples);
      return;
    }
    UNROLL
    for (int i = 0; i < kCount; ++i) {
      if (x + i < width_) store(at + i * sizeof(Stored), samples.at[i]);
    }
  }

  uint8_t* first_;
  uint32_t stride_;
  float step_;
  int width_;
  bool reversible_, narrow_;
};

}  // namespace cudaintra::j2k
