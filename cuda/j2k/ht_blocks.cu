// A warp decodes its share of HT blocks in two steps. First each lane decodes what is serial in one
// block, which leaves a word for each quad. Then the warp takes the blocks in turn, a lane for each
// quad of a row, and decodes the magnitudes.
#include "codec/j2k/blocks/ht/deep.hpp"
#include "codec/j2k/blocks/ht/refinement.hpp"
#include "cuda/j2k/block_shares.cuh"
#include "cuda/j2k/ht_magnitudes.cuh"

namespace cudaintra::cuda {
namespace {

__device__ const ht::VlcTables kVlcTables = ht::make_vlc_tables();

/// A warp's shared memory, for one step and then the other.
union WarpMemory {
  uint32_t significance[ht::kRowWords * kWarpSize];
  MagnitudeMemory magnitudes;
};

/// A deep block stays with its lane to the end. Only a batch that has one pays for that.
template <bool kHasDeep>
__global__ void __launch_bounds__(kBlockThreads, 6)
    decode_ht_blocks(const __grid_constant__ BlockLaunch work) {
  __shared__ ht::VlcTables tables;
  __shared__ WarpMemory memories[BlockLaunch::kWarpsPerGroup];
  copy_to_shared(tables, kVlcTables);

  WarpMemory& memory = memories[threadIdx.x / kWarpSize];
  const auto quads_of = [&](int lane) {
    return work.scratch + scratch_slot(work, lane) * work.scratch_per_slot;
  };
  for (Share share = take_share(work); share.count > 0; share = take_share(work)) {
    if (const int lane = warp::lane(); lane < share.count) {
      const BlockRef ref = share.refs[lane];
      const j2k::FrameView& frame = work.frames[ref.frame].view;
      const j2k::CodeBlock& block = frame.blocks[ref.block];
      assert(block.is_ht && ht::QuadGrid::bytes_needed(block) <= work.scratch_per_slot);
      if (!ht::decode_quads<kWarpSize>(frame, block, {block, quads_of(lane)}, tables,
                                       memory.significance + lane)) {
        work.damaged[ref.frame] = 1;
      }
      if constexpr (kHasDeep) {
        if (frame.subbands[block.subband].deep &&
            !ht::DeepMagnitudes(frame, block, {block, quads_of(lane)}).decode())
          work.damaged[ref.frame] = 1;
      }
    }
    warp::sync();
    for (int i = 0; i < share.count; ++i) {
      const BlockRef ref = share.refs[i];
      const j2k::FrameView& frame = work.frames[ref.frame].view;
      if (kHasDeep && frame.subbands[frame.blocks[ref.block].subband].deep) continue;
      if (!decode_magnitudes(frame, frame.blocks[ref.block], quads_of(i), memory.magnitudes)) {
        work.damaged[ref.frame] = 1;
      }
    }
  }
}

}  // namespace

Occupancy ht_occupancy(const Context& context) {
  return {context.multiprocessors(), resident_groups(decode_ht_blocks<false>, kBlockThreads)};
}

void launch_ht_blocks(const BlockLaunch& work, cudaStream_t stream) {
  assert(work.is_consistent());
  launch(work.has_deep ? decode_ht_blocks<true> : decode_ht_blocks<false>,
         work.warps / BlockLaunch::kWarpsPerGroup, kBlockThreads, stream, work);
}

}  // namespace cudaintra::cuda
