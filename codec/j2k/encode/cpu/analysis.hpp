#pragma once

#include "codec/j2k/encode/analysis.hpp"

namespace cudaintra::j2k {

/// Both write what comes of the level's rows from `top`, which is even, up to `bottom`.
void analyze_strip(const AnalysisLevel& level, bool reversible, int top, int bottom);
/// For a picture with no levels.
void copy_strip(const AnalysisLevel& level, bool reversible, int top, int bottom);

}  // namespace cudaintra::j2k
