#include "codec/j2k/packets/packets.hpp"

#include <bit>
#include <utility>

#include "codec/base/wide_vectors.hpp"
#include "codec/j2k/packets/progression.hpp"
#include "codec/j2k/syntax/limits.hpp"
#include "codec/j2k/syntax/markers.hpp"

namespace cudaintra::j2k {
namespace {

/// A magnitude and its bit of fraction must fit 64 bits, before a region of interest's shift.
constexpr int kMaxPlanes = 63;

bool skip_marker(Bytes& bytes, uint16_t code, size_t length) {
  if (bytes.size() < length || (bytes[0] << 8 | bytes[1]) != code) return false;
  bytes = bytes.subspan(length);
  return true;
}

/// From PLT (A.7.3). Leaves none unless they add up to the tile's data.
void read_packet_lengths(const TileData& data, std::vector<size_t>& lengths) {
  size_t length = 0, unlisted = 0;
  for (const Bytes body : data.bodies) unlisted += body.size();
  for (const auto& [code, body] : data.segments) {
    if (code != marker::kPlt || body.empty()) continue;
    for (const uint8_t digit : body.subspan(1)) {
      length = length << 7 | (digit & 0x7F);
      if (digit < 0x80) unlisted -= lengths.emplace_back(std::exchange(length, 0));
    }
  }
  if (unlisted != 0) lengths.clear();
}

/// Table B.4.
unsigned read_pass_count(HeaderBits& bits) {
  const unsigned code = bits.peek(16);
  // A codeword whose first so many bits are all ones is of the next longer kind.
  static constexpr std::array<uint8_t, 5> kLengths{1, 2, 4, 9, 16}, kFewest{1, 2, 3, 6, 37};
  static constexpr std::array<uint8_t, 5> kExtraMasks{0, 0, 3, 31, 127};
  const size_t kind = (code >= 0x8000) + (code >= 0xC000) + (code >= 0xF000) + (code >= 0xFF80);
  bits.skip(kLengths[kind]);
  return kFewest[kind] + (code >> (16 - kLengths[kind]) & kExtraMasks[kind]);
}

/// How many passes from `pass` on, and before `end`, share a codeword segment.
unsigned passes_in_segment(uint8_t style, unsigned pass, unsigned end) {
  if ((style & (block_style::kBypass | block_style::kTerminateAll)) == 0) return end - pass;
  unsigned count = 1;
  while (pass + count < end && !starts_segment(style, pass + count)) ++count;
  return count;
}

/// An HT set has a cleanup segment of one pass, and a refinement segment of up to two.
unsigned passes_in_ht_segment(unsigned pass, unsigned end) {
  return kind_of_pass(pass) == Pass::significance ? std::min(2U, end - pass) : 1;
}

/// B.10.7.1.
unsigned length_field_bits(unsigned length_bits, unsigned passes) {
  const unsigned count = length_bits + std::bit_width(passes) - 1;
  if (count > 32) fail(Fault::damaged, "a code-block's length has ", count, " bits");
  return count;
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
  // What follows the last wanted packet, such as the 4K part of a cinema frame, is never read.
  uint64_t wanted = coding.layers * std::ranges::count(tile.precincts, true, &Precinct::is_wanted);
  lengths_.clear();
  if (trusts_lengths && wanted < coding.layers * tile.precincts.size() && !has_packed_headers_)
    read_packet_lengths(data, lengths_);
  size_t packet = 0;
  const bool has_all = for_each_packet(coding, tile.precincts, [&](const Precinct& precinct) {
    if (wanted == 0) return false;
    const size_t index = packet++;
    if (!precinct.is_wanted && index < lengths_.size()) return skip_packet(lengths_[index]);
    if (!read_packet(precinct)) return false;
    wanted -= precinct.is_wanted ? 1 : 0;
    return true;
  });
  if (has_all) check_nothing_is_left();
  return has_all || wanted == 0;
}

// Some writers pad a tile-part, or count the EOC into it.
void PacketReader::check_nothing_is_left() const {
  constexpr size_t kMarkerBytes = 2;
  const auto is_padding = [](Bytes rest) {
    return rest.size() <= kMarkerBytes ||
           std::ranges::count(rest, rest.front()) == std::ssize(rest);
  };
  if (!is_padding(body_) || !std::ranges::all_of(bodies_, is_padding))
    fail(Fault::damaged, "its packets end before its data does");
}

void PacketReader::enter_tile_part() {
  while (body_.empty() && !bodies_.empty()) {
    body_ = bodies_.front();
    bodies_ = bodies_.subspan(1);
  }
}

bool PacketReader::skip_packet(size_t length) {
  enter_tile_part();
  if (length > body_.size()) fail(Fault::damaged, "PLT disagrees with its packets");
  body_ = body_.subspan(length);
  return true;
}

bool PacketReader::read_packet(const Precinct& precinct) {
  constexpr size_t kSopBytes = 6;
  enter_tile_part();
  Bytes& headers = has_packed_headers_ ? packed_headers_ : body_;
  if (headers.empty()) return false;
  skip_marker(body_, marker::kSop, kSopBytes);
  // For the bit-counting and shift instructions that come with them.
  with_wide_vectors([&] {
    read_header(headers, precinct);
    prefetch_next_header();
    read_body(precinct);
  });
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
  const uint8_t style = precinct.style;
  // One bit can leave out a whole square of blocks. Stepping over it keeps the time to the bits.
  for (uint32_t y = 0, rows = 0; y < grid.down; y = (y | (rows - 1)) + 1) {
    inclusion.enter_row(y);
    zero_planes.enter_row(y);
    rows = UINT32_MAX;
    for (uint32_t x = 0, side = 0; x < grid.across; x = (x | (side - 1)) + 1) {
      bits.top_up();
      const uint32_t block = grid.first_block + y * grid.across + x;
      BlockState& state = state_of(block);
      side = 1;
      bool is_included = true;
      if (state.passes > 0) {
        is_included = bits.bit();
      } else if (inclusion.read(bits, x, layer + 1) > layer) {
        is_included = false;
        side = inclusion.side_beyond_limit(x);
      } else {
        include_block(state, static_cast<int>(zero_planes.read(bits, x, 512)), style, grid);
      }
      if (is_included) read_lengths(bits, block, state, style);
      rows = std::min(rows, side);
    }
  }
}

void PacketReader::include_block(BlockState& state, int zero_planes, uint8_t style,
                                 const BlockGrid& grid) {
  const bool may_be_ht = (style & block_style::kHighThroughput) != 0;
  const int planes = grid.planes - zero_planes;
  if (planes < 1) fail(Fault::damaged, "a code-block has passes but no bit-planes");
  if (const int most = may_be_ht ? grid.planes : planes; most > kMaxPlanes) {
    fail(Fault::unsupported, "a code-block has ", most, " bit-planes");
  }
  state.planes = planes;
  state.subband_planes = grid.planes;
  state.coder = may_be_ht ? Coder::undecided : Coder::classic;
}

void PacketReader::read_lengths(HeaderBits& bits, uint32_t block, BlockState& state,
                                uint8_t style) {
  const unsigned end = state.passes + read_pass_count(bits);
  if (planes_of_passes(end) > state.planes) {
    fail(Fault::damaged, "a code-block has more passes than its bit-planes allow");
  }
  state.length_bits += bits.run<true>(33 - state.length_bits);
  if (state.coder == Coder::undecided) read_deciding_length(bits, block, state, style, end);
  while (state.passes < end) {
    const unsigned passes = state.coder == Coder::ht ? passes_in_ht_segment(state.passes, end)
                                                     : passes_in_segment(style, state.passes, end);
    const uint32_t length = bits.bits(length_field_bits(state.length_bits, passes));
    contributions_.push_back({block, length, state.passes, static_cast<uint8_t>(passes)});
    state.passes += passes;
  }
}

/// The length is first read as that of an HT cleanup segment, ending with the last pass that could
/// be one. If it is not one, it is the start of a longer field for all the new passes: those are
/// placeholders if it is zero, and classic otherwise.
void PacketReader::read_deciding_length(HeaderBits& bits, uint32_t block, BlockState& state,
                                        uint8_t style, unsigned end) {
  const bool is_mixed = (style & block_style::kMixed) != 0;
  const auto cleanup = static_cast<uint8_t>((end - 1) / 3 * 3);
  const unsigned count =
      cleanup < state.passes ? 0 : length_field_bits(state.length_bits, cleanup + 1 - state.passes);
  uint64_t length = bits.bits(count);
  // Among classic blocks, an HT one shows itself by a length field that is needlessly long.
  if (length > 1 && (!is_mixed || (state.length_bits > 3 && length >> (count - 1) == 0))) {
    contributions_.push_back({block, static_cast<uint32_t>(length), cleanup, 1});
    state.coder = Coder::ht;
    state.passes = cleanup + 1;
    return;
  }
  const unsigned rest = length_field_bits(state.length_bits, end - state.passes) - count;
  length = length << rest | bits.bits(rest);
  state.passes = end;
  if (length == 0) return;
  if (!is_mixed) fail(Fault::damaged, "an HT code-block has bytes but no cleanup segment");
  contributions_.push_back({block, static_cast<uint32_t>(length), 0, state.passes});
  state.coder = Coder::classic;
}

/// A frame that was just read or received is not in this core's cache.
void PacketReader::prefetch_next_header() const {
  constexpr size_t kCacheLine = 64, kUsualHeader = 256;
  size_t start = 0;
  for (const Contribution& contribution : contributions_) start += contribution.length;
  for (size_t at = start; at < std::min(start + kUsualHeader, body_.size()); at += kCacheLine) {
    __builtin_prefetch(&body_[at]);
  }
}

void PacketReader::read_body(const Precinct& precinct) {
  for (const Contribution& contribution : contributions_) {
    if (contribution.length > body_.size()) fail(Fault::damaged, "a packet's data is cut short");
    CodeBlock& block = plan_->blocks[contribution.block];
    BlockState& state = state_of(contribution.block);
    if (block.width != 0) {
      state.coder == Coder::ht ? add_ht(contribution, block, state)
                               : add_classic(contribution, block, state, precinct.style);
    }
    body_ = body_.subspan(contribution.length);
  }
}

void PacketReader::add_classic(const Contribution& contribution, CodeBlock& block,
                               BlockState& state, uint8_t style) {
  block.planes = state.planes;
  block.passes += contribution.passes;
  append_chunk(contribution, block, state, starts_segment(style, contribution.first_pass));
}

/// Each HT set codes the block afresh, so a new one replaces the last. Passes with no bytes after
/// them are not decoded.
void PacketReader::add_ht(const Contribution& contribution, CodeBlock& block, BlockState& state) {
  const bool is_cleanup = kind_of_pass(contribution.first_pass) == Pass::cleanup;
  if (is_cleanup && contribution.length > 0) {
    state.ht_set = contribution.first_pass;
    state.last_chunk = kNoChunk;
    block.is_ht = true;
    block.bytes = 0;
    block.planes = state.subband_planes;
    block.cleanup_plane = state.planes - planes_of_passes(contribution.first_pass + 1);
    const Subband& subband = plan_->subbands[block.subband];
    const bool may_be_deep = subband.reversible && subband.roi_shift == 0;
    if (block.planes - block.cleanup_plane > (may_be_deep ? kMaxDeepPlanes : kMaxCleanupPlanes)) {
      fail(Fault::unsupported, "an HT cleanup pass codes ", block.planes - block.cleanup_plane,
           " bit-planes");
    }
  }
  const unsigned passes = contribution.first_pass + contribution.passes - state.ht_set;
  if (passes > 3 || (contribution.length == 0 && block.passes == 1)) return;
  block.passes = passes;
  append_chunk(contribution, block, state, is_cleanup);
}

uint32_t PacketReader::place(Bytes bytes) const {
  std::vector<uint8_t>& gathered = plan_->gathered;
  if (gathered.empty()) return bytes.data() - plan_->codestream.data();
  check_limit(gathered.size() + bytes.size(), kMaxCodestreamBytes, "bytes of code-blocks");
  gathered.insert(gathered.end(), bytes.begin(), bytes.end());
  return gathered.size() - bytes.size();
}

void PacketReader::append_chunk(const Contribution& contribution, CodeBlock& block,
                                BlockState& state, bool starts_segment) {
  uint32_t& last = state.last_chunk;
  const auto index = static_cast<uint32_t>(plan_->chunks.size());
  (last == kNoChunk ? block.first_chunk : plan_->chunks[last].next) = index;
  last = index;
  plan_->chunks.push_back(
      {place(body_.first(contribution.length)), contribution.length, kNoChunk, starts_segment});
  block.bytes += contribution.length;
}

}  // namespace cudaintra::j2k
