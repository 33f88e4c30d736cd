#include "codec/j2k/encode/quantizer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "codec/j2k/transform/lifting.hpp"

namespace cudaintra::j2k {
namespace {

using Taps = std::vector<double>;

/// What a filter's low-pass and high-pass branches amount to after each level, by some norm.
class Gains {
 public:
  template <typename Norm>
  Gains(const Taps& low, const Taps& high, const Norm& norm) {
    Taps so_far{1};
    gains_.push_back({1, 1});
    for (size_t spacing = 1; gains_.size() <= kSettledLevel; spacing *= 2) {
      const Taps detail = convolve(so_far, high, spacing);
      so_far = convolve(so_far, low, spacing);
      gains_.push_back({norm(so_far), norm(detail)});
    }
  }

  [[nodiscard]] double of(Orientation orientation, unsigned level) const {
    const auto& [low, high] = gains_[std::min(level, kSettledLevel)];
    const double growth = gains_.back()[0] / gains_[kSettledLevel - 1][0];
    const int highs = std::popcount(static_cast<unsigned>(orientation));
    return std::pow(low, 2 - highs) * std::pow(high, highs) *
           std::pow(growth, 2 * (std::max(level, kSettledLevel) - kSettledLevel));
  }

 private:
  /// From there on each level multiplies them alike.
  static constexpr unsigned kSettledLevel = 10;

  static Taps convolve(const Taps& signal, const Taps& filter, size_t spacing) {
    Taps result(signal.size() + (filter.size() - 1) * spacing);
    for (size_t i = 0; i < signal.size(); ++i) {
      for (size_t j = 0; j < filter.size(); ++j) result[i + j * spacing] += signal[i] * filter[j];
    }
    return result;
  }

