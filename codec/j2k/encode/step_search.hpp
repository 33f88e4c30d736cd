#pragma once

#include <cstdint>
#include <optional>

namespace cudaintra::j2k {

/// Finds the step at which a frame fills its size, by coding it and counting the bytes. Nothing is
/// truncated, and the outcome depends on that frame alone.
class StepSearch {
 public:
  struct Trial {
    /// As for the Quantizer.
    int notch = 0;
    /// So many blocks are quantised a notch finer. That bridges the leap in size when a pattern's
    /// equal coefficients all cross a threshold at once.
    uint32_t finer_blocks = 0;
    /// The first trials code only one block in so many.
    uint32_t every = 1;
  };

  /// The frame must fit at `coarsest_notch`.
  StepSearch(uint64_t most_bytes, uint32_t blocks, int first_notch, int coarsest_notch);

  [[nodiscard]] Trial trial() const;
  /// Takes the size that the trial gave. If that is not the one to keep, there is a new trial.
  bool accepts(uint64_t bytes);

 private:
  /// Counts blocks: each notch is a step for each of them.
  using Position = int64_t;

  struct Result {
    Position position;
    double log_bytes;
  };

  [[nodiscard]] Position predict(uint64_t bytes);
  [[nodiscard]] Position within_bounds(Position wanted) const;

  uint64_t most_bytes_;
  Position blocks_, position_;
  /// Of whole trials.
  Position too_fine_ = -1, fits_;
  unsigned surveys_left_, whole_trials_ = 0;
  std::optional<Result> last_;
  /// Octaves of size for one of the step.
  double slope_ = 1;
};

}  // namespace cudaintra::j2k
