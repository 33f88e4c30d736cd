// The marker segments of an HTJ2K codestream that depend on its data (T.800 A.4 and A.7, T.814
// A.3).
#pragma once

#include "codec/base/bytes.hpp"
#include "codec/j2k/encode/bit_writers.hpp"

namespace cudaintra::j2k {

/// What CAP announces of a codestream whose blocks are all HT.
struct HtCapabilities {
  bool has_regions = false, is_irreversible = false;
  /// Tiles have parameters of their own.
  bool is_heterogeneous = false;
  /// B: no magnitude has more bits.
  int magnitude_bits = 0;
};

void write_segment(Data& out, uint16_t marker, Bytes body);
void write_cap(Data& out, const HtCapabilities& capabilities);
/// For tiles that are one tile-part each, in order.
void write_tlm(Data& out, std::span<const Data> tile_parts);
void write_plt(Data& out, std::span<const size_t> packet_lengths);
/// A tile's only one. Throws Error if it is too long.
Data make_tile_part(size_t tile, Bytes segments, Bytes body);

}  // namespace cudaintra::j2k