  std::vector<std::array<double, 2>> gains_;
};

/// The most that the 5/3 analysis can make of samples of at most one.
const Gains& worst_gains() {
  static const Gains gains({-0.125, 0.25, 0.75, 0.25, -0.125}, {-0.5, 1, -0.5},
                           [](const Taps& taps) {
                             double sum = 0;
                             for (const double tap : taps) sum += std::abs(tap);
                             return sum;
                           });
  return gains;
}

/// What the 9/7 synthesis makes of one low-pass or high-pass sample. Steps are in units of a
/// subband's range, which is twice as wide for the second.
Taps impulse_response(bool is_high) {
  constexpr int kLength = 13, kMiddle = 6;
  const double scaling = std::sqrt(Irreversible97::gain(Orientation::ll));
  Taps taps(kLength);
  taps[kMiddle + (is_high ? 1 : 0)] = is_high ? 2 / scaling : scaling;
  for (int step = 0; step < Irreversible97::kSteps; ++step) {
    for (int i = 2 - step % 2; i + 1 < kLength; i += 2)
      taps[i] -= Irreversible97::weight(step) * (taps[i - 1] + taps[i + 1]);
  }
  return taps;
}

const Gains& error_gains() {
  static const Gains gains(impulse_response(false), impulse_response(true), [](const Taps& taps) {
    double sum = 0;
    for (const double tap : taps) sum += tap * tap;
    return std::sqrt(sum);
  });
  return gains;
}

/// The Q-factor's visual weights, with the values that OpenJPH 0.31 uses: HL, LH and HH of the five
/// finest levels, and then one for all that is coarser.
using VisualWeights = std::array<double, 16>;
// clang-format off
constexpr VisualWeights kLumaWeights{
    0.2758, 0.2758, 0.0901,  0.8378, 0.8378, 0.7018,  1, 1, 1,  1, 1, 1,  1, 1, 1,  1};
/// Cb and Cr, of 4:4:4, 4:2:2 and 4:2:0.
constexpr std::array<VisualWeights, 6> kChromaWeights{{
    {0.0863, 0.0863, 0.0263,  0.2564, 0.2564, 0.1362,  0.4691, 0.4691, 0.3346,
     0.6523, 0.6523, 0.5444,  0.7797, 0.7797, 0.7078,  1},
    {0.1835, 0.1835, 0.0773,  0.4130, 0.4130, 0.2598,  0.6464, 0.6464, 0.5040,
     0.8254, 0.8254, 0.7220,  0.9424, 0.9424, 0.8769,  1},
    {0.3626, 0.1220, 0.1220,  0.6634, 0.3626, 0.3626,  0.9225, 0.6634, 0.6634,
     1.1027, 0.9225, 0.9225,  1.4142, 1.1027, 1.1027,  1.4142},
    {0.5841, 0.2595, 0.2595,  0.9141, 0.5841, 0.5841,  1.1673, 0.9141, 0.9141,
     1.3328, 1.1673, 1.1673,  1.4142, 1.3328, 1.3328,  1.4142},
    {0.5128, 0.5128, 0.2724,  0.9382, 0.9382, 0.6692,  1.3046, 1.3046, 1.0888,
     1.5594, 1.5594, 1.4156,  2, 2, 2,  2},
    {0.8260, 0.8260, 0.5196,  1.2928, 1.2928, 1.0080,  1.6508, 1.6508, 1.4440,
     1.8848, 1.8848, 1.7538,  2, 2, 2,  2}}};
// clang-format on

/// What an error in Cb or Cr does to R, G and B, beside one in Y.
constexpr std::array kChromaGains{1.8051 / 1.7321, 1.5734 / 1.7321};

/// A step for a range of one, and how fully the visual weights apply.
struct QFactor {
  explicit QFactor(unsigned quality) {
    const auto slope_of = [](double q) { return q < 50 ? 50 / q : 2 - q / 50; };
    // Between these two, the weights fade out.
    constexpr unsigned kWeighted = 65, kUnweighted = 97;
    const double unweighted = slope_of(kUnweighted);
    power = std::log(slope_of(std::clamp(quality, kWeighted, kUnweighted)) / unweighted) /
            std::log(slope_of(kWeighted) / unweighted);
    step = 0.1 * std::pow(0.4, power) * slope_of(quality);
  }

