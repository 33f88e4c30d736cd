// The structure of a codestream: its main header, then tile-parts (T.800 A.3, A.4).
#pragma once

#include <string>
#include <vector>

#include "codec/j2k/syntax/parameters.hpp"

namespace cudaintra::j2k {

struct MainHeader {
  ImageSize size;
  CodingParameters coding;
  std::vector<MarkerSegment> segments;
  /// For each component, whether NLT makes floats of its samples. Empty if there is no NLT.
  std::vector<bool> is_float;
  /// All of it, and from the first SOT on.
  Bytes codestream, tile_parts;
};

MainHeader read_main_header(Bytes codestream);
/// Throws Error if a tile's header has segments of Part 2 that change its samples.
void refuse_part2(const MainHeader& header, std::span<const MarkerSegment> segments);

/// All of one tile's tile-parts, in order.
struct TileData {
  std::vector<MarkerSegment> segments;
  std::vector<Bytes> bodies;
  /// Packet headers from PPM or PPT.
  std::vector<uint8_t> packed_headers;
  bool has_packed_headers = false;
};

struct TileParts {
  std::vector<TileData> tiles;
  /// True if EOC follows the last tile-part.
  bool is_complete = false;
  /// Why the walk ended early, if it did.
  std::string damage;
};

/// Reuses the memory of `parts`.
void read_tile_parts(const MainHeader& header, TileParts& parts);
/// The same, for at least these columns and rows of tiles. With TLM, it touches no others.
void read_tile_parts(const MainHeader& header, const Rect& tiles, TileParts& parts);

}  // namespace cudaintra::j2k
