#include "codec/j2k/packets.hpp"

#include <bit>

#include "codec/j2k/markers.hpp"
#include "codec/j2k/progression.hpp"

namespace cudaintra::j2k {
namespace {

/// A magnitude and its bit of fraction must fit 64 bits, before a region of interest's shift.
constexpr int kMaxPlanes = 63;

bool skip_marker(Bytes& bytes, uint16_t code, size_t length) {
  if (bytes.size() < length || (bytes[0] << 8 | bytes[1]) != code) return false;
  bytes = bytes.subspan(length);
  return true;
}

/// Table B.4.
unsigned read_pass_count(HeaderBits& bits) {
  if (!bits.bit()) return 1;
  if (!bits.bit()) return 2;
  if (const unsigned extra = bits.bits(2); extra < 3) return 3 + extra;
  if (const unsigned extra = bits.bits(5); extra < 31) return 6 + extra;
  return 37 + bits.bits(7);
}

/// How many passes from `pass` on, and before `end`, share a codeword segment.
unsigned passes_in_segment(uint8_t style, unsigned pass, unsigned end) {
  if ((style & (block_style::kBypass | block_style::kTerminateAll)) == 0) return end - pass;
  unsigned count = 1;
  while (pass + count < end && !starts_segment(style, pass + count)) ++count;
  return count;
}

uint32_t read_length(HeaderBits& bits, unsigned length_bits, unsigned passes) {
  const unsigned count = length_bits + std::bit_width(passes) - 1;
  if (count > 32) fail(Fault::damaged, "a code-block's length has ", count, " bits");
  return bits.bits(count);
}

}  // namespace

bool PacketReader::read(const TileData& data, const CodingParameters& coding, Tile& tile,
                        Plan& plan) {
  plan_ = &plan;
  first_block_ = tile.first_block;
  has_eph_ = coding.has_eph;
  has_packed_headers_ = data.has_packed_headers;
  packed_headers_ = data.packed_headers;
  body_ = {};
  bodies_ = data.bodies;
  states_.assign(plan.blocks.size() - first_block_, {});
  nodes_.assign(tile.tag_nodes, {});
  return for_each_packet(coding, tile.precincts,
                         [this](const Precinct& precinct) { return read_packet(precinct); });
}

bool PacketReader::read_packet(const Precinct& precinct) {
  constexpr size_t kSopBytes = 6;
  while (body_.empty() && !bodies_.empty()) {
    body_ = bodies_.front();
    bodies_ = bodies_.subspan(1);
  }
  Bytes& headers = has_packed_headers_ ? packed_headers_ : body_;
  if (headers.empty()) return false;
  skip_marker(body_, marker::kSop, kSopBytes);
  read_header(headers, precinct);
  read_body(precinct.is_wanted);
  return true;
}

void PacketReader::read_header(Bytes& source, const Precinct& precinct) {
  contributions_.clear();
  HeaderBits bits(source);
  if (bits.bit()) {
    for (const BlockGrid& grid : precinct.grids) {
      if (grid.across > 0) read_grid(bits, precinct, grid);
    }
  }
  source = bits.finish();
  if (has_eph_ && !skip_marker(source, marker::kEph, 2)) {
    fail(Fault::damaged, "a packet header does not end with EPH");
  }
}

void PacketReader::read_grid(HeaderBits& bits, const Precinct& precinct, const BlockGrid& grid) {
  TagTree inclusion(&nodes_[grid.first_node], grid.across, grid.down);
  TagTree zero_planes(&nodes_[grid.first_node + grid.nodes], grid.across, grid.down);
  const uint16_t layer = precinct.next_layer;
  uint32_t block = grid.first_block;
  for (uint32_t y = 0; y < grid.down; ++y) {
    for (uint32_t x = 0; x < grid.across; ++x, ++block) {
      if (state_of(block).passes > 0) {
        if (!bits.bit()) continue;
      } else {
        if (inclusion.read(bits, x, y, layer + 1) > layer) continue;
        const int planes = grid.planes - static_cast<int>(zero_planes.read(bits, x, y, 512));
        if (planes < 1) fail(Fault::damaged, "a code-block has passes but no bit-planes");
        if (planes > kMaxPlanes)
          fail(Fault::unsupported, "a code-block has ", planes, " bit-planes");
        plan_->blocks[block].planes = planes;
      }
      read_lengths(bits, block, precinct.style);
    }
  }
}

void PacketReader::read_lengths(HeaderBits& bits, uint32_t block, uint8_t style) {
  BlockState& state = state_of(block);
  const unsigned end = state.passes + read_pass_count(bits);
  if (planes_of_passes(end) > plan_->blocks[block].planes) {
    fail(Fault::damaged, "a code-block has more passes than its bit-planes allow");
  }
  while (state.length_bits <= 32 && bits.bit()) ++state.length_bits;
  while (state.passes < end) {
    const unsigned passes = passes_in_segment(style, state.passes, end);
    contributions_.push_back({block, read_length(bits, state.length_bits, passes),
                              static_cast<uint8_t>(passes), starts_segment(style, state.passes)});
    state.passes += passes;
  }
}

void PacketReader::read_body(bool is_wanted) {
  for (const Contribution& contribution : contributions_) {
    if (contribution.length > body_.size()) fail(Fault::damaged, "a packet's data is cut short");
    if (is_wanted) append_chunk(contribution);
    body_ = body_.subspan(contribution.length);
  }
}

void PacketReader::append_chunk(const Contribution& contribution) {
  CodeBlock& block = plan_->blocks[contribution.block];
  uint32_t& last = state_of(contribution.block).last_chunk;
  const auto index = static_cast<uint32_t>(plan_->chunks.size());
  (last == kNoChunk ? block.first_chunk : plan_->chunks[last].next) = index;
  last = index;
  plan_->chunks.push_back({static_cast<uint32_t>(body_.data() - plan_->codestream.data()),
                           contribution.length, kNoChunk, contribution.starts_segment});
  block.passes += contribution.passes;
  block.bytes += contribution.length;
}

}  // namespace cudaintra::j2k
