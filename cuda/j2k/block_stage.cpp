#include "cuda/j2k/block_stage.hpp"

#include <algorithm>

#include "codec/j2k/classic/block_state.hpp"
#include "codec/j2k/ht/quads.hpp"
#include "cuda/j2k/block_launch.hpp"

namespace cudaintra::cuda {
namespace {

constexpr uint32_t kLanes = 32;
/// For each multiprocessor. Below the first, warps take fewer blocks each: lanes that diverge less
/// finish sooner. The second leaves room for other lanes' batches.
constexpr uint32_t kFewestWarps = 8;
constexpr uint32_t kMostWarps = 20;

BlockLaunch size_launch(const BlockCensus::Coder& coded, uint32_t empty_blocks,
                        unsigned multiprocessors, uint64_t budget) {
  BlockLaunch work;
  work.blocks = coded.blocks + empty_blocks;
  work.coded_blocks = coded.blocks;
  work.scratch_per_lane = round_up(coded.scratch_bytes, 8);
  const uint64_t group_bytes =
      std::max<size_t>(work.scratch_per_warp(), 1) * BlockLaunch::kWarpsPerGroup;
  const uint64_t affordable =
      std::max<uint64_t>(budget / group_bytes, 1) * BlockLaunch::kWarpsPerGroup;
  const uint32_t spread = std::min<uint64_t>(affordable, multiprocessors * kFewestWarps);
  work.blocks_per_warp = std::clamp(ceil_div(coded.blocks, spread), 1U, kLanes);
  const uint32_t warps =
      std::min<uint64_t>({work.shares(), multiprocessors * kMostWarps, affordable});
  work.warps = round_up(warps, BlockLaunch::kWarpsPerGroup);
  return work;
}

}  // namespace

void BlockCensus::Coder::add(const Coder& other) {
  blocks += other.blocks;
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
  return census;
}

void BlockCensus::add(const BlockCensus& other) {
  blocks += other.blocks;
  most_blocks = std::max(most_blocks, other.most_blocks);
  ht.add(other.ht);
  classic.add(other.classic);
}

BlockStage::BlockStage(const Resources& resources, uint64_t scratch_budget)
    : resources_(resources), scratch_budget_(scratch_budget) {}

void BlockStage::clear() {
  frames_.clear();
  census_ = {};
}

void BlockStage::add(const j2k::FrameView& frame, const BlockCensus& census) {
  frames_.push_back({frame, census_.blocks, census.blocks});
  census_.add(census);
}

void BlockStage::add_records(Upload& records) {
  frames_slot_ = records.add(frames_);
}

void BlockStage::enqueue(uint8_t* records, cudaStream_t stream) {
  Layout layout;
  const auto buckets = layout.add<uint32_t>(BlockSort::kBuckets);
  const auto shares_taken = layout.add<uint32_t>(2);
  const auto damaged = layout.add<uint32_t>(frames_.size());
  const size_t zeroed_bytes = layout.size();
  const auto ranks = layout.add<uint32_t>(census_.blocks);
  const auto order = layout.add<BlockRef>(census_.blocks);

  // The pool rounds a size up by as much as an eighth.
  const uint64_t usable = scratch_budget_ / 8 * 7;
  const uint64_t budget = usable - std::min<uint64_t>(usable, layout.size());
  const unsigned multiprocessors = resources_.context->multiprocessors();
  const uint32_t empty_blocks = census_.blocks - census_.ht.blocks - census_.classic.blocks;
  const BlockLaunch ht = size_launch(census_.ht, 0, multiprocessors, budget);
  const BlockLaunch classic = size_launch(census_.classic, empty_blocks, multiprocessors, budget);
  const auto warp_scratch = layout.add<uint8_t>(
      std::max(ht.warps * ht.scratch_per_warp(), classic.warps * classic.scratch_per_warp()));
  uint8_t* scratch = resources_.device->reserve(scratch_, layout.size());
  const auto placed = [&](BlockLaunch work, uint32_t first_block, size_t counter) {
    work.frames = frames_slot_.in(records);
    work.order = order.in(scratch) + first_block;
    work.scratch = warp_scratch.in(scratch);
    work.shares_taken = shares_taken.in(scratch) + counter;
    work.damaged = damaged.in(scratch);
    return work;
  };

  check(cudaMemsetAsync(scratch, 0, zeroed_bytes, stream), "clearing counters");
  launch_block_sort(
      {frames_slot_.in(records), static_cast<unsigned>(frames_.size()), census_.most_blocks,
       buckets.in(scratch), ranks.in(scratch), order.in(scratch)},
      stream);
  if (ht.blocks > 0) launch_ht_blocks(placed(ht, 0, 0), stream);
  if (classic.blocks > 0) launch_classic_blocks(placed(classic, ht.blocks, 1), stream);
  const size_t status_bytes = frames_.size() * sizeof(uint32_t);
  uint8_t* statuses = resources_.pinned->reserve(damaged_, status_bytes);
  check(
      cudaMemcpyAsync(statuses, damaged.in(scratch), status_bytes, cudaMemcpyDeviceToHost, stream),
      "downloading statuses");
}

bool BlockStage::is_intact(size_t frame) const {
  return load<uint32_t>(damaged_.get() + frame * sizeof(uint32_t)) == 0;
}

}  // namespace cudaintra::cuda
