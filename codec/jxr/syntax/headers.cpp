#include "codec/jxr/syntax/headers.hpp"

#include <algorithm>
#include <optional>

#include "codec/base/byte_reader.hpp"

namespace cudaintra::jxr {
namespace {

constexpr std::array<uint8_t, 8> kSignature{'W', 'M', 'P', 'H', 'O', 'T', 'O', 0};
constexpr uint64_t kMaxTiles = 1 << 18;

void check_not_cut(const BitReader& reader) {
  if (reader.is_past_end()) fail(Fault::damaged, "the image header is cut short");
}

std::vector<uint32_t> read_tile_starts(BitReader& reader, unsigned inner_edges, unsigned bits) {
  std::vector<uint32_t> starts{0};
  for (unsigned i = 0; i < inner_edges; ++i) starts.push_back(starts.back() + reader.read(bits));
  return starts;
}

void end_tiles(std::vector<uint32_t>& starts, uint64_t pixels) {
  starts.push_back(pixels / kMacroblockSize);
  if (std::ranges::adjacent_find(starts, std::greater_equal{}) != starts.end()) {
    fail(Fault::damaged, "a tile is empty or lies outside the image");
  }
}

struct GeometryFlags {
  bool is_tiled = false, is_short = false, has_window = false;
};

void read_geometry(BitReader& reader, GeometryFlags flags, Codestream& stream) {
  const unsigned bits = flags.is_short ? 16 : 32;
  const uint64_t width = uint64_t{reader.read(bits)} + 1;
  const uint64_t height = uint64_t{reader.read(bits)} + 1;
  const unsigned inner_columns = flags.is_tiled ? reader.read(12) : 0;
  const unsigned inner_rows = flags.is_tiled ? reader.read(12) : 0;
  stream.tile_columns = read_tile_starts(reader, inner_columns, bits / 2);
  stream.tile_rows = read_tile_starts(reader, inner_rows, bits / 2);
  const unsigned margin_bits = flags.has_window ? 6 : 0;
  stream.top = static_cast<int32_t>(reader.read(margin_bits));
  stream.left = static_cast<int32_t>(reader.read(margin_bits));
  const uint64_t bottom = reader.read(margin_bits);
  const uint64_t right = reader.read(margin_bits);
  check_not_cut(reader);

  const uint64_t coded_width = round_up(stream.left + width + right, kMacroblockSize);
  const uint64_t coded_height = round_up(stream.top + height + bottom, kMacroblockSize);
  if (coded_width > kMaxCodedPixels / coded_height) {
    fail(Fault::over_limit, "the image is ", width, "x", height,
         ", which with its margins is more than the limit of ", kMaxCodedPixels, " pixels");
  }
  stream.width = width;
  stream.height = height;
  end_tiles(stream.tile_columns, coded_width);
  end_tiles(stream.tile_rows, coded_height);
}

/// Returns whether an alpha image plane follows the primary one.
bool read_image_header(BitReader& reader, Codestream& stream) {
  const unsigned version = reader.read(4);
  stream.has_hard_tiles = reader.flag();
  stream.is_hd_photo = reader.read(3) == 0 && !stream.has_hard_tiles;
  GeometryFlags flags;
  flags.is_tiled = reader.flag();
  stream.is_frequency_order = reader.flag();
  stream.orientation = reader.read(3);
  stream.has_index_table = reader.flag();
  stream.overlap = reader.read(2);
  flags.is_short = reader.flag();
  reader.read(1);  // LONG_WORD_FLAG: 32 bits serve either way.
  flags.has_window = reader.flag();
  stream.trims_flexbits = reader.flag();
  reader.read(1);
  stream.is_red_first = reader.flag();
  stream.is_premultiplied = reader.flag();
  const bool has_alpha = reader.flag();
  const unsigned color = reader.read(4);
  const unsigned depth = reader.read(4);
  check_not_cut(reader);

  if (version != 1) fail(Fault::unsupported, "codestream version ", version, " is unknown");
  if (stream.overlap == 3) fail(Fault::unsupported, "overlap mode 3 is reserved");
  if (color > 8) fail(Fault::unsupported, "output colour format ", color, " is reserved");
  if (depth == 5 || (depth > 10 && depth < 15)) {
    fail(Fault::unsupported, "output bit depth ", depth, " is reserved");
  }
  stream.color = static_cast<OutputColor>(color);
  stream.depth = static_cast<BitDepth>(depth);
  read_geometry(reader, flags, stream);
  return has_alpha;
}

/// Reserved and unknown positions are taken as 0.
uint8_t read_centering(BitReader& reader, bool is_present) {
  const unsigned centering = reader.read(4) & 7;
  return is_present && centering <= 4 ? centering : 0;
}

void read_components(BitReader& reader, PlaneHeader& plane) {
  unsigned components = plane.color == InternalColor::yuvk ? 4 : 1;
  if (plane.is_yuv()) {
    components = 3;
    plane.centering_x = read_centering(reader, plane.is_subsampled());
    plane.centering_y = read_centering(reader, plane.color == InternalColor::yuv420);
  } else if (plane.color == InternalColor::n) {
    components = reader.read(4) + 1;
    if (components == 16) {
      components += reader.read(12);
    } else {
      reader.read(4);
    }
  }
  if (components > kMaxComponents) {
    fail(Fault::unsupported, components, " components are more than ", kMaxComponents);
  }
  plane.components = components;
}

void read_number_format(BitReader& reader, BitDepth depth, PlaneHeader& plane) {
  if (depth == BitDepth::u16 || depth == BitDepth::s16 || depth == BitDepth::s32) {
    plane.shift_bits = reader.read(8);
  } else if (depth == BitDepth::f32) {
    plane.mantissa_bits = reader.read(8);
    plane.exponent_bias = static_cast<int8_t>(reader.read(8));
  }
  if (plane.shift_bits > 31) fail(Fault::damaged, "samples are shifted by ", plane.shift_bits);
  if (plane.mantissa_bits > 23) {
    fail(Fault::damaged, "floats have ", plane.mantissa_bits, " mantissa bits");
  }
}

PlaneHeader read_plane_header(BitReader& reader, BitDepth depth) {
  PlaneHeader plane;
  const unsigned color = reader.read(3);
  plane.is_scaled = reader.flag();
  const unsigned dropped_bands = reader.read(4);
  if (color == 5 || color == 7) {
    fail(Fault::unsupported, "internal colour format ", color, " is reserved");
  }
  if (dropped_bands >= kBandCount) {
    fail(Fault::unsupported, "band subset ", dropped_bands, " is reserved");
  }
  plane.color = static_cast<InternalColor>(color);
  plane.bands = kBandCount - dropped_bands;
  read_components(reader, plane);
  read_number_format(reader, depth, plane);
  for (unsigned band = kDc; band < std::min<unsigned>(plane.bands, kFlexbits); ++band) {
    if (band != kDc) reader.read(1);
    plane.is_uniform[band] = reader.flag();
    if (plane.is_uniform[band] && !read_qp_set(reader, plane.components, plane.qps[band])) {
      fail(Fault::damaged, "a quantiser's component mode is reserved");
    }
  }
  reader.align();
  check_not_cut(reader);
  return plane;
}

/// Table 183.
bool can_convert(const PlaneHeader& plane, OutputColor output) {
  switch (output) {
    case OutputColor::y:
      return plane.color == InternalColor::y;
    case OutputColor::yuv420:
      return plane.color == InternalColor::yuv420;
    case OutputColor::yuv422:
      return plane.color == InternalColor::yuv422;
    case OutputColor::yuv444:
    case OutputColor::rgb:
      return plane.color == InternalColor::y || plane.is_yuv();
    case OutputColor::cmyk:
    case OutputColor::cmyk_direct:
      return plane.color == InternalColor::yuvk;
    case OutputColor::n:
      return !plane.is_subsampled();
    case OutputColor::rgbe:
      return plane.is_yuv();
  }
  return false;
}

/// Looser than Table 176, which lacks some of the pixel formats of Annex A.
bool has_depth(OutputColor color, BitDepth depth) {
  if (color == OutputColor::rgbe) return depth == BitDepth::u8;
  if (depth == BitDepth::white1 || depth == BitDepth::black1) return color == OutputColor::y;
  return (depth != BitDepth::u5 && depth != BitDepth::u565) || color == OutputColor::rgb;
}

void check_formats(const Codestream& stream) {
  const PlaneHeader& primary = stream.planes[0];
  if (!can_convert(primary, stream.color) || !has_depth(stream.color, stream.depth)) {
    fail(Fault::unsupported, "internal colour format ", static_cast<int>(primary.color),
         " has no conversion to output format ", static_cast<int>(stream.color), " at bit depth ",
         static_cast<int>(stream.depth));
  }
  if (stream.planes.size() > 1 &&
      (stream.planes[1].color != InternalColor::y || stream.planes[1].bands > primary.bands)) {
    fail(Fault::damaged, "the alpha image plane has colour, or more bands than the image");
  }
}

/// VLW_ESC (8.2.4). An escape has no value.
std::optional<uint64_t> read_long_word(ByteReader& reader) {
  const unsigned first = reader.u8();
  if (first < 0xFB) return first << 8 | reader.u8();
  if (first > 0xFC) return std::nullopt;
  return reader.number(first == 0xFB ? 4 : 8);
}

}  // namespace

unsigned Codestream::output_components() const {
  switch (color) {
    case OutputColor::y:
    case OutputColor::n:
      return planes[0].components;
    case OutputColor::cmyk:
    case OutputColor::cmyk_direct:
    case OutputColor::rgbe:
      return 4;
    default:
      return 3;
  }
}

/// Annex A puts the point of fixed-point samples after 3 and 8 bits.
SampleType Codestream::sample_type(unsigned component) const {
  switch (depth) {
    case BitDepth::white1:
    case BitDepth::black1:
      return {1};
    case BitDepth::u5:
      return {5};
    case BitDepth::u565:
      return {static_cast<uint8_t>(component == 1 ? 6 : 5)};
    case BitDepth::u8:
      return {8, false, color == OutputColor::rgbe ? Encoding::rgbe : Encoding::integer};
    case BitDepth::u10:
      return {10};
    case BitDepth::u16:
      return {16};
    case BitDepth::s16:
      return {16, true, Encoding::fixed_point, 13};
    case BitDepth::f16:
      return {16, false, Encoding::half};
    case BitDepth::s32:
      return {32, true, Encoding::fixed_point, 24};
    case BitDepth::f32:
      return {32, false, Encoding::single};
  }
  return {};
}

bool is_codestream(Bytes bytes) {
  return bytes.size() >= kSignature.size() &&
         std::ranges::equal(bytes.first(kSignature.size()), kSignature);
}

bool read_qp_set(BitReader& reader, unsigned components, QpSet& qps) {
  enum : uint8_t { kUniform, kSeparate, kIndependent };
  const unsigned mode = components > 1 ? reader.read(2) : unsigned{kUniform};
  if (mode > kIndependent) return false;
  const unsigned coded = mode == kIndependent ? components : mode + 1;
  for (unsigned i = 0; i < components; ++i) qps[i] = i < coded ? reader.read(8) : qps[i - 1];
  return true;
}

Codestream read_headers(Bytes bytes) {
  if (!is_codestream(bytes)) fail(Fault::damaged, "there is no JPEG XR codestream signature");
  bytes = bytes.subspan(kSignature.size());
  BitReader reader(bytes);
  Codestream stream;
  const bool has_alpha = read_image_header(reader, stream);
  stream.planes.push_back(read_plane_header(reader, stream.depth));
  if (has_alpha) stream.planes.push_back(read_plane_header(reader, stream.depth));
  check_formats(stream);
  if (stream.tiles() > kMaxTiles) {
    fail(Fault::over_limit, stream.tiles(), " tiles exceed the limit of ", kMaxTiles);
  }
  stream.body = bytes.subspan(reader.bytes_read());
  return stream;
}

void read_index_table(const Codestream& stream, std::vector<Packet>& packets) {
  ByteReader reader(stream.body, "the index table");
  const size_t count = stream.tiles() * stream.packets_per_tile();
  if (!stream.has_index_table && count > 1) fail(Fault::damaged, "the index table is missing");
  if (stream.has_index_table && reader.u16() != 1) {
    fail(Fault::damaged, "the index table has no start code");
  }
  // Offsets count from the end of the table and of the profiles after it, so it is read twice.
  ByteReader entries = reader;
  for (size_t i = 0; stream.has_index_table && i < count; ++i) read_long_word(reader);
  reader.take(read_long_word(reader).value_or(0));

  const Bytes tiles = reader.rest();
  packets.assign(count, {tiles});
  for (size_t i = 0; count > 1 && i < count; ++i) {
    const auto offset = read_long_word(entries);
    packets[i] = {tiles.subspan(std::min<uint64_t>(offset.value_or(0), tiles.size())), !offset};
  }
}

}  // namespace cudaintra::jxr
