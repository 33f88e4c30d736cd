// Tier 2, forwards: one layer of HT blocks (T.800 B.9 and B.10, T.814 B.3).
#pragma once

#include "codec/j2k/encode/bit_writers.hpp"
#include "codec/j2k/packets/tile.hpp"

namespace cudaintra::j2k {

struct CodedBlock {
  /// The cleanup segment, and then any SigProp pass. Empty if the block is all zero.
  Data bytes;
  uint32_t cleanup_bytes = 0;
  /// The last bit-plane that the cleanup pass codes.
  uint8_t cleanup_plane = 0;
};

/// Appends a precinct's only packet. Its grids index `blocks`.
void write_packet(const Precinct& precinct, std::span<const CodedBlock> blocks, Data& body);

}  // namespace cudaintra::j2k
