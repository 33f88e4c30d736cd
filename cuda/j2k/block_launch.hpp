#pragma once

#include "cuda/cuda.hpp"
#include "cuda/j2k/block_order.hpp"

namespace cudaintra::cuda {

/// What launches must know about a frame's blocks, or a batch's.
struct BlockCensus {
  static BlockCensus of(const j2k::Plan& plan);
  void add(const BlockCensus& other);

  struct Coder {
    uint32_t blocks = 0;
    /// The most that any one block needs.
    size_t scratch_bytes = 0;
    bool has_deep = false;
    void add(const Coder& other);
  };

  uint32_t blocks = 0;
  /// The most in any one frame.
  uint32_t most_blocks = 0;
  /// Of the blocks that have passes.
  Coder ht, classic;
};

/// A run of the sorted blocks, all of one coder. A warp takes a share of them, one for each lane,
/// and then comes back for more.
struct BlockLaunch {
  static constexpr unsigned kWarpsPerGroup = 4;

  const BatchFrame* frames = nullptr;
  const BlockRef* order = nullptr;
  uint32_t blocks = 0;
  /// The blocks with passes come first in the order. Warps take the rest 32 at a time.
  uint32_t coded_blocks = 0;
  uint32_t blocks_per_warp = 0;
  /// A multiple of kWarpsPerGroup.
  uint32_t warps = 0;
  /// So many bytes for each slot; a multiple of 16.
  uint8_t* scratch = nullptr;
  size_t scratch_per_slot = 0;
  /// Whether any block's subband is deep.
  bool has_deep = false;
  /// Zero at the start: the shares taken, and for each frame whether a block is damaged.
  uint32_t* shares_taken = nullptr;
  uint32_t* damaged = nullptr;

  [[nodiscard]] HOST_DEVICE uint32_t coded_shares() const {
    return ceil_div(coded_blocks, blocks_per_warp);
  }
  [[nodiscard]] HOST_DEVICE uint32_t shares() const {
    return coded_shares() + ceil_div(blocks - coded_blocks, 32);
  }
  /// One for each block that a warp holds, rounded up so that warps fill rows of 32.
  [[nodiscard]] HOST_DEVICE uint32_t slots_per_warp() const {
    return 1U << (31 - leading_zeros(2 * blocks_per_warp - 1));
  }
  [[nodiscard]] size_t scratch_bytes() const {
    return round_up(warps * slots_per_warp(), 32) * scratch_per_slot;
  }
  [[nodiscard]] bool is_consistent() const {
    return warps > 0 && warps % kWarpsPerGroup == 0 && blocks_per_warp >= 1 &&
           blocks_per_warp <= 32 && coded_blocks <= blocks && scratch_per_slot % 16 == 0 &&
           is_aligned_for<Vector<uint32_t, 4>>(scratch);
  }
};

/// How much of a kernel the GPU runs at once.
struct Occupancy {
  unsigned multiprocessors = 0;
  /// For each multiprocessor.
  unsigned groups = 0;
};

/// The context must be current. Both throw Error.
Occupancy classic_occupancy(const Context& context);
Occupancy ht_occupancy(const Context& context);

/// All but the pointers, with scratch of at most `budget` bytes if that holds one group of full
/// warps.
BlockLaunch size_launch(const BlockCensus::Coder& coded, uint32_t empty_blocks, Occupancy occupancy,
                        uint64_t budget);

/// Also fills the blocks that have no passes with zeros.
void launch_classic_blocks(const BlockLaunch& work, cudaStream_t stream);
void launch_ht_blocks(const BlockLaunch& work, cudaStream_t stream);

}  // namespace cudaintra::cuda
