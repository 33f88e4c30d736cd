// Bounds on a frame, checked before anything is allocated for it.
#pragma once

#include <cstdint>

#include "codec/base/error.hpp"

namespace cudaintra::j2k {

/// Of one that is decoded whole, or else of the blocks that are decoded.
inline constexpr uint64_t kMaxCodestreamBytes = (uint64_t{1} << 32) - 16;
inline constexpr uint64_t kMaxSide = 1 << 24;
/// Samples of all components, for each pixel that `max_pixels` allows.
inline constexpr uint64_t kMaxSamplesPerPixel = 4;
/// A region's rows are stored as wide as its tiles. No whole picture comes near this.
inline constexpr uint64_t kMaxCoefficientBytesPerPixel = 64;
inline constexpr uint64_t kMaxTileComponents = 1 << 20;
/// Of the tile-components that are decoded. Census checks this and the following counts.
inline constexpr uint64_t kMaxResolutions = 1 << 22;
inline constexpr uint64_t kMaxPrecincts = 1 << 22;
inline constexpr uint64_t kMaxBlocks = 1 << 23;
/// A packet of one byte can cost a visit to every block of its precinct.
inline constexpr uint64_t kMaxBlockLayers = 1 << 30;
inline constexpr uint64_t kMaxProgressionChanges = 1 << 10;
/// Each progression change looks at every precinct.
inline constexpr uint64_t kMaxPrecinctProgressions = 1 << 27;
inline constexpr unsigned kMaxDepth = 32;

inline void check_limit(uint64_t count, uint64_t limit, const char* what) {
  if (count > limit) fail(Fault::over_limit, count, " ", what, " exceed the limit of ", limit);
}

}  // namespace cudaintra::j2k
