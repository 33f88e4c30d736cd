// How the warps of a BlockLaunch divide it.
#pragma once

#include "cuda/j2k/block_launch.hpp"
#include "cuda/runtime/kernel.cuh"

namespace cudaintra::cuda {

inline constexpr unsigned kBlockThreads = BlockLaunch::kWarpsPerGroup * kWarpSize;

struct Share {
  const BlockRef* refs;
  /// At most 32. Zero once all are taken.
  int count;
};

/// The whole warp calls this.
__device__ inline Share take_share(const BlockLaunch& work) {
  const uint32_t index =
      warp::from_lane(warp::lane() == 0 ? atomicAdd(work.shares_taken, 1U) : 0, 0);
  if (index >= work.shares()) return {nullptr, 0};
  const bool is_coded = index < work.coded_shares();
  const uint32_t first = is_coded ? index * work.blocks_per_warp
                                  : work.coded_blocks + (index - work.coded_shares()) * kWarpSize;
  const uint32_t count = is_coded ? lesser(work.blocks_per_warp, work.coded_blocks - first)
                                  : lesser<uint32_t>(kWarpSize, work.blocks - first);
  return {work.order + first, static_cast<int>(count)};
}

__device__ inline uint32_t scratch_slot(const BlockLaunch& work, int lane) {
  return warp::index_in_grid() * work.slots_per_warp() + lane;
}

}  // namespace cudaintra::cuda
