#include "codec/j2k/syntax/parameters.hpp"

#include "codec/base/byte_reader.hpp"
#include "codec/j2k/plan/plan.hpp"
#include "codec/j2k/syntax/limits.hpp"
#include "codec/j2k/syntax/markers.hpp"

namespace cudaintra::j2k {
namespace {

void read_grid(ByteReader& reader, ImageSize& size) {
  Rect& area = size.area;
  for (uint64_t* field : {&area.x1, &area.y1, &area.x0, &area.y0, &size.tile_width,
                          &size.tile_height, &size.tile_x0, &size.tile_y0}) {
    *field = reader.u32();
  }
  if (area.empty()) fail(Fault::damaged, "SIZ describes an empty image");
  if (size.tile_x0 > area.x0 || size.tile_x0 + size.tile_width <= area.x0 ||
      size.tile_y0 > area.y0 || size.tile_y0 + size.tile_height <= area.y0) {
    fail(Fault::damaged, "SIZ puts the first tile outside the image");
  }
  size.tiles_across = ceil_div(area.x1 - size.tile_x0, size.tile_width);
  size.tiles_down = ceil_div(area.y1 - size.tile_y0, size.tile_height);
}

void check_limits(const ImageSize& size) {
  check_limit(std::max(size.area.width(), size.area.height()), kMaxSide, "pixels on a side");
  if (size.tiles() > 0xFFFF) fail(Fault::damaged, "SIZ describes ", size.tiles(), " tiles");
  check_limit(size.tiles() * size.components.size(), kMaxTileComponents, "tile-components");
}

Progression read_progression(ByteReader& reader) {
  const uint8_t order = reader.u8();
  if (order > 4) fail(Fault::damaged, "progression order ", order, " does not exist");
  return static_cast<Progression>(order);
}

void read_precinct_sizes(ByteReader& reader, CodingStyle& style) {
  for (unsigned resolution = 0; resolution <= style.levels; ++resolution) {
    const uint8_t sizes = style.precinct_sizes[resolution] = reader.u8();
    if (resolution > 0 && ((sizes & 15) == 0 || sizes >> 4 == 0)) {
      fail(Fault::damaged, "the precincts of resolution ", resolution, " are one sample across");
    }
  }
}

uint8_t read_block_style(ByteReader& reader) {
  const uint8_t style = reader.u8();
  if ((style & block_style::kHighThroughput) != 0) {
    // Where blocks may be HT, packet headers leave no room for these (T.814 A.4).
    return style & ~(block_style::kBypass | block_style::kTerminateAll);
  }
  if ((style & block_style::kMixed) != 0)
    fail(Fault::unsupported, "code-block style ", style, " is reserved");
  return style;
}

CodingStyle read_coding_style(ByteReader& reader, bool has_precincts) {
  CodingStyle style;
  style.levels = reader.u8();
  if (style.levels > kMaxLevels) fail(Fault::damaged, style.levels, " wavelet levels are too many");
  const unsigned log_width = reader.u8() + 2U;
  const unsigned log_height = reader.u8() + 2U;
  if (log_width + log_height > 12) {
    fail(Fault::damaged, "code-blocks of 2^", log_width, " by 2^", log_height, " are too large");
  }
  style.log_block_width = log_width;
  style.log_block_height = log_height;
  style.block_style = read_block_style(reader);
  const uint8_t wavelet = reader.u8();
  if (wavelet > 1) fail(Fault::unsupported, "wavelet ", wavelet, " is not one of Part 1");
  style.reversible = wavelet == 1;
  style.precinct_sizes.fill(0xFF);
  if (has_precincts) read_precinct_sizes(reader, style);
  return style;
}

Quantization read_quantization(ByteReader& reader) {
  const uint8_t field = reader.u8();
  const unsigned style = field & 31;
  if (style > 2) fail(Fault::unsupported, "quantisation style ", style, " is not one of Part 1");
  return {static_cast<Quantization::Style>(style), static_cast<uint8_t>(field >> 5), reader.rest()};
}

size_t component_field_bytes(const CodingParameters& parameters) {
  return parameters.components.size() > 256 ? 2 : 1;
}

ComponentParameters& read_component(ByteReader& reader, CodingParameters& parameters) {
  const uint64_t index = reader.number(component_field_bytes(parameters));
  if (index >= parameters.components.size()) {
    fail(Fault::damaged, "a header names component ", index, ", which does not exist");
  }
  return parameters.components[index];
}

void apply_cod(ByteReader reader, CodingParameters& parameters) {
  const uint8_t flags = reader.u8();
  if (flags > 7) fail(Fault::unsupported, "coding style ", flags, " is not one of Part 1");
  parameters.has_eph = (flags & 4) != 0;
  parameters.order = read_progression(reader);
  parameters.layers = reader.u16();
  if (parameters.layers == 0) fail(Fault::damaged, "COD describes no layers");
  const uint8_t transform = reader.u8();
  if (transform > 1) fail(Fault::unsupported, "Part 2 component transforms are not supported");
  parameters.component_transform = transform == 1 && parameters.components.size() >= 3;
  const CodingStyle style = read_coding_style(reader, (flags & 1) != 0);
  for (auto& component : parameters.components) component.coding = style;
}

void apply_coc(ByteReader reader, CodingParameters& parameters) {
  ComponentParameters& component = read_component(reader, parameters);
  const bool has_precincts = (reader.u8() & 1) != 0;
  component.coding = read_coding_style(reader, has_precincts);
}

void apply_qcd(ByteReader reader, CodingParameters& parameters) {
  const Quantization quantization = read_quantization(reader);
  for (auto& component : parameters.components) component.quantization = quantization;
}

void apply_qcc(ByteReader reader, CodingParameters& parameters) {
  ComponentParameters& component = read_component(reader, parameters);
  component.quantization = read_quantization(reader);
}

void apply_rgn(ByteReader reader, CodingParameters& parameters) {
  ComponentParameters& component = read_component(reader, parameters);
  if (reader.u8() != 0) fail(Fault::unsupported, "Part 2 regions of interest are not supported");
  component.roi_shift = reader.u8();
}

void apply_poc(ByteReader reader, CodingParameters& parameters) {
  const size_t component_bytes = component_field_bytes(parameters);
  while (!reader.empty()) {
    ProgressionVolume volume;
    volume.first_resolution = reader.u8();
    volume.first_component = reader.number(component_bytes);
    volume.end_layer = reader.u16();
    volume.end_resolution = reader.u8();
    volume.end_component = reader.number(component_bytes);
    if (volume.end_component == 0) volume.end_component = parameters.components.size();
    volume.order = read_progression(reader);
    parameters.volumes.push_back(volume);
    check_limit(parameters.volumes.size(), kMaxProgressionChanges, "progression changes");
  }
}

}  // namespace

Rect ImageSize::tile_area(size_t index) const {
  const uint64_t x = tile_x0 + index % tiles_across * tile_width;
  const uint64_t y = tile_y0 + index / tiles_across * tile_height;
  return area.within({x, y, x + tile_width, y + tile_height});
}

SampleType read_sample_type(uint8_t field) {
  const SampleType type{static_cast<uint8_t>((field & 0x7F) + 1), field >= 0x80};
  if (type.depth > 38) fail(Fault::damaged, "samples cannot have ", type.depth, " bits");
  if (type.depth > kMaxDepth) {
    fail(Fault::unsupported, "samples have ", type.depth, " bits; the most is ", kMaxDepth);
  }
  return type;
}

ImageSize read_image_size(Bytes body) {
  ByteReader reader(body, "SIZ");
  ImageSize size;
  size.capabilities = reader.u16();
  read_grid(reader, size);
  const unsigned components = reader.u16();
  if (components == 0 || components > 16384) {
    fail(Fault::damaged, "SIZ describes ", components, " components");
  }
  size.components.resize(components);
  for (auto& component : size.components) {
    component = {read_sample_type(reader.u8()), reader.u8(), reader.u8()};
    if (component.dx == 0 || component.dy == 0) fail(Fault::damaged, "SIZ subsamples by zero");
  }
  check_limits(size);
  return size;
}

Quantization::Step Quantization::step(unsigned subband) const {
  ByteReader reader(steps, "the list of quantisation steps");
  if (style == Style::none) {
    reader.take(subband);
    return {reader.u8() >> 3, 0};
  }
  if (style == Style::expounded) reader.take(size_t{2} * subband);
  const uint16_t field = reader.u16();
  // E-5: each resolution after the first two takes one from a derived exponent.
  const int finer = style == Style::derived && subband > 0 ? static_cast<int>(subband - 1) / 3 : 0;
  return {(field >> 11) - finer, field & 0x7FF};
}

unsigned CodingParameters::fewest_levels() const {
  unsigned levels = kMaxLevels;
  for (const auto& component : components)
    levels = std::min<unsigned>(levels, component.coding.levels);
  return levels;
}

void CodingParameters::apply(std::span<const MarkerSegment> segments) {
  // These two set every component, so only the last of each is worth the time.
  const MarkerSegment* cod = nullptr;
  const MarkerSegment* qcd = nullptr;
  for (const MarkerSegment& segment : segments) {
    if (segment.marker == marker::kCod) cod = &segment;
    if (segment.marker == marker::kQcd) qcd = &segment;
    if (segment.marker == marker::kPoc) volumes.clear();
  }
  if (cod != nullptr) apply_cod({cod->body, "COD"}, *this);
  if (qcd != nullptr) apply_qcd({qcd->body, "QCD"}, *this);
  for (const auto& [code, body] : segments) {
    if (code == marker::kCoc) apply_coc({body, "COC"}, *this);
    if (code == marker::kQcc) apply_qcc({body, "QCC"}, *this);
    if (code == marker::kRgn) apply_rgn({body, "RGN"}, *this);
    if (code == marker::kPoc) apply_poc({body, "POC"}, *this);
  }
}

}  // namespace cudaintra::j2k
