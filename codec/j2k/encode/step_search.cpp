#include "codec/j2k/encode/step_search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "codec/base/portable.hpp"
#include "codec/j2k/encode/quantizer.hpp"

namespace cudaintra::j2k {
namespace {

constexpr double kLeastShare = 0.95, kAimedShare = 0.975;
/// A survey takes one block in so many, of a frame that has enough of them.
constexpr uint32_t kSurveyEvery = 11, kLeastSurveyedBlocks = 512;
constexpr unsigned kMostSurveys = 4;
/// After so many, the size is plainly no smooth function of the step.
constexpr unsigned kMostSecants = 6;

}  // namespace

StepSearch::StepSearch(uint64_t most_bytes, uint32_t blocks, int first_notch, int coarsest_notch)
    : most_bytes_(most_bytes),
      blocks_(blocks),
      position_(first_notch * blocks_),
      fits_(coarsest_notch * blocks_),
      surveys_left_(blocks >= kLeastSurveyedBlocks ? kMostSurveys : 0) {}

StepSearch::Trial StepSearch::trial() const {
  const Position notch = ceil_div(position_, blocks_);
  return {static_cast<int>(notch), static_cast<uint32_t>(notch * blocks_ - position_),
          surveys_left_ > 0 ? kSurveyEvery : 1};
}

bool StepSearch::accepts(uint64_t bytes) {
  const double share = 1.0 * bytes / most_bytes_;
  const bool is_filled = bytes <= most_bytes_ && (share >= kLeastShare || position_ == 0);
  if (surveys_left_ > 0) {
    position_ = std::clamp<Position>(predict(bytes), 0, fits_);
    surveys_left_ = is_filled ? 0 : surveys_left_ - 1;
    if (surveys_left_ == 0) last_.reset();
    return false;
  }
  if (is_filled) return true;
  (bytes > most_bytes_ ? too_fine_ : fits_) = position_;
  if (fits_ - too_fine_ <= 1) return std::exchange(position_, fits_) == fits_;
  position_ =
      within_bounds(++whole_trials_ <= kMostSecants ? predict(bytes) : (too_fine_ + fits_) / 2);
  return false;
}

/// By the secant, in logarithms. The result is a whole notch.
StepSearch::Position StepSearch::predict(uint64_t bytes) {
  constexpr double kFlattest = 0.1, kSteepest = 8, kLongestLeap = 6;
  const double octave = 1.0 * Quantizer::kNotchesInOctave * blocks_;
  const Result now{position_, std::log2(bytes)};
  if (last_ && last_->position != now.position) {
    const double slope =
        (last_->log_bytes - now.log_bytes) * octave / (now.position - last_->position);
    slope_ = std::clamp(slope, kFlattest, kSteepest);
  }
  last_ = now;
  const double excess = now.log_bytes - std::log2(kAimedShare * most_bytes_);
  const double leap = std::clamp(excess / slope_, -kLongestLeap, kLongestLeap);
  return std::llround((position_ + leap * octave) / blocks_) * blocks_;
}

/// A whole notch, for as long as one lies between the bounds.
StepSearch::Position StepSearch::within_bounds(Position wanted) const {
  const Position middle = (too_fine_ + fits_) / 2;
  const Position lowest = round_up(too_fine_ + 1, blocks_),
                 highest = (fits_ - 1) / blocks_ * blocks_;
  if (lowest > highest) return middle;
  wanted = std::max<Position>(wanted, 0);
  const Position inside = wanted > too_fine_ && wanted < fits_ ? wanted : middle;
  return std::clamp(inside / blocks_ * blocks_, lowest, highest);
}

}  // namespace cudaintra::j2k
