#pragma once

#include <map>
#include <vector>

#include "cuda/j2k/wavelet.hpp"
#include "cuda/runtime/upload.hpp"

namespace cudaintra::cuda {

/// Takes the subbands of a batch to their targets, with one launch for each kind of level.
/// Reused from batch to batch.
class WaveletStage {
 public:
  explicit WaveletStage(unsigned multiprocessors) : multiprocessors_(multiprocessors) {}

  void clear();
  /// `targets` is indexed by component.
  void add(const j2k::PlanOutline& plan, uint8_t* coefficients,
           std::span<const SampleTarget> targets);
  /// Instead of `add`, if the frame's last level can do the packing too. False if it cannot.
  bool add_packed(const j2k::PlanOutline& plan, uint8_t* coefficients,
                  std::span<const SampleTarget> targets, const Packing& packing);
  void add_records(Upload& records);

  void enqueue_inner_levels(uint8_t* records, cudaStream_t stream) const;
  /// The only launches that write the targets.
  void enqueue_output(uint8_t* records, cudaStream_t stream) const;

 private:
  struct Group {
    std::vector<WaveletJob> jobs;
    uint32_t patches = 0;
    int patch_height = 0;
    Slot<WaveletJob> slot;

    void cut_into_patches(const WaveletKind& kind, uint32_t fewest);
  };

  void add_inner_levels(const j2k::PlanOutline& plan, uint8_t* coefficients);
  void add_output(const j2k::PlanOutline& plan, std::span<const j2k::TileComponent> joined,
                  uint8_t* coefficients, std::span<const SampleTarget> targets,
                  const std::optional<SpanFormat>& packs = {});
  void enqueue(bool inner, uint8_t* records, cudaStream_t stream) const;

  unsigned multiprocessors_;
  std::map<WaveletKind, Group> groups_;
};

}  // namespace cudaintra::cuda
