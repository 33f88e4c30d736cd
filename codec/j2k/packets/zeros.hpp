// A lost sector or an unfinished copy leaves zeros, which still decode: JPEG 2000 has no checksum.
#pragma once

#include "codec/j2k/plan/plan.hpp"
#include "codec/j2k/syntax/codestream.hpp"

namespace cudaintra::j2k {

/// Test patterns do give runs of zeros, but of some hundred bytes for each bit-plane of a block.
inline constexpr size_t kSectorBytes = 4096;

/// What the packets of one tile have been read into.
struct TileContents {
  const TileData& data;
  const CodingParameters& coding;
  Bytes codestream;
  std::span<const CodeBlock> blocks;
  /// All of the plan's, of which the tile's start at `first_chunk`.
  std::span<const Chunk> chunks;
  size_t first_chunk = 0;
  /// The codestream is only the blocks that are decoded, one after another.
  bool is_gathered = false;
  /// Else only the end of the tile is looked at.
  bool wants_sectors = true;
};

/// Empty unless a stretch of coded data is zeros where no coder would write them.
std::string find_zeroed_data(const TileContents& tile);

/// Given a codestream up to the end of its last chunk, false only if `find_zeroed_data` would find
/// no sector in any tile.
bool may_hold_zeroed_sector(Bytes coded);

}  // namespace cudaintra::j2k
