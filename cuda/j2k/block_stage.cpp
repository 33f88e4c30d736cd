#include "cuda/j2k/block_stage.hpp"

#include <algorithm>
#include <bit>

namespace cudaintra::cuda {
namespace {

/// A player's batches are no larger, and give scratch only to their own stream pair.
constexpr size_t kPlayerBatch = 2;
/// The runners' scratch gets at most one part in this many of the device budget.
constexpr unsigned kScratchShare = 8;
/// These do not shrink with the budget: the tables and records, and with them the smallest
/// launches' scratch.
constexpr uint64_t kRecordBytes = 2 << 20, kLeastOverheadBytes = 16 << 20;

/// The pool rounds a size up by as much as an eighth.
uint64_t usable_part(uint64_t most_bytes) {
  return most_bytes / 8 * 7;
}

uint64_t scratch_budget(const Resources& resources, unsigned runners) {
  return resources.budget.device_bytes / kScratchShare / runners;
}

}  // namespace

BlockStage::BlockStage(const Resources& resources, unsigned runners, size_t batch_frames)
    : resources_(resources),
      scratch_budget_(scratch_budget(resources, runners)),
      batch_frames_(batch_frames) {
  const ContextGuard guard(*resources.context);
  ht_occupancy_ = ht_occupancy(*resources.context);
  classic_occupancy_ = classic_occupancy(*resources.context);
}

Footprint BlockStage::budget_for_frames(const Resources& resources, unsigned runners) {
  const auto [device_bytes, host_bytes] = resources.budget;
  const uint64_t scratch =
      runners * Pool::allocation_size(usable_part(scratch_budget(resources, runners)));
  const uint64_t kept_back =
      std::min(device_bytes / 3, std::max(scratch + kRecordBytes, kLeastOverheadBytes));
  return {device_bytes - kept_back, host_bytes};
}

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
  no_damage_.assign(frames_.size(), 0);
  damaged_slot_ = records.add(no_damage_);
}

/// A batch's launches, and where their working memory is.
struct BlockStage::Scratch {
  Slot<uint32_t> buckets, shares_taken;
  /// So much at the start, which holds the arrays above.
  size_t zeroed_bytes = 0;
  Slot<uint32_t> ranks;
  Slot<BlockRef> order;
  Slot<uint8_t> warps;
  BlockLaunch ht, classic;
  size_t bytes = 0;
  uint8_t* base = nullptr;
};

BlockStage::Scratch BlockStage::lay_out_scratch(const BlockCensus& census,
                                                uint64_t most_bytes) const {
  Scratch scratch;
  Layout layout;
  scratch.buckets = layout.add<uint32_t>(BlockSort::kBuckets);
  scratch.shares_taken = layout.add<uint32_t>(2);
  scratch.zeroed_bytes = layout.size();
  scratch.ranks = layout.add<uint32_t>(census.blocks);
  scratch.order = layout.add<BlockRef>(census.blocks);

  const uint64_t usable = usable_part(most_bytes);
  const uint64_t budget = usable - std::min<uint64_t>(usable, layout.size());
  const uint32_t empty_blocks = census.blocks - census.ht.blocks - census.classic.blocks;
  const auto& ht = scratch.ht = size_launch(census.ht, 0, ht_occupancy_, budget);
  const auto& classic = scratch.classic =
      size_launch(census.classic, empty_blocks, classic_occupancy_, budget);
  scratch.warps = layout.add<uint8_t>(std::max(ht.scratch_bytes(), classic.scratch_bytes()));
  scratch.bytes = layout.size();
  return scratch;
}

/// Enough for a full batch of frames like these, if all their blocks were like the largest.
size_t BlockStage::scratch_of_full_batch() const {
  const size_t frames = std::max(batch_frames_, std::bit_ceil(frames_.size()));
  BlockCensus full;
  full.blocks = std::min<uint64_t>(frames * census_.most_blocks, j2k::kMaxBlocks);
  full.classic = {full.blocks, std::max(census_.ht.scratch_bytes, census_.classic.scratch_bytes)};
  return std::min<uint64_t>(lay_out_scratch(full, scratch_budget_).bytes, scratch_budget_);
}

/// Scratch that followed the batches' sizes would grow at each rare peak, however late, and what it
/// had outgrown would lie idle in the pool.
void BlockStage::provide_for_full_batches() {
  try {
    resources_.pairs->provide_scratch(*resources_.device, scratch_of_full_batch());
  } catch (const OutOfMemory&) {
    resources_.pairs->drop_scratch();
    provides_ahead_ = false;
  }
}

BlockStage::Scratch BlockStage::reserve_scratch(StreamPairs::Lease& pair) {
  if (provides_ahead_ && frames_.size() > kPlayerBatch) provide_for_full_batches();
  for (;;) {
    Scratch scratch = lay_out_scratch(census_, scratch_budget_);
    // Once outgrown, so much would lie idle and take a fair part of the budget again.
    const bool takes_all = provides_ahead_ && scratch.bytes > scratch_budget_ / 4;
    try {
      const size_t bytes = std::max(scratch.bytes, takes_all ? scratch_of_full_batch() : 0);
      scratch.base = pair.reserve_scratch(*resources_.device, bytes);
      return scratch;
    } catch (const OutOfMemory&) {
      provides_ahead_ &= !takes_all;
      if (takes_all) continue;
      if (scratch.bytes <= lay_out_scratch(census_, 0).bytes) throw;
      scratch_budget_ = std::min<uint64_t>(scratch_budget_, scratch.bytes) / 2;
    }
  }
}

void BlockStage::enqueue(uint8_t* records, StreamPairs::Lease& pair) {
  const Scratch scratch = reserve_scratch(pair);
  uint8_t* base = scratch.base;
  const auto placed = [&](BlockLaunch work, uint32_t first_block, size_t counter) {
    work.frames = frames_slot_.in(records);
    work.order = scratch.order.in(base) + first_block;
    work.scratch = scratch.warps.in(base);
    work.shares_taken = scratch.shares_taken.in(base) + counter;
    work.damaged = damaged_slot_.in(records);
    return work;
  };

  cudaStream_t stream = pair.entropy_stream();
  check(cudaMemsetAsync(base, 0, scratch.zeroed_bytes, stream), "clearing counters");
  launch_block_sort(
      {frames_slot_.in(records), static_cast<unsigned>(frames_.size()), census_.most_blocks,
       scratch.buckets.in(base), scratch.ranks.in(base), scratch.order.in(base)},
      stream);
  if (scratch.ht.blocks > 0) launch_ht_blocks(placed(scratch.ht, 0, 0), stream);
  if (scratch.classic.blocks > 0) {
    launch_classic_blocks(placed(scratch.classic, scratch.ht.blocks, 1), stream);
  }
}

void BlockStage::download_statuses(uint8_t* records, StreamPairs::Lease& pair) {
  const size_t bytes = frames_.size() * sizeof(uint32_t);
  damaged_ = pair.borrow(*resources_.pinned, bytes);
  copy_to_host(damaged_, damaged_slot_.in(records), bytes, pair.pixel_stream());
}

bool BlockStage::is_intact(size_t frame) const {
  return load<uint32_t>(damaged_ + frame * sizeof(uint32_t)) == 0;
}

}  // namespace cudaintra::cuda
