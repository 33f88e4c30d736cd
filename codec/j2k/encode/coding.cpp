#include "codec/j2k/encode/coding.hpp"

#include "codec/j2k/syntax/limits.hpp"

namespace cudaintra::j2k {

uint32_t BlockList::add_samples(uint64_t count) {
  constexpr uint64_t kCacheLine = 128;
  const uint64_t first = sample_bytes / sizeof(uint32_t);
  check_limit(first + count, UINT32_MAX, "samples");
  sample_bytes += round_up(count * sizeof(uint32_t), kCacheLine);
  return first;
}

BlockPass FrameCoding::pass(const BlockToCode* blocks, uint8_t* memory, const float* scales,
                            BlockLengths* lengths) const {
  return {.blocks = blocks,
          .count = static_cast<uint32_t>(list().blocks.size()),
          .every = trial_.every,
          .samples = reinterpret_cast<const uint32_t*>(memory),
          .scales = trial_.scales.empty() ? nullptr : scales,
          .finer_blocks = trial_.finer_blocks,
          .subbands = static_cast<uint32_t>(trial_.scales.size() / 2),
          .slots = memory + list().sample_bytes,
          .lengths = lengths};
}

}  // namespace cudaintra::j2k
