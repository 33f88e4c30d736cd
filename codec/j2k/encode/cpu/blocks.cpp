#include "codec/j2k/encode/cpu/blocks.hpp"

#include <algorithm>
#include <array>

#include "codec/base/wide_vectors.hpp"
#include "codec/j2k/encode/blocks/mel.hpp"
#include "codec/j2k/encode/blocks/pairs.hpp"
#include "codec/j2k/encode/blocks/sigprop.hpp"

namespace cudaintra::j2k {
namespace {

constexpr ht::Codewords kCodewords = ht::make_codewords();
constexpr size_t kMostWidth = 1024;
/// Room to write a word past the end, and to read one.
constexpr size_t kSlack = 24;

/// Packs bits from the bottom of each byte, with no stuffing and no branch.
class BitPacker {
 public:
  explicit BitPacker(uint8_t* memory) : first_(memory), next_(memory) {}

  /// At most 56 bits.
  void put(uint64_t value, unsigned count) {
    pending_ |= value << count_;
    count_ += count;
    store(next_, pending_);
    next_ += count_ / 8;
    pending_ >>= count_ / 8 * 8;
    count_ %= 8;
  }

  void put(Bits bits) { put(bits.value, bits.count); }
  [[nodiscard]] size_t bits() const { return 8 * (next_ - first_) + count_; }

  /// Ends the stream. Returns its length.
  template <typename Rule>
  uint16_t stuff_into(uint8_t* out) {
    const size_t end = bits();
    put(Rule::kEndsInOnes ? UINT32_MAX : 0, 32);
    size_t length = 0;
    uint32_t last = 0;
    for (size_t at = 0; at < end;) {
      const auto word = static_cast<uint32_t>(load<uint64_t>(first_ + at / 8) >> at % 8);
      const uint32_t gaps = Rule::gaps(word << 8 | last, word);
      const size_t taken = gaps != 0 ? trailing_zeros(gaps) : 32;
      store(out + length, word & ~gaps);
      length += ceil_div(std::min(taken, end - at), 8);
      last = out[length - 1];
      at += taken;
    }
    return length - (Rule::kEndsInOnes && last == 0xFF ? 1 : 0);
  }

 private:
  uint8_t *first_, *next_;
  uint64_t pending_ = 0;
  unsigned count_ = 0;
};

struct Memory {
  std::array<uint8_t, BlockToCode::kMostPairs * 32 + kSlack> magsgn;
  std::array<uint8_t, BlockToCode::kMostPairs * 4 + kSlack> vlc, symbols;
  /// A row of pairs, column by column.
  std::array<int32_t[ht::Pair::kSamples], kMostWidth / 4> samples;
  /// Of this row and the last, between two zeros.
  std::array<std::array<ht::Edge, kMostWidth / 4 + 2>, 2> edges;
};

class CleanupEncoder {
 public:
  CleanupEncoder(const BlockPass& pass, uint32_t index, Memory& memory)
      : block_(pass.blocks[index]),
        samples_(pass.samples + block_.first_sample),
        scale_(pass.scale_of(index)),
        memory_(memory),
        magsgn_(memory.magsgn.data()),
        vlc_(memory.vlc.data()),
        symbols_(memory.symbols.data()) {}

  BlockLengths encode(uint8_t* slot) {
    for (auto& edges : memory_.edges)
      std::fill_n(edges.data(), block_.pairs_across() + 2, ht::Edge{});
    vlc_.put(ht::kVlcStart, ht::kVlcStartBits);
    for (int y = 0; y < block_.height; y += 2) {
      read_rows(y);
      put_row(y);
    }
    if (vlc_.bits() == ht::kVlcStartBits) return {};
    const SlotLayout layout(block_);
    std::copy_n(memory_.symbols.data(), round_up(symbols_.bits(), 32) / 8, slot);
    return {.forward = magsgn_.stuff_into<MagSgnRule>(slot + layout.forward),
            .vlc = vlc_.stuff_into<VlcRule>(slot + layout.vlc),
            .mel_symbols = static_cast<uint16_t>(symbols_.bits())};
  }

