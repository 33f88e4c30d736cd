#include "codec/jxr/plan/plan.hpp"

#include <algorithm>

#include "codec/engine/task_group.hpp"
#include "codec/jxr/plan/output_groups.hpp"

namespace cudaintra::jxr {
namespace {

size_t worst_blocks_per_macroblock(const Codestream& stream) {
  size_t blocks = 0;
  for (const PlaneHeader& plane : stream.planes) {
    if (plane.bands > kHighpass) blocks += plane.all_blocks();
  }
  return blocks * sizeof(WideBlock) / sizeof(NarrowBlock);
}

CodedComponent component_of(const Codestream& stream, const PlaneHeader& plane, unsigned index) {
  CodedComponent component;
  component.macroblocks_across = stream.macroblocks_across();
  component.macroblocks_down = stream.macroblocks_down();
  component.lowpass.width = stream.macroblocks_across() * plane.blocks_across(index);
  component.lowpass.height = stream.macroblocks_down() * plane.blocks_down(index);
  component.samples.width = 4 * component.lowpass.width;
  component.samples.height = 4 * component.lowpass.height;
  component.index = index;
  component.plane_components = plane.components;
  component.log_across = trailing_zeros(plane.blocks_across(index));
  component.log_down = trailing_zeros(plane.blocks_down(index));
  component.overlap = stream.overlap;
  component.filters = stream.is_hd_photo ? Filters::hd_photo : Filters::jpeg_xr;
  component.is_scaled = plane.is_scaled;
  component.has_highpass = plane.bands > kHighpass;
  component.has_hard_tiles = stream.has_hard_tiles;
  return component;
}

uint64_t estimate_macroblocks(const ImageInfo& image) {
  // A frame may well be one tile, which a region cuts short only at the bottom.
  return uint64_t{ceil_div(image.coded_width, kMacroblockSize)} *
         ceil_div(image.region.y + image.region.height, kMacroblockSize) * image.components.size();
}

}  // namespace

void Plan::read(Bytes input, const DecodeOptions& options) {
  frame_ = read_frame(input);
  view_ = view_of(frame_, options);
  tiles_.clear();
  blocks_offset_ = block_capacity_ = block_count_ = 0;
  parts_[1].stream = nullptr;
  add_part(frame_.image, false);
  if (frame_.planar_alpha) add_part(*frame_.planar_alpha, true);
  if (block_capacity_ > UINT32_MAX) fail(Fault::over_limit, "the image has too many samples");
}

void Plan::add_part(Codestream& stream, bool is_planar_alpha) {
  Part& part = parts_[is_planar_alpha];
  part.stream = &stream;
  read_index_table(stream, part.packets);
  const size_t tiles_across = stream.tile_columns.size() - 1;
  const size_t packets_per_tile = stream.packets_per_tile();
  const Rect kept = trim_to_view(stream, view_);
  for (size_t i = 0; i < stream.planes.size(); ++i) {
    part.macroblock_offsets[i] = blocks_offset_;
    const PlaneHeader& plane = stream.planes[i];
    blocks_offset_ += round_up(stream.macroblocks() * plane.components * sizeof(Macroblock), 64);
    block_count_ += stream.macroblocks() * plane.all_blocks();
  }
  const size_t blocks = worst_blocks_per_macroblock(stream);
  const auto& columns = stream.tile_columns;
  const auto& rows = stream.tile_rows;
  for (size_t i = 0; i < stream.tiles(); ++i) {
    const size_t x = i % kept.width();
    const size_t y = i / kept.width();
    const size_t index = (kept.y0 + y) * tiles_across + kept.x0 + x;
    tiles_.push_back({columns[x], rows[y], columns[x + 1] - columns[x], rows[y + 1] - rows[y],
                      is_planar_alpha, index, index * packets_per_tile,
                      static_cast<uint32_t>(block_capacity_)});
    block_capacity_ += blocks * tiles_.back().width * tiles_.back().height;
  }
}

void Plan::decode_tiles(uint8_t* coefficients) {
  TaskGroup::share(tiles_.size(), [&](size_t index) {
    Tile& tile = tiles_[index];
    const Part& part = parts_[tile.is_planar_alpha];
    const std::array macroblocks{
        reinterpret_cast<Macroblock*>(coefficients + part.macroblock_offsets[0]),
        reinterpret_cast<Macroblock*>(coefficients +
                                      part.macroblock_offsets[part.stream->planes.size() - 1])};
    decode_tile(*part.stream, &part.packets[tile.first_packet], macroblocks.data(),
                reinterpret_cast<NarrowBlock*>(coefficients + blocks_offset_), tile);
  });
  const auto shows = [](const Tile& tile) { return tile.has_picture && !tile.is_planar_alpha; };
  if (std::ranges::none_of(tiles_, shows)) fail(Fault::damaged, describe_damage(false));
}

std::vector<ByteRange> Plan::written_ranges(size_t gap) const {
  std::vector<ByteRange> ranges{{0, blocks_offset_}};
  for (const Tile& tile : tiles_) {
    const ByteRange range{blocks_offset_ + tile.first_block * sizeof(NarrowBlock),
                          blocks_offset_ + tile.end_block * sizeof(NarrowBlock)};
    if (range.begin == range.end) continue;
    if (range.begin - ranges.back().end < gap) {
      ranges.back().end = range.end;
    } else {
      ranges.push_back(range);
    }
  }
  return ranges;
}

void Plan::list_components(const uint8_t* coefficients,
                           std::vector<CodedComponent>& components) const {
  components.clear();
  const auto add_plane = [&](const Part& part, size_t index) {
    const PlaneHeader& plane = part.stream->planes[index];
    for (unsigned i = 0; i < plane.components; ++i) {
      CodedComponent& component = components.emplace_back(component_of(*part.stream, plane, i));
      component.macroblocks =
          reinterpret_cast<const Macroblock*>(coefficients + part.macroblock_offsets[index]);
      component.blocks = reinterpret_cast<const NarrowBlock*>(coefficients + blocks_offset_);
    }
  };
  add_plane(parts_[0], 0);
  if (frame_.alpha == AlphaMode::interleaved) add_plane(parts_[0], 1);
  if (frame_.alpha == AlphaMode::planar) add_plane(parts_[1], 0);
}

void Plan::add_output_groups(std::span<const CodedComponent> components,
                             std::span<const SampleTarget> targets,
                             std::vector<OutputGroup>& groups) const {
  const Outputs outputs{decoded_components(view_), targets};
  add_color_groups(frame_.image, components, outputs, groups);
  if (frame_.alpha == AlphaMode::none) return;
  const bool is_planar = frame_.alpha == AlphaMode::planar;
  const Codestream& stream = *parts_[is_planar].stream;
  add_alpha_group(stream, stream.planes[is_planar ? 0 : 1], components, outputs, groups);
}

std::string Plan::describe_damage(bool has_overflow) const {
  constexpr std::array kPackets{"DC", "lowpass", "highpass", "flexbits"};
  for (const Tile& tile : tiles_) {
    if (tile.damage == nullptr) continue;
    const Codestream& stream = *parts_[tile.is_planar_alpha].stream;
    return concat(tile.is_planar_alpha ? "alpha tile " : "tile ", tile.index, ": the ",
                  stream.is_frequency_order ? kPackets[tile.damaged_band] : "spatial", " packet ",
                  tile.damage);
  }
  return has_overflow ? "the coefficients are too large: arithmetic overflowed" : frame_.damage;
}

void place_planes(std::span<CodedComponent> components, uint8_t* memory) {
  // Every plane's size is a multiple of 16 bytes.
  auto* next = reinterpret_cast<Word*>(memory);
  for (const auto member : {&CodedComponent::samples, &CodedComponent::lowpass}) {
    for (CodedComponent& component : components) {
      SamplePlane& plane = component.*member;
      plane.data = next;
      next += size_t{plane.width} * plane.height;
    }
  }
}

uint64_t estimate_coefficient_bytes(const ImageInfo& image) {
  return estimate_macroblocks(image) * (sizeof(Macroblock) + 16 * sizeof(WideBlock));
}

uint64_t estimate_plane_bytes(const ImageInfo& image) {
  return estimate_macroblocks(image) * (1 + 16) * sizeof(Block);
}

}  // namespace cudaintra::jxr
