#pragma once

#include "cuda/j2k/block_order.hpp"

namespace cudaintra::cuda {

/// Each lane decodes a block. A warp takes its share of the sorted blocks, then comes back for
/// more.
struct ClassicLaunch {
  static constexpr unsigned kWarpsPerGroup = 4;

  const BatchFrame* frames = nullptr;
  const BlockRef* order = nullptr;
  uint32_t blocks = 0;
  /// The blocks with passes come first in the order. Warps take the rest 32 at a time.
  uint32_t coded_blocks = 0;
  uint32_t blocks_per_warp = 0;
  /// A multiple of kWarpsPerGroup.
  uint32_t warps = 0;
  /// Scratch: so many masks for each lane of each warp.
  j2k::Mask* masks = nullptr;
  size_t masks_per_lane = 0;
  /// Zero at the start: the shares taken, and for each frame whether a block is damaged.
  uint32_t* shares_taken = nullptr;
  uint32_t* damaged = nullptr;

  [[nodiscard]] HOST_DEVICE uint32_t coded_shares() const {
    return ceil_div(coded_blocks, blocks_per_warp);
  }
  [[nodiscard]] HOST_DEVICE uint32_t shares() const {
    return coded_shares() + ceil_div(blocks - coded_blocks, 32);
  }
};

void launch_classic_blocks(const ClassicLaunch& work, cudaStream_t stream);

}  // namespace cudaintra::cuda
