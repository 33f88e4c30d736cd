#include "cuda/j2k/classic_blocks.hpp"

#include "cuda/runtime/kernel.cuh"

namespace cudaintra::cuda {
namespace {

constexpr unsigned kThreads = ClassicLaunch::kWarpsPerGroup * kWarpSize;
#ifndef MIN_GROUPS
#define MIN_GROUPS 6
#endif

__device__ const j2k::BlockTables kTables = j2k::make_block_tables();

__device__ uint32_t take_share(uint32_t* shares_taken) {
  return warp::from_lane(warp::lane() == 0 ? atomicAdd(shares_taken, 1U) : 0, 0);
}

/// This lane's block in the order, or one past the end if it has none.
__device__ uint32_t place_in_order(const ClassicLaunch& work, uint32_t share) {
  const uint32_t lane = warp::lane();
  if (share >= work.coded_shares()) {
    return work.coded_blocks + (share - work.coded_shares()) * kWarpSize + lane;
  }
  const uint32_t place = share * work.blocks_per_warp + lane;
  return lane < work.blocks_per_warp && place < work.coded_blocks ? place : work.blocks;
}

__global__ void __launch_bounds__(kThreads, MIN_GROUPS)
    decode_classic_blocks(const __grid_constant__ ClassicLaunch work) {
  __shared__ j2k::BlockTables tables;
  __shared__ uint32_t contexts[ClassicLaunch::kWarpsPerGroup][j2k::context::kCount * kWarpSize];
  copy_to_shared(tables, kTables);

  j2k::Mask* masks =
      work.masks + warp::index_in_grid() * work.masks_per_lane * kWarpSize + warp::lane();
  for (uint32_t share = take_share(work.shares_taken); share < work.shares();
       share = take_share(work.shares_taken)) {
    const uint32_t place = place_in_order(work, share);
    if (place >= work.blocks) continue;
    const BlockRef ref = work.order[place];
    const bool is_intact =
        j2k::decode_block<kWarpSize>(work.frames[ref.frame].view, ref.block, tables,
                                     contexts[threadIdx.x / kWarpSize] + warp::lane(), masks);
    if (!is_intact) work.damaged[ref.frame] = 1;
  }
}

}  // namespace

void launch_classic_blocks(const ClassicLaunch& work, cudaStream_t stream) {
  launch(decode_classic_blocks, work.warps / ClassicLaunch::kWarpsPerGroup, kThreads, stream, work);
}

}  // namespace cudaintra::cuda