  double step, power;
};

}  // namespace

Quantizer::Quantizer(const RawFormat& format, const EncodeSettings& settings, unsigned levels)
    : settings_(settings),
      depth_(format.type.depth),
      joins_components_(format.color == ColorSpace::rgb || format.color == ColorSpace::xyz) {
  for (size_t component = 0; component < format.channels.size(); ++component)
    add_component(format, component, levels);
}

void Quantizer::add_component(const RawFormat& format, size_t component, unsigned levels) {
  const RawFormat::Channel& channel = format.channels[component];
  const bool is_chroma =
      (joins_components_ || format.color == ColorSpace::yuv) && PixelFormat::is_chroma(component);
  const size_t sampling = channel.dy > 1 ? 2 : (channel.dx > 1 ? 1 : 0);
  const VisualWeights& weights =
      is_chroma ? kChromaWeights.at(2 * sampling + component - 1) : kLumaWeights;
  const bool is_alpha = format.has_alpha && component + 1 == format.channels.size();
  const bool counts_as_rgb = joins_components_ || settings_.mode == EncodeSettings::Mode::quality;
  const double gain = is_chroma && counts_as_rgb ? kChromaGains.at(component - 1) : 1;
  const auto add = [&](Orientation orientation, unsigned level, size_t weight) {
    bands_.push_back({orientation, level, gain * error_gains().of(orientation, level),
                      is_alpha ? 1 : weights.at(std::min(weight, weights.size() - 1))});
  };
  add(Orientation::ll, levels, SIZE_MAX);
  for (unsigned level = levels; level > 0; --level) {
    for (unsigned i = 0; i < 3; ++i) add(static_cast<Orientation>(i + 1), level, 3 * level - 3 + i);
  }
}

double Quantizer::finest_step() const {
  return std::ldexp(std::sqrt(0.5), -depth_);
}

int Quantizer::imf_bound() const {
  if (settings_.mode != EncodeSettings::Mode::lossless)
    return depth_ + (joins_components_ && depth_ > 10 ? 2 : 1);
  return depth_ + 3 + (joins_components_ ? 1 : 0) + (bands_.front().level > 5 ? 1 : 0);
}

/// No more bit-planes than the worst picture needs, since decoders are faster with few.
Quantizer::Step Quantizer::exact_step(const Band& band) const {
  // Each level's rounding adds less than two, which later levels amplify.
  const double most = std::ldexp(1, depth_ - (joins_components_ ? 0 : 1)) + 2.0 * band.level;
  const double gain = worst_gains().of(band.orientation, band.level);
  return {static_cast<int>(std::bit_width(static_cast<uint32_t>(most * gain))), 0};
}

/// E-3, for a step in units of the subband's range. The coarsest makes every index zero.
Quantizer::Step Quantizer::written_step(const Band& band, double step) const {
  constexpr int kOne = 2048, kFloatBits = 24;
  const int most = settings_.profile == EncodeSettings::Profile::imf
                       ? std::min<int>(kFloatBits, imf_bound() + band.level - 1)
                       : kFloatBits;
  int exponent = 0;
  const double fraction = std::frexp(std::clamp(step, std::ldexp(1, -most), 0.9999), &exponent);
  return {1 - exponent, std::min<int>(std::lround(2 * kOne * fraction) - kOne, kOne - 1)};
}

Quantizer::Steps Quantizer::steps(int notch) const {
  using enum EncodeSettings::Mode;
  const QFactor factor(settings_.mode == quality ? settings_.quality
                                                 : EncodeSettings::kBestQuality);
  const double base = factor.step + finest_step() * std::exp2(1.0 * notch / kNotchesInOctave);
  Steps steps;
  for (const Band& band : bands_) {
    steps.push_back(
        settings_.mode == lossless
            ? exact_step(band)
            : written_step(band, base / band.gain / std::pow(band.visibility, factor.power)));
  }
  return steps;
}

int Quantizer::coarsest_notch() const {
  const double gain = std::ranges::max(bands_, {}, &Band::gain).gain;
  return static_cast<int>(std::ceil(std::log2(gain / finest_step()) * kNotchesInOctave));
}

int Quantizer::notch_for(double bits_per_sample) const {
  const double octaves = depth_ - 5 - bits_per_sample;
  return std::clamp(static_cast<int>(std::max(octaves, 0.0) * kNotchesInOctave), 0,
                    coarsest_notch());
}

void Quantizer::append_scales(const Steps& steps, std::vector<float>& scales) const {
  for (size_t i = 0; i < steps.size(); ++i) {
    const Orientation orientation = bands_[i].orientation;
    const int range = depth_ + std::popcount(static_cast<unsigned>(orientation));
    const double step = std::ldexp(1 + steps[i].mantissa / 2048.0, range - steps[i].exponent);
    const double gain = orientation == Orientation::ll ? 1 : Irreversible97::gain(orientation);
    scales.push_back(static_cast<float>(1 / (step * gain)));
  }
}

int Quantizer::magnitude_bound(const Steps& steps) const {
  const bool is_lossless = settings_.mode == EncodeSettings::Mode::lossless;
  // IMF asks for exactly that of a lossless frame.
  int bound = is_lossless && settings_.profile == EncodeSettings::Profile::imf ? imf_bound() : 0;
  for (size_t i = 0; i < steps.size(); ++i) {
    const int spare = is_lossless ? 0 : std::max<int>(bands_[i].level, 1) - 1;
    bound = std::max(bound, steps[i].exponent - spare);
  }
  return bound;
}

}  // namespace cudaintra::j2k
