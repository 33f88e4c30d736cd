// The two inverse transform paths of T.800: a wavelet (Annex F) and a component transform
// (Annex G) each. Both backends do exactly this arithmetic, so their output is equal.
#pragma once

#include "codec/base/portable.hpp"
#include "codec/j2k/plan/plan.hpp"

namespace cudaintra::j2k {

/// Damaged data may overflow, which must not be undefined.
template <typename Integer>
HOST_DEVICE Integer wrapping_add(Integer a, std::type_identity_t<Integer> b) {
  using Unsigned = std::make_unsigned_t<Integer>;
  return static_cast<Integer>(static_cast<Unsigned>(a) + static_cast<Unsigned>(b));
}

/// In both filters, even steps change the low-pass samples and odd steps the high-pass ones.
template <typename Integer>
struct IntegerFilter53 {
  using Sample = Integer;
  static constexpr int kSteps = 2;

  template <typename Stored>
  HOST_DEVICE static Sample dequantize(Stored value, float /*scale*/) {
    return value;
  }

  /// F-5 and F-6.
  HOST_DEVICE static Sample lift(int step, Sample sample, Sample before, Sample after) {
    const Sample sum = wrapping_add(before, after);
    return wrapping_add(sample, step == 0 ? -(wrapping_add(sum, 2) >> 2) : sum >> 1);
  }

  HOST_DEVICE static Sample unlift(int step, Sample sample, Sample before, Sample after) {
    return sample - lift(step, 0, before, after);
  }

  /// G-6 to G-8.
  HOST_DEVICE static void to_rgb(Sample& y0, Sample& y1, Sample& y2) {
    const Sample green = wrapping_add(y0, -(wrapping_add(y1, y2) >> 2));
    y0 = wrapping_add(y2, green);
    y2 = wrapping_add(y1, green);
    y1 = green;
  }

  /// It wraps, since OpenJPH, and so OpenEXR, codes an unsigned sample from 2^31 up as negative.
  HOST_DEVICE static int32_t to_integer(Sample sample) { return static_cast<int32_t>(sample); }
};

using Reversible53 = IntegerFilter53<int32_t>;
using Deep53 = IntegerFilter53<int64_t>;

struct Irreversible97 {
  using Sample = float;
  static constexpr int kSteps = 4;

  static constexpr double kK = 1.230174104914001;
  static constexpr auto kLowPassLoss = static_cast<float>(1 / (kK * kK));

  /// The scaling steps of F-7 for both directions at once; they are folded into dequantisation.
  static constexpr float gain(Orientation orientation) {
    if (orientation == Orientation::ll) return static_cast<float>(kK * kK);
    return orientation == Orientation::hh ? kLowPassLoss : 1;
  }

  template <typename Stored>
  HOST_DEVICE static Sample dequantize(Stored value, float scale) {
    return static_cast<float>(value) * scale;
  }

  /// Delta, gamma, beta and alpha of Table F.4.
  HOST_DEVICE static float weight(int step) {
    return step == 0   ? 0.443506852043971F
           : step == 1 ? 0.882911075530934F
           : step == 2 ? -0.052980118572961F
                       : -1.586134342059924F;
  }

  /// F-7.
  HOST_DEVICE static Sample lift(int step, Sample sample, Sample before, Sample after) {
    return sample - weight(step) * (before + after);
  }

  HOST_DEVICE static Sample unlift(int step, Sample sample, Sample before, Sample after) {
    return sample + weight(step) * (before + after);
  }

  /// G-12 to G-14.
  HOST_DEVICE static void to_rgb(Sample& y0, Sample& y1, Sample& y2) {
    const Sample red = y0 + 1.402F * y2;
    const Sample green = y0 - 0.34413F * y1 - 0.71414F * y2;
    y2 = y0 + 1.772F * y1;
    y1 = green;
    y0 = red;
  }

  HOST_DEVICE static int32_t to_integer(Sample sample) { return round_to_int(sample); }
};

/// Calls `use` with the filter of a tile-component, or of anything else with those two flags.
template <typename Part, typename Use>
auto with_filter(const Part& part, const Use& use) {
  if (part.deep) return use(Deep53{});
  return part.reversible ? use(Reversible53{}) : use(Irreversible97{});
}

/// Lifts down one column as its rows arrive. Takes rows y and y + 1, for even y. Leaves the
/// finished row y + 1 - kSteps in `high`, and the one after it in `low`. `kept` holds what each
/// step last saw as the row below, `kStride` apart.
template <typename Filter, size_t kStride, typename Sample>
HOST_DEVICE void lift_down(Sample& low, Sample& high, Sample* kept) {
  Sample sample = low, below = high;
  UNROLL
  for (int step = 0; step < Filter::kSteps; ++step) {
    const Sample above = kept[step * kStride];
    kept[step * kStride] = below;
    below = Filter::lift(step, sample, above, below);
    sample = above;
  }
  high = below;
  low = kept[(Filter::kSteps - 1) * kStride];
}

inline constexpr int kNoSample = -1;

/// The index in its subband of what position `i` holds, once the interleaved signal from `begin`
/// to `end` is extended symmetrically (F-4). A signal of one sample has an empty subband, for which
/// this gives kNoSample: reading that as zero makes lifting do what F.3.6 asks of such a signal.
HOST_DEVICE int subband_index(int i, int begin, int end) {
  if (i < begin || i >= end) {
    const int period = 2 * (end - begin - 1);
    if (period == 0) return ((i ^ begin) & 1) == 0 ? 0 : kNoSample;
    const int phase = (i < begin ? begin - i : i - begin) % period;
    i = begin + lesser(phase, period - phase);
  }
  return (i - begin) >> 1;
}

}  // namespace cudaintra::j2k
