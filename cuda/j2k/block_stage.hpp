#pragma once

#include <vector>

#include "cuda/j2k/block_launch.hpp"
#include "cuda/runtime/upload.hpp"

namespace cudaintra::cuda {

/// Decodes the code-blocks of a batch into their frames' subbands. Reused from batch to batch.
class BlockStage {
 public:
  /// Larger batches are decoded by fewer warps, rather than pass this runner's share of the budget
  /// for scratch. That shrinks if the device lacks so much. A full batch has `batch_frames`.
  BlockStage(const Resources& resources, unsigned runners, size_t batch_frames);

  /// What the scratch leaves.
  static Footprint budget_for_frames(const Resources& resources, unsigned runners);

  void clear();
  void add(const j2k::FrameView& frame, const BlockCensus& census);
  void add_records(Upload& records);
  /// On the stream pair's entropy stream.
  void enqueue(uint8_t* records, StreamPairs::Lease& pair);
  /// On its pixel stream, and last: the copy may queue behind other batches' pictures, and no
  /// kernel should wait for those.
  void download_statuses(uint8_t* records, StreamPairs::Lease& pair);

  /// Once that stream is done, and while the stream pair is leased.
  [[nodiscard]] bool is_intact(size_t frame) const;

 private:
  struct Scratch;

  [[nodiscard]] Scratch lay_out_scratch(const BlockCensus& census, uint64_t most_bytes) const;
  [[nodiscard]] size_t scratch_of_full_batch() const;
  void provide_for_full_batches();
  Scratch reserve_scratch(StreamPairs::Lease& pair);

  const Resources& resources_;
  Occupancy ht_occupancy_, classic_occupancy_;
  uint64_t scratch_budget_;
  size_t batch_frames_;
  /// Until the device has lacked the memory for that.
  bool provides_ahead_ = true;
  std::vector<BatchFrame> frames_;
  Slot<BatchFrame> frames_slot_;
  BlockCensus census_;
  std::vector<uint32_t> no_damage_;
  Slot<uint32_t> damaged_slot_;
  uint8_t* damaged_ = nullptr;
};

}  // namespace cudaintra::cuda
