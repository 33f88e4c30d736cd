// One level of the forward wavelet (T.800 F.4), from a picture's planes or from the level before.
// Both backends do exactly this arithmetic, so their coefficients are equal.
#pragma once

#include "codec/j2k/transform/lifting.hpp"

namespace cudaintra::j2k {

/// A filter's steps undone, last first. Even steps change the high-pass samples.
template <typename Filter>
struct Analysis {
  using Sample = typename Filter::Sample;
  static constexpr int kSteps = Filter::kSteps;

  HOST_DEVICE static Sample lift(int step, Sample sample, Sample before, Sample after) {
    return Filter::unlift(kSteps - 1 - step, sample, before, after);
  }
};

/// How a picture's words become samples around zero. One beyond its depth is clipped.
struct WordCoding {
  /// 4 is a low-pass subband, whose samples are ready.
  uint8_t bytes = 4;
  uint8_t padding_bits = 0;
  /// Flipping a signed word's top bit, and taking `offset` off, extends its sign.
  uint32_t flip = 0;
  int32_t offset = 0, half_range = 0;

  [[nodiscard]] HOST_DEVICE int32_t centered(uint32_t word) const {
    const auto value = static_cast<int32_t>((word ^ flip) >> padding_bits);
    return clamped(value - offset, -half_range, half_range - 1);
  }
};

struct AnalysisLevel {
  struct Source {
    const uint8_t* data = nullptr;
    /// In bytes, down and across.
    size_t pitch = 0;
    uint32_t step = 0;
    float weight = 1;
  };

  int width = 0, height = 0;
  /// The component transform (Annex G) makes a component the weighted sum of several. The
  /// reversible one then shifts it.
  Source sources[3];
  uint8_t source_count = 1, shift = 0;
  WordCoding words;
  /// By orientation, with one stride. That is a multiple of eight samples, which may all be
  /// written. A picture with no levels has only the first.
  uint32_t* subbands[4] = {};
  uint32_t stride = 0;

  template <typename Sample>
  [[nodiscard]] HOST_DEVICE Sample add(Sample sum, const Source& source, uint32_t word) const {
    return sum + static_cast<Sample>(source.weight) * static_cast<Sample>(words.centered(word));
  }

  template <typename Sample>
  [[nodiscard]] HOST_DEVICE Sample conclude(Sample sum) const {
    if constexpr (std::is_integral_v<Sample>) return sum >> shift;
    return sum;
  }

  [[nodiscard]] HOST_DEVICE uint32_t word_at(const uint8_t* address) const {
    return words.bytes == 1 ? load<uint8_t>(address) : load<uint16_t>(address);
  }

  template <typename Sample>
  [[nodiscard]] HOST_DEVICE Sample sample(int x, int y) const {
    const auto address = [x, y](const Source& source) {
      return source.data + y * source.pitch + size_t{source.step} * x;
    };
    if (words.bytes == sizeof(Sample)) return load<Sample>(address(sources[0]));
    Sample sum = 0;
    NO_UNROLL
    for (int i = 0; i < source_count; ++i) sum = add(sum, sources[i], word_at(address(sources[i])));
    return conclude(sum);
  }
};

/// For a picture with no levels.
HOST_DEVICE void copy_sample(const AnalysisLevel& level, bool reversible, int x, int y) {
  uint32_t* at = level.subbands[0] + size_t{level.stride} * y + x;
  reversible ? store(at, level.sample<int32_t>(x, y)) : store(at, level.sample<float>(x, y));
}

/// Symmetric extension (F-4). It makes a lone sample a flat signal, which is what F.4.6 asks.
HOST_DEVICE int mirrored(int i, int size) {
  if (i >= 0 && i < size) return i;
  const int period = 2 * (size - 1);
  const int phase = period == 0 ? 0 : (i < 0 ? -i : i) % period;
  return lesser(phase, period - phase);
}

/// The scaling step for LL. Those of the other subbands are folded into quantisation.
template <typename Sample>
HOST_DEVICE Sample scale_low_pass(Sample sample) {
  if constexpr (std::is_integral_v<Sample>) return sample;
  return sample * Irreversible97::kLowPassLoss;
}

}  // namespace cudaintra::j2k
