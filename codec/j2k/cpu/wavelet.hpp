// The inverse wavelet and component transforms on a CPU, in strips that fit its cache.
#pragma once

#include <span>

#include "codec/j2k/plan/plan.hpp"
#include "codec/pixels/pixels.hpp"

namespace cudaintra::j2k {

/// Rows counted from the top of a resolution.
struct Strip {
  int first = 0, rows = 0;
};

/// Makes a strip of the level's result.
void synthesize_strip(const Level& level, const TileComponent& part, Strip strip,
                      uint8_t* coefficients);

/// Takes a strip of one tile-component, or of three that a transform joins, through the last level
/// to their targets. `targets` is indexed by component.
void finish_strip(const Plan& plan, std::span<const TileComponent> joined, Strip strip,
                  uint8_t* coefficients, std::span<const SampleTarget> targets);

}  // namespace cudaintra::j2k
