// A code-block on its way to HT segments: where its samples are, and where its bytes go.
#pragma once

#include "codec/base/portable.hpp"

namespace cudaintra::j2k {

/// Larger magnitudes would need the extension of the residual code.
inline constexpr unsigned kMostMagnitudeBits = 29;

struct BlockToCode {
  static constexpr unsigned kSlotUnit = 16;
  static constexpr unsigned kMostPairs = 512;

  /// Among the frame's 32-bit samples. Both are multiples of four.
  uint32_t first_sample = 0, stride = 0;
  /// In units of kSlotUnit bytes.
  uint32_t slot = 0;
  /// Zero if there is nothing to code.
  uint16_t width = 0, height = 0;
  /// Into a trial's scales.
  uint16_t subband = 0;
  /// The low bit-planes that the cleanup pass leaves out.
  uint8_t shift = 0;
  /// Whether a SigProp pass has the first of those, and whether that is vertically causal.
  bool has_sigprop : 1 = false, is_causal : 1 = false;

  /// Of quads: four samples wide and two high.
  [[nodiscard]] HOST_DEVICE uint32_t pairs_across() const { return ceil_div<uint32_t>(width, 4); }
  [[nodiscard]] HOST_DEVICE uint32_t pairs() const {
    return pairs_across() * ceil_div<uint32_t>(height, 2);
  }
  /// Of SigProp: four samples each way.
  [[nodiscard]] HOST_DEVICE uint32_t groups() const {
    return pairs_across() * ceil_div<uint32_t>(height, 4);
  }
};

/// In bytes. All are zero if the block is.
struct alignas(8) BlockLengths {
  /// MagSgn, and MEL once the block is finished.
  uint16_t forward = 0;
  uint16_t vlc = 0, sigprop = 0;
  uint16_t mel_symbols = 0;

  [[nodiscard]] HOST_DEVICE uint32_t cleanup() const { return forward + vlc; }
  [[nodiscard]] HOST_DEVICE uint32_t total() const { return cleanup() + sigprop; }
};

/// Where a block's streams start in its slot, each with room for its worst case. MEL's symbols come
/// first, a bit for each. VLC is in the order of writing, which is the reverse of the segment's.
struct SlotLayout {
  static constexpr uint32_t kMostSymbolsInPair = 3, kMostVlcBitsInPair = 30;

  HOST_DEVICE explicit SlotLayout(const BlockToCode& block)
      : vlc(room_for(kMostSymbolsInPair * block.pairs())),
        sigprop(vlc + room_for(kMostVlcBitsInPair * block.pairs() + 12)),
        forward(sigprop + (block.has_sigprop ? room_for(32 * block.groups() + 1) : 0)) {}

  /// A run of MEL symbols takes at most six bits.
  static uint32_t size(const BlockToCode& block, unsigned magnitude_bits) {
    const uint32_t bits = (8 * (magnitude_bits + 1) + 6 * kMostSymbolsInPair) * block.pairs();
    return round_up(SlotLayout(block).forward + room_for(bits), BlockToCode::kSlotUnit);
  }

  uint32_t vlc, sigprop, forward;

 private:
  /// Stuffed, and written in whole words.
  HOST_DEVICE static uint32_t room_for(uint32_t bits) { return (bits / 28 + 2) * 4; }
};

/// One coding of a frame's blocks, by the processor that holds its memory.
struct BlockPass {
  const BlockToCode* blocks = nullptr;
  uint32_t count = 0;
  /// Only one block in so many is coded.
  uint32_t every = 1;
  const uint32_t* samples = nullptr;
  /// Null if the samples are integers. Else they are floats, and these are the inverse steps.
  const float* scales = nullptr;
  /// The blocks before this one take the scales that follow those of all `subbands`.
  uint32_t finer_blocks = 0, subbands = 0;
  uint8_t* slots = nullptr;
  BlockLengths* lengths = nullptr;

  [[nodiscard]] HOST_DEVICE uint8_t* slot_of(const BlockToCode& block) const {
    return slots + size_t{block.slot} * BlockToCode::kSlotUnit;
  }

  /// Zero for integers.
  [[nodiscard]] HOST_DEVICE float scale_of(uint32_t index) const {
    if (scales == nullptr) return 0;
    return scales[blocks[index].subband + (index < finer_blocks ? subbands : 0)];
  }
};

// Both round towards zero.

HOST_DEVICE int32_t quantize(uint32_t sample, float scale) {
  float value = 0;
  memcpy(&value, &sample, sizeof value);
  return static_cast<int32_t>(value * scale);
}

HOST_DEVICE int32_t drop_planes(uint32_t sample, unsigned shift) {
  const auto value = static_cast<int32_t>(sample);
  return (value + (value >> 31 & ((1 << shift) - 1))) >> shift;
}

}  // namespace cudaintra::j2k
