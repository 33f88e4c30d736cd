#include "cuda/j2k/block_launch.hpp"

#include <algorithm>

#include "codec/j2k/blocks/classic/block_state.hpp"
#include "codec/j2k/blocks/ht/quads.hpp"

namespace cudaintra::cuda {
namespace {

constexpr uint32_t kLanes = 32;
/// For each multiprocessor. Below the first, warps take fewer blocks each: lanes that diverge less
/// finish sooner. The second leaves room for other runners' batches.
constexpr uint32_t kFewestWarps = 8;
constexpr uint32_t kMostWarps = 20;

}  // namespace

void BlockCensus::Coder::add(const Coder& other) {
  blocks += other.blocks;
  has_deep |= other.has_deep;
  scratch_bytes = std::max(scratch_bytes, other.scratch_bytes);
}

BlockCensus BlockCensus::of(const j2k::Plan& plan) {
  BlockCensus census;
  census.blocks = census.most_blocks = plan.blocks.size();
  for (const j2k::CodeBlock& block : plan.blocks) {
    if (block.is_ht) {
      census.ht.add({1, j2k::ht::QuadGrid::bytes_needed(block)});
    } else if (block.passes > 0) {
      census.classic.add({1, j2k::masks_needed(block) * sizeof(j2k::Mask)});
    }
  }
  census.ht.has_deep = std::ranges::any_of(plan.tile_components, &j2k::TileComponent::deep);
  return census;
}

void BlockCensus::add(const BlockCensus& other) {
  blocks += other.blocks;
  most_blocks = std::max(most_blocks, other.most_blocks);
  ht.add(other.ht);
  classic.add(other.classic);
}

BlockLaunch size_launch(const BlockCensus::Coder& coded, uint32_t empty_blocks, Occupancy occupancy,
                        uint64_t budget) {
  // A warp that is not resident would hold scratch, and start only when the work is done.
  const uint32_t resident = std::max(occupancy.groups, 1U) * BlockLaunch::kWarpsPerGroup;
  const uint32_t fewest = occupancy.multiprocessors * std::min(resident, kFewestWarps);
  const uint32_t most = occupancy.multiprocessors * std::min(resident, kMostWarps);
  BlockLaunch work;
  work.blocks = coded.blocks + empty_blocks;
  work.coded_blocks = coded.blocks;
  work.has_deep = coded.has_deep;
  work.scratch_per_slot = round_up(coded.scratch_bytes, 16);
  constexpr uint32_t kGroupSlots = kLanes * BlockLaunch::kWarpsPerGroup;
  const uint64_t group_bytes = std::max<size_t>(kGroupSlots * work.scratch_per_slot, 1);
  const uint64_t slots = std::max<uint64_t>(budget / group_bytes, 1) * kGroupSlots;
  const auto affordable = [&] { return slots / work.slots_per_warp(); };
  // Fuller warps leave fewer slots unused, and finish sooner than a second round would.
  work.blocks_per_warp = std::clamp(ceil_div(coded.blocks, fewest), 1U, kLanes);
  while (work.blocks_per_warp < kLanes && work.coded_shares() > affordable())
    ++work.blocks_per_warp;
  const uint32_t warps = std::min<uint64_t>({work.shares(), most, affordable()});
  work.warps = round_up(warps, BlockLaunch::kWarpsPerGroup);
  return work;
}

}  // namespace cudaintra::cuda
