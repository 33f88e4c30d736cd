// Tier 2: finds each code-block's bytes and passes in a tile's packets (T.800 B.9, B.10).
#pragma once

#include <vector>

#include "codec/j2k/packets/tag_tree.hpp"
#include "codec/j2k/packets/tile.hpp"
#include "codec/j2k/syntax/codestream.hpp"

namespace cudaintra::j2k {

/// Reused from tile to tile.
class PacketReader {
 public:
  /// Fills in the tile's blocks. False if the data ends between packets before the last
  /// wanted one.
  /// Throws Error at a bad packet, and leaves what came before it usable.
  bool read(const TileData& data, const CodingParameters& coding, Tile& tile, Plan& plan);

  /// Whether packets that are not wanted are stepped over by PLT, unread.
  bool trusts_lengths = true;

 private:
  /// Where blocks may be HT, the first length that is not zero tells (T.814 B.3).
  enum class Coder : uint8_t { classic, undecided, ht };

  /// What later packets need to know about a block.
  struct BlockState {
    uint32_t last_chunk = kNoChunk;
    /// Zero until the block is included.
    uint8_t passes = 0;
    /// Lblock.
    uint8_t length_bits = 3;
    /// From the first pass's bit-plane down, and in the whole subband.
    uint8_t planes = 0, subband_planes = 0;
    Coder coder = Coder::classic;
    /// The first pass of the last HT set that is not empty.
    uint8_t ht_set = 0;
  };

  /// Bytes that a packet's header has announced and its body holds.
  struct Contribution {
    uint32_t block = 0;
    uint32_t length = 0;
    uint8_t first_pass = 0, passes = 0;
  };

  void enter_tile_part();
  bool skip_packet(size_t length);
  bool read_packet(const Precinct& precinct);
  void check_nothing_is_left() const;
  void read_header(Bytes& source, const Precinct& precinct);
  void read_grid(HeaderBits& bits, const Precinct& precinct, const BlockGrid& grid);
  void include_block(BlockState& state, int zero_planes, uint8_t style, const BlockGrid& grid);
  void read_lengths(HeaderBits& bits, uint32_t block, BlockState& state, uint8_t style);
  void read_deciding_length(HeaderBits& bits, uint32_t block, BlockState& state, uint8_t style,
                            unsigned end);
  void prefetch_next_header() const;
  void read_body(const Precinct& precinct);
  void add_classic(const Contribution& contribution, CodeBlock& block, BlockState& state,
                   uint8_t style);
  void add_ht(const Contribution& contribution, CodeBlock& block, BlockState& state);
  /// Returns where the plan has them.
  [[nodiscard]] uint32_t place(Bytes bytes) const;
  void append_chunk(const Contribution& contribution, CodeBlock& block, BlockState& state,
                    bool starts_segment);
  BlockState& state_of(uint32_t block) { return states_[block - first_block_]; }

  Plan* plan_ = nullptr;
  size_t first_block_ = 0;
  bool has_eph_ = false;
  bool has_packed_headers_ = false;
  /// What is left of the packed headers, of the current tile-part, and of the tile's tile-parts.
  Bytes packed_headers_, body_;
  std::span<const Bytes> bodies_;

  /// Of all packets, if some are not wanted and the tile lists them.
  std::vector<size_t> lengths_;
  std::vector<BlockState> states_;
  std::vector<TagTree::Node> nodes_;
  std::vector<Contribution> contributions_;
};

}  // namespace cudaintra::j2k
