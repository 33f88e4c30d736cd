#include "codec/j2k/syntax/boxes.hpp"

#include <algorithm>
#include <string_view>

#include "codec/base/byte_reader.hpp"
#include "codec/j2k/syntax/color_box.hpp"
#include "codec/j2k/syntax/parameters.hpp"

namespace cudaintra::j2k {
namespace {

using namespace std::string_view_literals;

struct Box {
  std::string_view type;
  Bytes contents;
};

std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

bool has_at(Bytes bytes, size_t offset, std::string_view text) {
  return bytes.size() >= offset && as_text(bytes).substr(offset).starts_with(text);
}

bool has_codestream_at(Bytes bytes, size_t offset) {
  return has_at(bytes, offset, "\xFF\x4F\xFF\x51"sv);
}

Box read_box(ByteReader& reader) {
  const size_t available = reader.size();
  uint64_t length = reader.u32();
  const std::string_view type = as_text(reader.take(4));
  if (length == 1) length = reader.number(8);
  const size_t header_bytes = available - reader.size();
  // The codestream has lengths of its own, and writers get this one wrong.
  if (length == 0 || type == "jp2c") return {type, reader.take(reader.size())};
  if (length < header_bytes) fail(Fault::damaged, "a JP2 box is shorter than its header");
  return {type, reader.take(length - header_bytes)};
}

Boxes read_file(Bytes file) {
  Boxes boxes{.wrapping = Wrapping::jp2_file, .codestream = {}, .header = {}};
  for (ByteReader reader(file, "a JP2 box"); !reader.empty();) {
    const Bytes start = reader.rest();
    const Box box = read_box(reader);
    if (box.type == "jp2h") boxes.header = box.contents;
    if (box.type == "jp2c") {
      boxes.outer = file.first(file.size() - start.size());
      const size_t declared = ByteReader(start, "a JP2 box").u32();
      const bool ends_at_eoc = declared >= 10 && has_at(start, declared - 2, "\xFF\xD9"sv);
      boxes.codestream = ends_at_eoc ? start.subspan(8, declared - 8) : box.contents;
      return boxes;
    }
  }
  fail(Fault::damaged, "the JP2 file has no codestream box");
}

/// Whether an unsigned entry of a palette has more bits than its column declares.
bool overflows(ByteReader reader, unsigned entries, const std::vector<Channel>& columns) {
  for (unsigned entry = 0; entry < entries; ++entry) {
    for (const Channel& column : columns) {
      const uint64_t value = reader.number((column.type.depth + 7) / 8);
      if (!column.type.is_signed && value >> column.type.depth != 0) return true;
    }
  }
  return false;
}

/// One channel for each column, not yet tied to a component.
std::vector<Channel> read_palette(Bytes contents, ImageInfo& image) {
  ByteReader reader(contents, "the pclr box");
  const unsigned entries = reader.u16();
  std::vector<Channel> columns(reader.u8());
  if (entries == 0 || entries > 1024 || columns.empty()) {
    fail(Fault::damaged, "the palette has ", entries, " entries in ", columns.size(), " columns");
  }
  for (Channel& column : columns) column.type = read_sample_type(reader.u8());
  if (std::ranges::any_of(columns, [](const Channel& column) { return column.type.depth == 32; }))
    fail(Fault::unsupported, "the palette's entries have 32 bits");
  image.has_wide_palette = overflows(reader, entries, columns);
  for (Channel& column : columns) {
    if (image.has_wide_palette)
      column.type.depth = static_cast<uint8_t>(std::min((column.type.depth + 7) / 8 * 8, 31));
  }
  for (unsigned entry = 0; entry < entries; ++entry) {
    for (Channel& column : columns) {
      const int spare = 32 - column.type.depth;
      const uint32_t bits = static_cast<uint32_t>(reader.number((column.type.depth + 7) / 8))
                            << spare;
      column.palette.push_back(column.type.is_signed ? static_cast<int32_t>(bits) >> spare
                                                     : static_cast<int32_t>(bits >> spare));
    }
  }
  return columns;
}

void read_component_mapping(Bytes contents, const std::vector<Channel>& columns, ImageInfo& image) {
  constexpr size_t kMostChannels = 1024;
  for (ByteReader reader(contents, "the cmap box"); !reader.empty();) {
    const uint16_t component = reader.u16();
    const bool uses_palette = reader.u8() != 0;
    const uint8_t column = reader.u8();
    if (component >= image.components.size() || (uses_palette && column >= columns.size()) ||
        image.channels.size() == kMostChannels) {
      fail(Fault::damaged, "the cmap box names a component or column that does not exist");
    }
    Channel& channel = image.channels.emplace_back();
    if (uses_palette) {
      channel = columns[column];
    } else {
      channel.type = image.components[component].type;
    }
    channel.component = component;
  }
}

/// Orders the channels by I.5.3.6: colours by their association, then the rest.
void read_channel_definitions(Bytes contents, ImageInfo& image) {
  constexpr unsigned kNoColor = 0xFFFF;
  std::vector<std::pair<unsigned, Channel>> ranked;
  if (image.channels.empty()) image.channels = channels_of_components(image);
  ranked.reserve(image.channels.size());
  for (Channel& channel : image.channels) ranked.emplace_back(kNoColor, std::move(channel));

  ByteReader reader(contents, "the cdef box");
  for (unsigned count = reader.u16(); count > 0; --count) {
    const uint16_t index = reader.u16();
    const uint16_t type = reader.u16();
    const uint16_t association = reader.u16();
    if (index >= ranked.size()) continue;
    auto& [rank, channel] = ranked[index];
    channel.role = type <= 2 ? static_cast<Channel::Role>(type) : Channel::Role::other;
    rank = type == 0 ? association : kNoColor + type;
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  for (size_t i = 0; i < ranked.size(); ++i) image.channels[i] = std::move(ranked[i].second);
}

}  // namespace

Bytes boxes_after_codestream(Bytes file, const Boxes& boxes) {
  const Bytes rest = file.subspan(boxes.outer.size());
  ByteReader reader(rest, "a JP2 box");
  uint64_t length = reader.u32();
  reader.take(4);
  if (length == 1) length = reader.number(8);
  // Some writers pad the codestream within its box.
  const bool ends_well = length >= 10 && length <= rest.size() &&
                         (has_at(rest, length - 2, "\xFF\xD9"sv) || rest[length - 1] == 0);
  return ends_well ? rest.subspan(length) : Bytes();
}

Boxes unwrap(Bytes frame) {
  if (frame.empty()) fail(Fault::damaged, "the frame is empty");
  if (has_codestream_at(frame, 0)) return {Wrapping::codestream, frame, {}};
  // Muxers write this box's length and type in either byte order, so neither is read.
  if (has_codestream_at(frame, 8)) return {Wrapping::jp2c_box, frame.subspan(8), {}};
  if (has_at(frame, 4, "jp2c") && has_codestream_at(frame, 16)) {
    return {Wrapping::jp2c_box, frame.subspan(16), {}};
  }
  if (has_at(frame, 4, "jP  ")) return read_file(frame);
  fail(Fault::damaged, "the data is not JPEG 2000: it has no SOC marker or JP2 signature");
}

void read_jp2_header(const Boxes& boxes, ImageInfo& image) {
  Bytes palette;
  Bytes mapping;
  Bytes definitions;
  for (const bool is_stray : {false, true}) {
    const ColorSpace before = image.labelled_color;
    for (ByteReader reader(is_stray ? boxes.outer : boxes.header, "the JP2 header box");
         reader.size() >= 8;) {
      const auto [type, contents] = read_box(reader);
      if (type == "colr") read_color_box(contents, image);
      if (type == "pclr" && (!is_stray || palette.empty())) palette = contents;
      if (type == "cmap" && (!is_stray || mapping.empty())) mapping = contents;
      if (type == "cdef" && (!is_stray || definitions.empty())) definitions = contents;
    }
    if (is_stray && image.labelled_color != before) image.label.is_extended = true;
  }
  if (!palette.empty()) {
    auto columns = read_palette(palette, image);
    read_component_mapping(mapping, columns, image);
    if (image.channels.empty()) image.channels = std::move(columns);
  }
  if (!definitions.empty()) read_channel_definitions(definitions, image);
}

}  // namespace cudaintra::j2k
