// From a block's quantisation indices to the samples of its subband (T.800 Annexes E and H).
#pragma once

#include "codec/base/portable.hpp"
#include "codec/j2k/plan/plan.hpp"

namespace cudaintra::j2k {

/// Undoes the scaling of a region of interest (H.1). Magnitudes carry a bit of fraction, which is
/// set to the midpoint if the shift drops the decoded one.
HOST_DEVICE uint32_t undo_roi_shift(uint64_t magnitude, unsigned shift) {
  const bool is_in_region = shift < 63 && magnitude >> 1 >> shift != 0;
  if (!is_in_region) return static_cast<uint32_t>(magnitude);
  const bool loses_bits = (magnitude & ((uint64_t{1} << shift) - 1)) != 0;
  return static_cast<uint32_t>(magnitude >> shift) | (loses_bits ? 1 : 0);
}

HOST_DEVICE uint8_t* first_sample(const CodeBlock& block, const Subband& subband,
                                  uint8_t* coefficients) {
  return coefficients + subband.plane.offset +
         (size_t{block.position} << subband.log_sample_bytes());
}

/// Writes a block's samples in the form that its subband holds them. A deep one it can only clear.
class CoefficientWriter {
 public:
  HOST_DEVICE CoefficientWriter(const CodeBlock& block, const Subband& subband,
                                uint8_t* coefficients)
      : first_(first_sample(block, subband, coefficients)),
        stride_(subband.plane.stride),
        step_(subband.step),
        width_(block.width),
        reversible_(subband.reversible),
        narrow_(subband.narrow),
        log_bytes_(subband.log_sample_bytes()) {}

  /// Writes those of `kCount` samples from (x, y) on that the block has; `x` is a multiple of
  /// `kCount`. A magnitude carries one bit of fraction.
  template <int kCount, typename IsNegative>
  HOST_DEVICE void write(int x, int y, const uint32_t (&magnitudes)[kCount],
                         const IsNegative& is_negative) const {
    convert(magnitudes, is_negative, [&]<typename Stored>(Stored, const auto& value) {
      write_as<Stored, kCount>(x, y, value);
    });
  }

  /// Clears the share of the block that falls to `worker`, out of `workers`.
  HOST_DEVICE void clear(unsigned height, unsigned worker, unsigned workers) const {
    using Wide = Vector<uint32_t, 4>;
    const unsigned shift = log_bytes_;
    const unsigned row_bytes = width_ << shift;
    const auto clear_by = [&]<typename Piece>(Piece zero) {
      // Rows are taken to be a power of two long, which spares a division.
      const unsigned pieces = row_bytes / sizeof(Piece), bits = 31 - leading_zeros(2 * pieces - 1);
      NO_UNROLL
      for (unsigned i = worker; i < height << bits; i += workers) {
        const unsigned x = i & ((1U << bits) - 1), y = i >> bits;
        if (x < pieces) store(first_ + (size_t{y * stride_} << shift) + x * sizeof(Piece), zero);
      }
    };
    const bool is_aligned = is_aligned_for<Wide>(first_) && row_bytes % sizeof(Wide) == 0;
    is_aligned ? clear_by(Wide{}) : clear_by(uint16_t{});
  }

  // These two take a whole row, and are for a CPU thread.
  void clear_row(int y) const {
    const size_t bytes = size_t{1} << log_bytes_;
    std::memset(first_ + bytes * stride_ * y, 0, bytes * width_);
  }

  HOST_DEVICE void write_row(int y, const uint32_t* __restrict magnitudes,
                             const uint32_t* __restrict signs) const {
    const auto is_negative = [signs](int i) { return signs[i] != 0; };
    convert(magnitudes, is_negative, [&]<typename Stored>(Stored, const auto& value) {
      uint8_t* __restrict at = first_ + size_t{stride_} * y * sizeof(Stored);
      for (int x = 0, width = width_; x < width; ++x)
        store(at + x * sizeof(Stored), static_cast<Stored>(value(x)));
    });
  }

 private:
  /// Calls `put` with a value of the stored type, and a function that gives each sample.
  template <typename IsNegative, typename Put>
  HOST_DEVICE void convert(const uint32_t* magnitudes, const IsNegative& is_negative,
                           const Put& put) const {
    const auto index = [&, shift = reversible_ ? 1 : 0](int i) {
      const uint32_t magnitude = magnitudes[i] >> shift;
      return static_cast<int32_t>(is_negative(i) ? 0 - magnitude : magnitude);
    };
    if (narrow_) {
      put(int16_t{}, index);
    } else if (reversible_) {
      put(int32_t{}, index);
    } else {
      put(float{}, [&, step = step_](int i) {
        return static_cast<float>(magnitudes[i]) * (is_negative(i) ? -step : step);
      });
    }
  }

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
  uint8_t log_bytes_;
};

}  // namespace cudaintra::j2k
