#pragma once

#include <optional>
#include <vector>

#include "codec/engine/decode_job.hpp"
#include "codec/engine/task_group.hpp"
#include "codec/pixels/output_route.hpp"
#include "cuda/runtime/upload.hpp"

namespace cudaintra::cuda {

/// The last steps of a frame, whatever the codec: packing where the components are not the planes,
/// and the staged copy where the destination is host memory.
class FrameOutput {
 public:
  static Footprint footprint(const DecodeJob& job);

  FrameOutput(const DecodeJob& job, const Resources& resources);

  /// Where the codec writes each component.
  [[nodiscard]] std::span<const SampleTarget> targets() const { return targets_; }

  /// Null if the codec's samples are the pixels.
  [[nodiscard]] const Packing* packing() const { return packing_ ? &*packing_ : nullptr; }

  /// Queues what follows the codec's kernels, which may have done the packing themselves.
  void enqueue(cudaStream_t stream, bool is_packed = false) const;

  /// Once the stream is done, takes staged pixels to the destination.
  void deliver(TaskGroup& workers) const;

 private:
  [[nodiscard]] size_t lookups_offset() const { return round_up(staged_bytes_, 256); }
  [[nodiscard]] size_t scratch_offset() const { return lookups_offset() + lookups_.size(); }
  [[nodiscard]] uint8_t* scratch() const { return device_.get() + scratch_offset(); }

  const DecodeJob& job_;
  const ColorTables* tables_;
  OutputRoute route_;
  /// The frame's own tables, which few frames have.
  Upload lookups_;
  Pool::Block pinned_lookups_;
  Slot<int32_t> palettes_;
  Slot<IccTransform> icc_;
  /// The staged planes, if any, then the lookups, then the route's scratch.
  Pool::Block device_;
  /// On the way to host memory that is not pinned itself.
  Pool::Block pinned_;
  size_t staged_bytes_ = 0;
  std::vector<Plane> planes_;
  std::vector<SampleTarget> targets_;
  std::optional<Packing> packing_;
};

}  // namespace cudaintra::cuda
