#include "cuda/j2k/block_stage.hpp"

#include <algorithm>

#include "cuda/j2k/classic_blocks.hpp"
#include "cuda/runtime/tune.hpp"

namespace cudaintra::cuda {
namespace {

constexpr uint32_t kLanes = 32;
/// For each multiprocessor. Below the first, warps take fewer blocks each: lanes that diverge less
/// finish sooner. The second leaves room for other lanes' batches.
const uint32_t kFewestWarps = tune("FEWEST", 8);
const uint32_t kMostWarps = tune("MOST", 16);

size_t mask_bytes_per_warp(const ClassicLaunch& work) {
  return work.masks_per_lane * kLanes * sizeof(j2k::Mask);
}

ClassicLaunch size_launch(const BlockCensus& census, unsigned multiprocessors, uint64_t budget) {
  ClassicLaunch work;
  work.blocks = census.blocks;
  work.coded_blocks = census.coded_blocks;
  work.masks_per_lane = census.masks;
  const uint64_t affordable =
      std::max<uint64_t>(budget / std::max<size_t>(mask_bytes_per_warp(work), 1), 1);
  const uint32_t spread = std::min<uint64_t>(affordable, multiprocessors * kFewestWarps);
  work.blocks_per_warp = std::clamp(ceil_div(census.coded_blocks, spread), 1U, kLanes);
  const uint32_t warps =
      std::min<uint64_t>({work.shares(), multiprocessors * kMostWarps, affordable});
  work.warps = round_up(warps, ClassicLaunch::kWarpsPerGroup);
  return work;
}

}  // namespace

BlockCensus BlockCensus::of(const j2k::Plan& plan) {
  BlockCensus census;
  census.blocks = census.most_blocks = plan.blocks.size();
  for (const j2k::CodeBlock& block : plan.blocks) {
    if (block.passes == 0) continue;
    ++census.coded_blocks;
    census.masks = std::max(census.masks, j2k::masks_needed(block));
  }
  return census;
}

void BlockCensus::add(const BlockCensus& other) {
  blocks += other.blocks;
  coded_blocks += other.coded_blocks;
  most_blocks = std::max(most_blocks, other.most_blocks);
  masks = std::max(masks, other.masks);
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
  ClassicLaunch work = size_launch(census_, resources_.context->multiprocessors(), scratch_budget_);
  const size_t status_bytes = frames_.size() * sizeof(uint32_t);
  Layout layout;
  const auto buckets = layout.add<uint32_t>(BlockSort::kBuckets);
  const auto shares_taken = layout.add<uint32_t>(1);
  const auto damaged = layout.add<uint32_t>(frames_.size());
  const size_t zeroed_bytes = layout.size();
  const auto ranks = layout.add<uint32_t>(census_.blocks);
  const auto order = layout.add<BlockRef>(census_.blocks);
  const auto masks = layout.add<j2k::Mask>(work.warps * work.masks_per_lane * kLanes);
  uint8_t* scratch = resources_.device->reserve(scratch_, layout.size());
  uint8_t* statuses = resources_.pinned->reserve(damaged_, status_bytes);

  work.frames = frames_slot_.in(records);
  work.order = order.in(scratch);
  work.masks = masks.in(scratch);
  work.shares_taken = shares_taken.in(scratch);
  work.damaged = damaged.in(scratch);
  check(cudaMemsetAsync(scratch, 0, zeroed_bytes, stream), "clearing counters");
  launch_block_sort({work.frames, static_cast<unsigned>(frames_.size()), census_.most_blocks,
                     buckets.in(scratch), ranks.in(scratch), order.in(scratch)},
                    stream);
  launch_classic_blocks(work, stream);
  check(cudaMemcpyAsync(statuses, work.damaged, status_bytes, cudaMemcpyDeviceToHost, stream),
        "downloading statuses");
}

bool BlockStage::is_intact(size_t frame) const {
  return load<uint32_t>(damaged_.get() + frame * sizeof(uint32_t)) == 0;
}

}  // namespace cudaintra::cuda
