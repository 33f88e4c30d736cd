// Tier 2, forwards: one layer of HT blocks (T.800 B.9 and B.10, T.814 B.3).
#pragma once

#include "codec/j2k/encode/blocks/block.hpp"
#include "codec/j2k/encode/data.hpp"
#include "codec/j2k/packets/tile.hpp"

namespace cudaintra::j2k {

/// A precinct's only one.
using Packet = std::array<BlockGrid, 3>;

/// What packet headers tell of a frame's blocks.
struct CodedBlocks {
  std::span<const BlockLengths> lengths;
  /// The bit-planes above the last one of each block's cleanup pass.
  std::span<const uint8_t> missing_planes;
};

/// In the order of a packet's body.
template <typename Visit>
void for_each_block(const Packet& packet, const Visit& visit) {
  for (const BlockGrid& grid : packet) {
    for (uint32_t i = 0; i < grid.across * grid.down; ++i) visit(grid.first_block + i);
  }
}

/// Returns the length of the body that follows it.
size_t write_packet_header(const Packet& packet, const CodedBlocks& blocks, Data& out);

/// A tile's packets as one layer without progression changes, in order.
std::vector<const Precinct*> order_packets(CodingParameters coding, Tile& tile);

}  // namespace cudaintra::j2k
