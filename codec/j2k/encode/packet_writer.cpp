#include "codec/j2k/encode/packet_writer.hpp"

#include <algorithm>
#include <bit>

namespace cudaintra::j2k {
namespace {

/// B.10.2.
class TagTreeWriter {
 public:
  static constexpr unsigned kNever = UINT16_MAX;

  TagTreeWriter(uint32_t across, uint32_t down) {
    for (;; across = ceil_div(across, 2U), down = ceil_div(down, 2U)) {
      levels_.push_back({across, std::vector<Node>(size_t{across} * down)});
      if (across == 1 && down == 1) return;
    }
  }

  void set(uint32_t x, uint32_t y, unsigned value) {
    for (size_t level = 0; level < levels_.size(); ++level) {
      unsigned& least = node(level, x, y).value;
      least = std::min(least, value);
    }
  }

  /// Tells the leaf's value if it is below `limit`, or else that it is not.
  void write(HighFirstWriter& bits, uint32_t x, uint32_t y, unsigned limit) {
    unsigned bound = 0;
    for (size_t level = levels_.size(); level-- > 0;) {
      Node& current = node(level, x, y);
      for (bound = std::max(bound, current.bound); bound < limit && !current.is_known;) {
        current.is_known = bound == current.value;
        bits.put(current.is_known ? 1 : 0, 1);
        bound += current.is_known ? 0 : 1;
      }
      current.bound = bound;
    }
  }

 private:
  struct Node {
    unsigned value = kNever, bound = 0;
    bool is_known = false;
  };

  struct Level {
    size_t across;
    std::vector<Node> nodes;
  };

  Node& node(size_t level, uint32_t x, uint32_t y) {
    return levels_[level].nodes[(y >> level) * levels_[level].across + (x >> level)];
  }

  std::vector<Level> levels_;
};

std::span<const CodedBlock> blocks_of(const BlockGrid& grid, std::span<const CodedBlock> blocks) {
  return blocks.subspan(grid.first_block, size_t{grid.across} * grid.down);
}

/// Table B.4, then B.10.7.
void write_lengths(HighFirstWriter& bits, const CodedBlock& block) {
  constexpr unsigned kLeastLengthBits = 3;
  const auto sigprop_bytes = static_cast<uint32_t>(block.bytes.size() - block.cleanup_bytes);
  sigprop_bytes > 0 ? bits.put(0b10, 2) : bits.put(0, 1);
  const unsigned count =
      std::max<unsigned>(kLeastLengthBits, std::bit_width(block.cleanup_bytes | sigprop_bytes));
  bits.put(~1U, count - kLeastLengthBits + 1);
  bits.put(block.cleanup_bytes, count);
  if (sigprop_bytes > 0) bits.put(sigprop_bytes, count);
}

void write_grid(HighFirstWriter& bits, const BlockGrid& grid, std::span<const CodedBlock> blocks) {
  TagTreeWriter inclusion(grid.across, grid.down), zero_planes(grid.across, grid.down);
  for (uint32_t i = 0; i < blocks.size(); ++i) {
    if (blocks[i].bytes.empty()) continue;
    inclusion.set(i % grid.across, i / grid.across, 0);
    zero_planes.set(i % grid.across, i / grid.across, grid.planes - 1 - blocks[i].cleanup_plane);
  }
  for (uint32_t i = 0; i < blocks.size(); ++i) {
    inclusion.write(bits, i % grid.across, i / grid.across, 1);
    if (blocks[i].bytes.empty()) continue;
    zero_planes.write(bits, i % grid.across, i / grid.across, TagTreeWriter::kNever);
    write_lengths(bits, blocks[i]);
  }
}

}  // namespace

void write_packet(const Precinct& precinct, std::span<const CodedBlock> blocks, Data& body) {
  const bool has_data = std::ranges::any_of(precinct.grids, [&](const BlockGrid& grid) {
    return !std::ranges::all_of(blocks_of(grid, blocks), &Data::empty, &CodedBlock::bytes);
  });
  HighFirstWriter bits(body);
  bits.put(has_data ? 1 : 0, 1);
  for (const BlockGrid& grid : precinct.grids) {
    if (has_data && !blocks_of(grid, blocks).empty())
      write_grid(bits, grid, blocks_of(grid, blocks));
  }
  bits.finish();
  for (const BlockGrid& grid : precinct.grids) {
    for (const CodedBlock& block : blocks_of(grid, blocks)) append_bytes(body, block.bytes);
  }
}

}  // namespace cudaintra::j2k