 private:
  void read_rows(int y) {
    static constexpr std::array<uint32_t, kMostWidth> kZeros{};
    const uint32_t* upper = samples_ + size_t{block_.stride} * y;
    const uint32_t* lower = y + 1 < block_.height ? upper + block_.stride : kZeros.data();
    auto* __restrict out = reinterpret_cast<int32_t*>(memory_.samples.data());
    const size_t width = block_.width;
    const auto interleave = [&](const auto& index_of, auto parameter) {
      for (size_t x = 0; x < width; ++x) {
        out[2 * x] = index_of(upper[x], parameter);
        out[2 * x + 1] = index_of(lower[x], parameter);
      }
    };
    if (scale_ != 0) {
      interleave([](uint32_t sample, float scale) { return quantize(sample, scale); }, scale_);
    } else {
      interleave([](uint32_t sample, int shift) { return drop_planes(sample, shift); },
                 block_.shift);
    }
    std::fill(out + 2 * width, out + 2 * round_up(width, 4), 0);
  }

  void put_row(int y) {
    const ht::Edge* above = memory_.edges[y / 2 % 2].data();
    ht::Edge* edges = memory_.edges[1 - y / 2 % 2].data();
    for (uint32_t x = 0; x < block_.pairs_across(); ++x) {
      const ht::Surroundings around{edges[x],     above[x], above[x + 1],
                                    above[x + 2], y == 0,   4 * x + 2 < block_.width};
      int32_t any = 0;
      for (const int32_t sample : memory_.samples[x]) any |= sample;
      if (any == 0 && around.are_empty()) {
        edges[x + 1] = {};
        symbols_.put(0, around.has_second_quad ? 2 : 1);
        continue;
      }
      const ht::Pair pair(memory_.samples[x]);
      edges[x + 1] = pair.edge();
      const ht::PairCode code(pair, around, kCodewords);
      symbols_.put(code.mel);
      vlc_.put(code.vlc);
      for (const Bits bits : code.magsgn) magsgn_.put(bits);
    }
  }

  const BlockToCode block_;
  const uint32_t* samples_;
  float scale_;
  Memory& memory_;
  BitPacker magsgn_, vlc_, symbols_;
};

uint16_t encode_sigprop(const BlockToCode& block, const uint32_t* samples, Memory& memory,
                        uint8_t* out) {
  BitPacker bits(memory.magsgn.data());
  bool adds_any = false;
  for (uint32_t index = 0; index < block.groups(); ++index) {
    const ht::SigPropGroup group(block, samples, index);
    adds_any |= group.adds_any();
    bits.put(group.code());
  }
  // So that its last byte is not 0xFF.
  bits.put(0, 1);
  return adds_any ? bits.stuff_into<SigPropRule>(out) : 0;
}

}  // namespace

void encode_block(const BlockPass& pass, uint32_t index) {
  with_wide_vectors([&] {
    const BlockToCode& block = pass.blocks[index];
    uint8_t* slot = pass.slot_of(block);
    Memory memory;
    BlockLengths& lengths = pass.lengths[index] = CleanupEncoder(pass, index, memory).encode(slot);
    if (block.has_sigprop)
      lengths.sigprop =
          encode_sigprop(block, pass.samples, memory, slot + SlotLayout(block).sigprop);
    ht::finish_block(pass, index);
  });
}

void copy_block(const BlockPass& pass, uint32_t index, uint8_t* target) {
  const BlockLengths lengths = pass.lengths[index];
  if (lengths.vlc == 0) return;
  const SlotLayout layout(pass.blocks[index]);
  const uint8_t* slot = pass.slot_of(pass.blocks[index]);
  target = std::copy_n(slot + layout.forward, lengths.forward, target);
  target = std::reverse_copy(slot + layout.vlc, slot + layout.vlc + lengths.vlc, target);
  std::copy_n(slot + layout.sigprop, lengths.sigprop, target);
}

}  // namespace cudaintra::j2k
