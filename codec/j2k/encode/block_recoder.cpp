#include "codec/j2k/encode/block_recoder.hpp"

#include <algorithm>

#include "codec/base/error.hpp"
#include "codec/j2k/blocks/classic/block_decoder.hpp"
#include "codec/j2k/encode/ht_encoder.hpp"

namespace cudaintra::j2k {
namespace {

/// Each sample's decoded bits, and below them the one that marks its midpoint.
std::vector<int32_t> decode_bits(const Plan& plan, const CodeBlock& block) {
  static constexpr BlockTables kTables = make_block_tables();
  std::vector<Mask> masks(masks_needed(block));
  uint32_t contexts[context::kCount];
  const BlockState<1> state(masks.data(), block);
  const SegmentReader reader(plan.codestream.data(), plan.chunks.data(), block.first_chunk);
  if (!PassDecoder<1>(block, plan.subbands[block.subband], reader, kTables, contexts, state)
           .decode(block.passes, block.planes))
    fail(Fault::damaged, "a code-block's data is damaged");

  // A reversible subband drops the lowest bit, so one more plane keeps the midpoint's.
  CodeBlock alone = block;
  alone.position = 0;
  alone.planes = planes_of_passes(block.passes) + 1;
  const auto stride = round_up<uint32_t>(block.width, PlaneView::kAlignment);
  std::vector<int32_t> values(size_t{stride} * block.height);
  write_block(alone, {.plane = {0, stride}, .reversible = true}, state,
              reinterpret_cast<uint8_t*>(values.data()));
  for (size_t y = 1; y < block.height && stride > block.width; ++y)
    std::copy_n(&values[y * stride], block.width, &values[y * block.width]);
  values.resize(size_t{block.width} * block.height);
  return values;
}

bool has_any(const std::vector<int32_t>& values) {
  return std::ranges::any_of(values, [](int32_t value) { return value != 0; });
}

}  // namespace

// After a cleanup or a refinement pass, all samples that are not zero are known to one bit-plane,
// so one HT cleanup pass holds them. After a significance pass, only its new samples are known to
// the last one. HT's SigProp visits the same samples in the same order, and so carries those.
CodedBlock recode_block(const Plan& plan, const CodeBlock& block) {
  if (block.passes == 0) return {};
  const unsigned planes = planes_of_passes(block.passes);
  if (planes > ht::kMostMagnitudeBits)
    fail(Fault::unsupported, "a code-block has ", planes, " coded bit-planes, and at most ",
         ht::kMostMagnitudeBits, " can be recoded");
  const bool ends_with_sigprop = kind_of_pass(block.passes - 1) == Pass::significance;
  std::vector<int32_t> values = decode_bits(plan, block), added(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const int32_t whole = values[i] / 2;
    values[i] = ends_with_sigprop ? whole / 2 : whole;
    added[i] = values[i] == 0 ? whole : 0;
  }
  if (!has_any(values)) return {};

  CodedBlock coded;
  const ht::BlockSamples samples{values, block.width, block.height};
  ht::encode_cleanup(samples, coded.bytes);
  coded.cleanup_bytes = coded.bytes.size();
  coded.cleanup_plane = block.planes - planes + (ends_with_sigprop ? 1 : 0);
  const bool is_causal = (plan.subbands[block.subband].style & block_style::kVerticallyCausal) != 0;
  if (has_any(added))
    ht::encode_sigprop(samples, {added, block.width, block.height}, is_causal, coded.bytes);
  return coded;
}

}  // namespace cudaintra::j2k
