// The marker segments of an HTJ2K codestream that depend on its data (T.800 A.4 and A.7, T.814
// A.3).
#pragma once

#include "codec/image/image.hpp"
#include "codec/j2k/encode/data.hpp"

namespace cudaintra::j2k {

/// What CAP announces of a codestream whose blocks are all HT.
struct HtCapabilities {
  bool has_regions = false, is_irreversible = false;
  /// Tiles have parameters of their own.
  bool is_heterogeneous = false;
  /// B: no magnitude has more bits.
  int magnitude_bits = 0;
};

/// As in SOT.
struct TilePart {
  /// SOT and SOD.
  static constexpr size_t kMarkerBytes = 14;

  uint16_t tile = 0;
  uint8_t index = 0, count = 1;
  size_t length = 0;
};

/// Ssiz, and the JP2 fields coded like it.
inline uint8_t depth_field(SampleType type) {
  return (type.depth - 1) | (type.is_signed ? 0x80 : 0);
}

void write_segment(Data& out, uint16_t marker, Bytes body);
void write_cap(Data& out, const HtCapabilities& capabilities);
void write_tlm(Data& out, std::span<const TilePart> parts);
void write_plt(Data& out, std::span<const size_t> packet_lengths);
Data tile_part_header(const TilePart& part, Bytes segments);

}  // namespace cudaintra::j2k
