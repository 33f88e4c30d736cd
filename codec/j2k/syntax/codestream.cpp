#include "codec/j2k/syntax/codestream.hpp"

#include <algorithm>

#include "codec/base/byte_reader.hpp"
#include "codec/j2k/syntax/markers.hpp"

namespace cudaintra::j2k {
namespace {

/// SOT's marker, length and fields.
constexpr size_t kSotBytes = 12;

uint16_t peek_marker(Bytes bytes) {
  return bytes.size() < 2 ? 0 : bytes[0] << 8 | bytes[1];
}

/// Reads up to the marker `last`, and leaves that unread.
void read_segments(ByteReader& reader, uint16_t last, std::vector<MarkerSegment>& segments) {
  while (peek_marker(reader.rest()) != last) {
    const uint16_t code = reader.u16();
    if (code < 0xFF00) fail(Fault::damaged, "a header has data where a marker should be");
    if (marker::is_bare(code)) continue;
    const uint16_t length = reader.u16();
    if (length < 2) fail(Fault::damaged, "a marker segment has length ", length);
    segments.push_back({code, reader.take(length - 2)});
  }
}

bool contains(std::span<const MarkerSegment> segments, uint16_t code) {
  return std::ranges::find(segments, code, &MarkerSegment::marker) != segments.end();
}

bool uses_part2(const MainHeader& header) {
  return (header.size.capabilities & 0x8000) != 0;
}

/// Of NLT's transforms only the third is known, by which signed integers hold the bits of floats.
bool makes_floats(ByteReader reader, SampleType type) {
  constexpr uint8_t kNone = 0, kComplement = 3;
  const SampleType result = read_sample_type(reader.u8());
  const uint8_t transform = reader.u8();
  if (transform == kNone) return false;
  if (transform != kComplement || result != type ||
      (type.is_signed && type.depth != 16 && type.depth != 32))
    fail(Fault::unsupported,
         "of Part 2's non-linear transforms, only those to half and single floats are supported");
  return type.is_signed;
}

/// A component's own segment beats the one for all.
void read_nlt(MainHeader& header) {
  constexpr uint16_t kAllComponents = 0xFFFF;
  const auto& components = header.size.components;
  std::vector<Bytes> bodies(components.size());
  Bytes for_all;
  for (const auto& [code, body] : header.segments) {
    if (code != marker::kNlt) continue;
    const uint16_t index = ByteReader(body, "NLT").u16();
    if (index != kAllComponents && index >= bodies.size())
      fail(Fault::damaged, "NLT names component ", index, ", which does not exist");
    (index == kAllComponents ? for_all : bodies[index]) = body;
  }
  for (size_t i = 0; i < components.size(); ++i) {
    const Bytes body = bodies[i].empty() ? for_all : bodies[i];
    header.is_float.push_back(!body.empty() &&
                              makes_floats({body.subspan(2), "NLT"}, components[i].type));
  }
}

/// CAP has a bit for each part that the codestream needs, from the top down (T.800 A.5.2). Part 2
/// is refused only for what it does to samples, and HT blocks are told by COD and COC.
void refuse_extensions(const MainHeader& header) {
  constexpr uint32_t kKnownParts = 1U << (32 - 1) | 1U << (32 - 2) | 1U << (32 - 15);
  for (const MarkerSegment& segment : header.segments) {
    const auto [code, body] = segment;
    if (code != marker::kNlt) refuse_part2(header, {&segment, 1});
    const uint32_t unknown =
        code == marker::kCap ? ByteReader(body, "CAP").u32() & ~kKnownParts : 0;
    if (unknown != 0)
      fail(Fault::unsupported, "the codestream needs Part ", leading_zeros(unknown) + 1);
  }
}

/// Joins PPM or PPT segments in the order of their index bytes.
void append_packed_headers(std::span<const MarkerSegment> segments, uint16_t code,
                           std::vector<uint8_t>& joined) {
  std::vector<Bytes> bodies;
  for (const auto& segment : segments) {
    if (segment.marker == code && !segment.body.empty()) bodies.push_back(segment.body);
  }
  std::ranges::stable_sort(bodies, {}, [](Bytes body) { return body[0]; });
  for (const Bytes body : bodies) joined.insert(joined.end(), body.begin() + 1, body.end());
}

/// A tile-part with no length runs to EOC, which packet data cannot contain.
size_t length_to_eoc(Bytes body) {
  constexpr std::array<uint8_t, 2> kEoc{0xFF, 0xD9};
  return std::ranges::find_end(body, kEoc).begin() - body.begin();
}

/// `ppm` is null if the main header has no PPM.
void read_tile_part(ByteReader& reader, ByteReader* ppm, TileParts& parts) {
  const size_t available = reader.size();
  ByteReader sot(reader.take(kSotBytes).subspan(2), "SOT");
  if (sot.u16() != kSotBytes - 2) fail(Fault::damaged, "SOT has the wrong length");
  const uint16_t index = sot.u16();
  const uint32_t length = sot.u32();
  if (index >= parts.tiles.size())
    fail(Fault::damaged, "SOT names tile ", index, ", which does not exist");
  if (length == kSotBytes) return;

  TileData& tile = parts.tiles[index];
  const size_t earlier_segments = tile.segments.size();
  read_segments(reader, marker::kSod, tile.segments);
  reader.u16();
  const auto segments = std::span(tile.segments).subspan(earlier_segments);
  append_packed_headers(segments, marker::kPpt, tile.packed_headers);
  if (ppm != nullptr) {
    const Bytes headers = ppm->take(ppm->u32());
    tile.packed_headers.insert(tile.packed_headers.end(), headers.begin(), headers.end());
  }
  tile.has_packed_headers |= ppm != nullptr || contains(segments, marker::kPpt);

  const size_t header_bytes = available - reader.size();
  if (length != 0 && length < header_bytes) {
    fail(Fault::damaged, "a tile-part of tile ", index, " is shorter than its header");
  }
  const size_t body_bytes = length == 0 ? length_to_eoc(reader.rest()) : length - header_bytes;
  tile.bodies.push_back(reader.take(std::min(body_bytes, reader.size())));
}

void clear(const MainHeader& header, TileParts& parts) {
  parts.tiles.resize(header.size.tiles());
  for (TileData& tile : parts.tiles) {
    tile.segments.clear();
    tile.bodies.clear();
    tile.packed_headers.clear();
    tile.has_packed_headers = false;
  }
  parts.damage.clear();
}

/// Follows TLM (A.7.1). False unless it leads to each tile-part that is read, and on to EOC.
bool read_listed_parts(const MainHeader& header, const Rect& tiles, TileParts& parts) try {
  ByteReader rest(header.tile_parts, "a tile-part");
  uint64_t count = 0;
  for (const auto& [code, body] : header.segments) {
    if (code == marker::kPpm) return false;
    if (code != marker::kTlm) continue;
    ByteReader list(body, "TLM");
    const uint8_t sizes = list.take(2)[1];
    for (const size_t index_bytes = sizes >> 4 & 3; !list.empty(); ++count) {
      const uint64_t index = index_bytes == 0 ? count : list.number(index_bytes);
      const Bytes bytes = rest.take(list.number((sizes & 0x40) != 0 ? 4 : 2));
      const uint64_t x = index % header.size.tiles_across, y = index / header.size.tiles_across;
      if (tiles.within({x, y, x + 1, y + 1}).empty()) continue;
      ByteReader sot(bytes, "SOT"), part(bytes, "a tile-part");
      if (sot.u16() != marker::kSot || (sot.u32() & 0xFFFF) != index || sot.u32() != bytes.size())
        return false;
      read_tile_part(part, nullptr, parts);
    }
  }
  return parts.is_complete = peek_marker(rest.rest()) == marker::kEoc;
} catch (const Error&) {
  return false;
}

}  // namespace

void refuse_part2(const MainHeader& header, std::span<const MarkerSegment> segments) {
  if (uses_part2(header) && std::ranges::any_of(segments, marker::is_part2, &MarkerSegment::marker))
    fail(Fault::unsupported, "the codestream uses Part 2 extensions");
}

MainHeader read_main_header(Bytes codestream) {
  ByteReader reader(codestream, "the main header");
  if (reader.u16() != marker::kSoc || peek_marker(reader.rest()) != marker::kSiz) {
    fail(Fault::damaged, "the codestream does not start with SOC and SIZ");
  }
  MainHeader header;
  read_segments(reader, marker::kSot, header.segments);
  header.codestream = codestream;
  header.tile_parts = reader.rest();
  header.size = read_image_size(header.segments.front().body);
  refuse_extensions(header);
  if (uses_part2(header) && contains(header.segments, marker::kNlt)) read_nlt(header);
  if (!contains(header.segments, marker::kCod)) fail(Fault::damaged, "the main header has no COD");
  if (!contains(header.segments, marker::kQcd)) fail(Fault::damaged, "the main header has no QCD");
  header.coding.components.resize(header.size.components.size());
  header.coding.apply(header.segments);
  return header;
}

void read_tile_parts(const MainHeader& header, const Rect& tiles, TileParts& parts) {
  if (tiles != header.size.tile_grid()) {
    clear(header, parts);
    if (read_listed_parts(header, tiles, parts)) return;
  }
  read_tile_parts(header, parts);
}

void read_tile_parts(const MainHeader& header, TileParts& parts) {
  clear(header, parts);
  std::vector<uint8_t> packed_headers;
  append_packed_headers(header.segments, marker::kPpm, packed_headers);
  ByteReader ppm(packed_headers, "PPM");
  ByteReader reader(header.tile_parts, "a tile-part header");
  try {
    while (peek_marker(reader.rest()) == marker::kSot) {
      read_tile_part(reader, packed_headers.empty() ? nullptr : &ppm, parts);
    }
  } catch (const Error& error) {
    parts.damage = error.what();
  }
  parts.is_complete = parts.damage.empty() && peek_marker(reader.rest()) == marker::kEoc;
}

}  // namespace cudaintra::j2k
