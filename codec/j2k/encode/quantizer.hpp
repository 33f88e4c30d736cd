// Chooses the steps and the bit-planes of a frame's subbands (T.800 Annex E).
#pragma once

#include <vector>

#include "codec/j2k/encode/settings.hpp"
#include "codec/j2k/plan/plan.hpp"

namespace cudaintra::j2k {

/// The subbands come component by component, each in the order of QCD. With one guard bit, a step's
/// exponent is also its subband's count of bit-planes, which no picture can overflow.
class Quantizer {
 public:
  using Step = Quantization::Step;
  using Steps = std::vector<Step>;

  /// A step doubles in so many notches, each of which is less than QCD can tell apart.
  static constexpr int kNotchesInOctave = 4096;

  Quantizer(const RawFormat& format, const EncodeSettings& settings, unsigned levels);

  [[nodiscard]] bool joins_components() const { return joins_components_; }
  /// Of the settings' mode. For a size, these give the least error, and notch 0 is the finest.
  [[nodiscard]] Steps steps(int notch) const;
  /// From there on every index is zero.
  [[nodiscard]] int coarsest_notch() const;
  /// About right for a photograph.
  [[nodiscard]] int notch_for(double bits_per_sample) const;

  /// Appends what the wavelet's output is multiplied by.
  void append_scales(const Steps& steps, std::vector<float>& scales) const;
  /// B of CAP.
  [[nodiscard]] int magnitude_bound(const Steps& steps) const;

 private:
  struct Band {
    Orientation orientation = Orientation::ll;
    /// From 1 for the finest.
    unsigned level = 0;
    /// How much an error in it counts: in all, and then to the eye.
    double gain = 1, visibility = 1;
  };

  void add_component(const RawFormat& format, size_t component, unsigned levels);
  [[nodiscard]] Step exact_step(const Band& band) const;
  [[nodiscard]] Step written_step(const Band& band, double step) const;
  [[nodiscard]] double finest_step() const;
  [[nodiscard]] int imf_bound() const;

  EncodeSettings settings_;
  int depth_;
  bool joins_components_;
  std::vector<Band> bands_;
};

}  // namespace cudaintra::j2k
