// What the encoder and the transcoder share. Each fills memory with its blocks' samples, and from
// there on a backend treats them alike.
#pragma once

#include "codec/base/host_pool.hpp"
#include "codec/engine/backend.hpp"
#include "codec/j2k/encode/assembly.hpp"

namespace cudaintra::j2k {

/// A frame's blocks, and the memory that they take: first samples, then slots.
struct BlockList {
  /// Gives it a slot.
  void add(BlockToCode block, unsigned magnitude_bits) {
    block.slot = slot_bytes / BlockToCode::kSlotUnit;
    if (block.width > 0) slot_bytes += SlotLayout::size(block, magnitude_bits);
    blocks.push_back(block);
  }

  /// Returns the first of them.
  uint32_t add_samples(uint64_t count);
  [[nodiscard]] size_t bytes() const { return sample_bytes + slot_bytes; }

  std::vector<BlockToCode> blocks;
  uint64_t sample_bytes = 0, slot_bytes = 0;
};

/// One frame's way from its samples to its assembly.
class FrameCoding {
 public:
  /// How the blocks are to be coded next, as in BlockPass.
  struct Trial {
    std::vector<float> scales;
    uint32_t every = 1, finer_blocks = 0;
  };

  virtual ~FrameCoding() = default;
  [[nodiscard]] virtual const BlockList& list() const = 0;
  /// Takes the lengths that the trial gave. Unless that makes the assembly, it makes a new trial.
  /// Throws Error.
  virtual void take(std::span<const BlockLengths> lengths) = 0;

  [[nodiscard]] const Trial& trial() const { return trial_; }
  [[nodiscard]] const std::optional<Assembly>& assembly() const { return assembly_; }

  /// The trial, for a processor that has the list's `blocks` and `memory`, and the `scales`.
  [[nodiscard]] BlockPass pass(const BlockToCode* blocks, uint8_t* memory, const float* scales,
                               BlockLengths* lengths) const;

 protected:
  Trial trial_;
  std::optional<Assembly> assembly_;
};

/// What the backends that write HTJ2K take: an EncodeJob or a TranscodeJob.
struct CodingJob : Job {
  /// For budgets: the picture or the classic frame, and about what its BlockList asks for.
  [[nodiscard]] virtual size_t input_bytes() const = 0;
  [[nodiscard]] virtual size_t working_bytes() const = 0;
  [[nodiscard]] Bytes bytes() const { return {result.data.get(), result_size}; }

  /// It may outlive the backend.
  HostPool::Block result;
  size_t result_size = 0;
};

std::unique_ptr<Backend> make_cpu_coder(const Limits& limits);

}  // namespace cudaintra::j2k
