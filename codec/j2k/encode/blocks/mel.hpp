// The one serial part of the cleanup pass. It comes last, once all of a block's symbols are known.
#pragma once

#include "codec/j2k/encode/blocks/block.hpp"
#include "codec/j2k/encode/blocks/stuffing.hpp"

namespace cudaintra::j2k::ht {

/// T.814 7.3.3, a run at a time. Returns the end of what it has written.
HOST_DEVICE uint8_t* write_mel(const uint32_t* symbols, uint32_t count, uint8_t* out) {
  // MEL_E of Table 2, a digit for each state from the last to the first.
  constexpr uint64_t kExponents = 0x5433222111000;
  constexpr uint32_t kLastState = 12;
  HighFirstWriter<uint8_t*> bits(out);
  uint32_t state = 0, run = 0;
  for (uint32_t at = 0; at < count;) {
    const auto exponent = static_cast<uint32_t>(kExponents >> 4 * state & 15);
    const uint32_t room = (1U << exponent) - run;
    const uint32_t seen = lesser(lesser(32 - at % 32, count - at), room);
    const uint32_t zeros = trailing_zeros(symbols[at / 32] >> at % 32 | uint64_t{1} << seen);
    const bool is_broken = zeros < seen;
    at += zeros + (is_broken ? 1 : 0);
    run += zeros;
    if (!is_broken && zeros < room) continue;
    bits.put(is_broken ? run : 1, is_broken ? exponent + 1 : 1);
    state = is_broken ? greater(state, 1U) - 1 : lesser(state + 1, kLastState);
    run = 0;
  }
  if (run > 0) bits.put(1, 1);
  return bits.finish();
}

/// Puts MEL after MagSgn, and the length of MEL and VLC at the segment's end.
HOST_DEVICE void finish_block(const BlockPass& pass, uint32_t index) {
  BlockLengths lengths = pass.lengths[index];
  if (lengths.vlc == 0) return;
  const SlotLayout layout(pass.blocks[index]);
  uint8_t* slot = pass.slot_of(pass.blocks[index]);
  uint8_t *mel = slot + layout.forward + lengths.forward, *vlc = slot + layout.vlc;
  const auto mel_bytes = static_cast<uint32_t>(
      write_mel(reinterpret_cast<const uint32_t*>(slot), lengths.mel_symbols, mel) - mel);
  const uint32_t suffix = mel_bytes + lengths.vlc;
  vlc[0] = static_cast<uint8_t>(suffix >> 4);
  vlc[1] = (vlc[1] & 0xF0) | (suffix & 15);
  lengths.forward += mel_bytes;
  pass.lengths[index] = lengths;
}

}  // namespace cudaintra::j2k::ht
