#include "codec/j2k/plan/census.hpp"

#include "codec/j2k/syntax/limits.hpp"
#include "codec/j2k/syntax/markers.hpp"

namespace cudaintra::j2k {
namespace {

/// The tile grid along one axis.
struct Axis {
  uint64_t origin, tile_size, low, high;
};

/// Where a component's tiles meet, along one axis.
class Edges {
 public:
  void assign(const Axis& axis, uint64_t first_tile, uint64_t end_tile, uint64_t sampling) {
    edges_.clear();
    for (uint64_t tile = first_tile; tile <= end_tile; ++tile)
      edges_.push_back(
          ceil_div(std::clamp(axis.origin + tile * axis.tile_size, axis.low, axis.high), sampling));
  }

  /// The pieces that tiles and a grid of 2^log_cell cut a resolution into.
  [[nodiscard]] uint64_t pieces(unsigned finer_levels, unsigned log_cell) const {
    const uint64_t carry = (uint64_t{1} << finer_levels) - 1;
    uint64_t count = 0;
    for (size_t i = 1; i < edges_.size(); ++i) {
      const uint64_t begin = (edges_[i - 1] + carry) >> finer_levels;
      const uint64_t end = (edges_[i] + carry) >> finer_levels;
      if (begin < end) count += ((end - 1) >> log_cell) + 1 - (begin >> log_cell);
    }
    return count;
  }

 private:
  std::vector<uint64_t> edges_;
};

struct Tiling {
  Edges columns, rows;

  [[nodiscard]] uint64_t precincts(const CodingStyle& style, unsigned resolution) const {
    const unsigned sizes = style.precinct_sizes[resolution];
    const unsigned finer = style.levels - resolution;
    return columns.pieces(finer, sizes & 15) * rows.pieces(finer, sizes >> 4);
  }

  /// At most: a subband may lack a last column or row that another has.
  [[nodiscard]] uint64_t blocks(const CodingStyle& style, unsigned resolution) const {
    const unsigned sizes = style.precinct_sizes[resolution];
    const unsigned finer = style.levels - resolution;
    const unsigned halving = resolution == 0 ? 0 : 1;
    return (resolution == 0 ? 1 : 3) *
           columns.pieces(finer, std::min(style.log_block_width + halving, sizes & 15)) *
           rows.pieces(finer, std::min(style.log_block_height + halving, sizes >> 4));
  }
};

bool changes_structure(const MarkerSegment& segment) {
  return segment.marker == marker::kCod || segment.marker == marker::kCoc ||
         segment.marker == marker::kPoc;
}

}  // namespace

Census::Census(const MainHeader& header, const Rect& tiles) : header_(header), tiles_(tiles) {
  add(tiles, header.coding);
}

void Census::check_overrides(const TileParts& parts) {
  // Where every tile repeats the main header, counting both would halve the limits.
  counts_ = {};
  for (uint64_t y = tiles_.y0; y < tiles_.y1; ++y) {
    for (uint64_t x = tiles_.x0; x < tiles_.x1; ++x) {
      const auto& segments = parts.tiles[y * header_.size.tiles_across + x].segments;
      if (std::ranges::none_of(segments, changes_structure)) continue;
      CodingParameters coding = header_.coding;
      coding.apply(segments);
      add({x, y, x + 1, y + 1}, coding);
    }
  }
}

void Census::add(const Rect& tiles, const CodingParameters& coding) {
  const ImageSize& size = header_.size;
  for (const ComponentParameters& component : coding.components)
    counts_.resolutions += tiles.width() * tiles.height() * (component.coding.levels + 1);
  check_limit(counts_.resolutions, kMaxResolutions, "resolutions");

  const Axis across{size.tile_x0, size.tile_width, size.area.x0, size.area.x1};
  const Axis down{size.tile_y0, size.tile_height, size.area.y0, size.area.y1};
  thread_local Tiling tiling;
  for (size_t i = 0; i < coding.components.size(); ++i) {
    const CodingStyle& style = coding.components[i].coding;
    tiling.columns.assign(across, tiles.x0, tiles.x1, size.components[i].dx);
    tiling.rows.assign(down, tiles.y0, tiles.y1, size.components[i].dy);
    for (unsigned resolution = 0; resolution <= style.levels; ++resolution) {
      const uint64_t precincts = tiling.precincts(style, resolution);
      const uint64_t blocks = tiling.blocks(style, resolution);
      check_limit(counts_.precincts += precincts, kMaxPrecincts, "precincts");
      check_limit(counts_.blocks += blocks, kMaxBlocks, "code-blocks");
      check_limit(counts_.block_layers += blocks * coding.layers, kMaxBlockLayers,
                  "layers of code-blocks");
      check_limit(counts_.progressions += precincts * coding.volumes.size(),
                  kMaxPrecinctProgressions, "progression changes of precincts");
    }
  }
}

}  // namespace cudaintra::j2k
