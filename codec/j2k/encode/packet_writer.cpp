#include "codec/j2k/encode/packet_writer.hpp"

#include <algorithm>
#include <bit>
#include <iterator>

#include "codec/j2k/encode/blocks/stuffing.hpp"
#include "codec/j2k/packets/progression.hpp"

namespace cudaintra::j2k {
namespace {

using HeaderWriter = HighFirstWriter<std::back_insert_iterator<Data>>;

/// Both trees of B.10.2 at once: with one layer, a node is included if any of its blocks has a
/// count of missing bit-planes.
class TagTreeWriter {
 public:
  void plant(const BlockGrid& grid, const CodedBlocks& blocks) {
    nodes_.assign(grid.nodes, {});
    levels_.assign(1, {nodes_.data(), grid.across});
    for (uint32_t i = 0, block = grid.first_block; i < grid.across * grid.down; ++i, ++block)
      nodes_[i].least = blocks.lengths[block].vlc > 0 ? blocks.missing_planes[block] : kNever;
    for (uint32_t across = grid.across, down = grid.down; across * down > 1;
         across = ceil_div(across, 2), down = ceil_div(down, 2)) {
      const Level below = levels_.back();
      const Level above = levels_.emplace_back(below.nodes + across * down, ceil_div(across, 2));
      for (uint32_t y = 0; y < down; ++y) {
        for (uint32_t x = 0; x < across; ++x)
          above.at(x / 2, y / 2).least =
              std::min(above.at(x / 2, y / 2).least, below.at(x, y).least);
      }
    }
  }

  /// Blocks come in raster order, so a node's first is at its top left.
  bool write_inclusion(HeaderWriter& bits, uint32_t x, uint32_t y) const {
    const size_t untold = std::min<size_t>(std::countr_zero(x | y) + 1, levels_.size());
    if (untold < levels_.size() && node(untold, x, y).least == kNever) return false;
    for (size_t level = untold; level-- > 0;) {
      const bool is_included = node(level, x, y).least != kNever;
      bits.put(is_included ? 1 : 0, 1);
      if (!is_included) return false;
    }
    return true;
  }

  void write_missing_planes(HeaderWriter& bits, uint32_t x, uint32_t y) const {
    size_t level = 0;
    while (level < levels_.size() && !node(level, x, y).is_told) ++level;
    unsigned bound = level < levels_.size() ? node(level, x, y).least : 0;
    while (level-- > 0) {
      Node& current = node(level, x, y);
      for (; bound < current.least; ++bound) bits.put(0, 1);
      bits.put(1, 1);
      current.is_told = true;
    }
  }

 private:
  static constexpr uint8_t kNever = UINT8_MAX;

  struct Node {
    uint8_t least = kNever;
    bool is_told = false;
  };

  struct Level {
    Level(Node* first, size_t count) : nodes(first), across(count) {}
    [[nodiscard]] Node& at(uint32_t x, uint32_t y) const { return nodes[y * across + x]; }

    Node* nodes;
    size_t across;
  };

  [[nodiscard]] Node& node(size_t level, uint32_t x, uint32_t y) const {
    return levels_[level].at(x >> level, y >> level);
  }

  std::vector<Node> nodes_;
  std::vector<Level> levels_;
};

/// Table B.4, then B.10.7.
void write_lengths(HeaderWriter& bits, const BlockLengths& lengths) {
  constexpr unsigned kLeastLengthBits = 3;
  lengths.sigprop > 0 ? bits.put(0b10, 2) : bits.put(0, 1);
  const unsigned count =
      std::max<unsigned>(kLeastLengthBits, std::bit_width(lengths.cleanup() | lengths.sigprop));
  const unsigned increment = count - kLeastLengthBits;
  bits.put((2U << increment) - 2, increment + 1);
  bits.put(lengths.cleanup(), count);
  if (lengths.sigprop > 0) bits.put(lengths.sigprop, count);
}

void write_grid(HeaderWriter& bits, const BlockGrid& grid, const CodedBlocks& blocks) {
  thread_local TagTreeWriter trees;
  trees.plant(grid, blocks);
  for (uint32_t y = 0; y < grid.down; ++y) {
    for (uint32_t x = 0; x < grid.across; ++x) {
      if (!trees.write_inclusion(bits, x, y)) continue;
      trees.write_missing_planes(bits, x, y);
      write_lengths(bits, blocks.lengths[grid.first_block + y * grid.across + x]);
    }
  }
}

}  // namespace

size_t write_packet_header(const Packet& packet, const CodedBlocks& blocks, Data& out) {
  size_t body_bytes = 0;
  for_each_block(packet, [&](uint32_t block) { body_bytes += blocks.lengths[block].total(); });
  HeaderWriter bits(std::back_inserter(out));
  bits.put(body_bytes > 0 ? 1 : 0, 1);
  for (const BlockGrid& grid : packet) {
    if (body_bytes > 0 && grid.across * grid.down > 0) write_grid(bits, grid, blocks);
  }
  bits.finish();
  return body_bytes;
}

std::vector<const Precinct*> order_packets(CodingParameters coding, Tile& tile) {
  coding.layers = 1;
  coding.volumes.clear();
  for (Precinct& precinct : tile.precincts) precinct.next_layer = 0;
  std::vector<const Precinct*> order;
  for_each_packet(coding, tile.precincts, [&](const Precinct& precinct) {
    order.push_back(&precinct);
    return true;
  });
  return order;
}

}  // namespace cudaintra::j2k
