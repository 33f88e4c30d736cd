// The HT block coder (T.814 7.3 and 7.4), forwards.
#pragma once

#include <span>

#include "codec/j2k/encode/bit_writers.hpp"

namespace cudaintra::j2k::ht {

/// Larger magnitudes would need the extension of the residual code.
inline constexpr unsigned kMostMagnitudeBits = 29;

/// A code-block's signed samples, in raster order.
struct BlockSamples {
  std::span<const int32_t> values;
  int width = 0, height = 0;

  /// Zero outside.
  [[nodiscard]] int32_t at(int x, int y) const {
    return x < width && y < height ? values[static_cast<size_t>(y) * width + x] : 0;
  }
};

/// Appends the cleanup segment.
void encode_cleanup(const BlockSamples& samples, Data& segment);

/// Appends the SigProp pass that follows a cleanup of `samples`. `added` is 1 or -1 for each sample
/// that becomes significant in it.
void encode_sigprop(const BlockSamples& samples, const BlockSamples& added, bool is_causal,
                    Data& segment);

}  // namespace cudaintra::j2k::ht
