#include "codec/j2k/plan/view.hpp"

#include "codec/j2k/syntax/limits.hpp"

namespace cudaintra::j2k {
namespace {

/// The columns and rows of all tiles that a region could be decoded from.
Rect tiles_near(const ImageSize& size, const DecodeOptions& options) {
  if (options.region.empty() || options.reads_all_bytes) return size.tile_grid();
  unsigned step = 1;
  for (const auto& component : size.components)
    step = std::max<unsigned>({step, component.dx, component.dy});
  const Region& region = options.region;
  const uint64_t x = size.area.x0 + region.x - size.tile_x0,
                 y = size.area.y0 + region.y - size.tile_y0;
  const Rect near = Rect{x, y, x + region.width, y + region.height}.padded(
      uint64_t{4} * step << std::min(options.reduce, kMaxReduce));
  return size.tile_grid().within({near.x0 / size.tile_width, near.y0 / size.tile_height,
                                  ceil_div(near.x1, size.tile_width),
                                  ceil_div(near.y1, size.tile_height)});
}

/// A tile's header may give it fewer than the main header does.
unsigned fewest_levels(const MainHeader& header, const DecodeOptions& options) {
  thread_local TileParts parts;
  read_tile_parts(header, tiles_near(header.size, options), parts);
  unsigned levels = header.coding.fewest_levels();
  for (const TileData& tile : parts.tiles) {
    if (tile.segments.empty()) continue;
    CodingParameters coding = header.coding;
    coding.apply(tile.segments);
    levels = std::min(levels, coding.fewest_levels());
  }
  return levels;
}

/// They are decoded as integers, from which a Resampling makes them.
void mark_floats(const MainHeader& header, ImageInfo& image) {
  for (size_t i = 0; i < header.is_float.size(); ++i) {
    if (!header.is_float[i]) continue;
    if (image.decoded.empty()) image.decoded = image.components;
    SampleType& type = image.components[i].type;
    type = {type.depth, false, type.depth == 16 ? Encoding::half : Encoding::single};
  }
}

void check_size(const MainHeader& header, const ImageInfo& view, const DecodeOptions& options) {
  check_limit(decoded_pixels(view, options), options.max_pixels, "pixels");
  uint64_t samples = 0;
  for (size_t i = 0; i < view.components.size(); ++i) {
    const Rect area = needed_area(view, i);
    samples += area.width() * area.height();
  }
  const uint64_t pixels = std::min(options.max_pixels, kMaxSide * kMaxSide);
  check_limit(samples, pixels * kMaxSamplesPerPixel, "samples");
  if (is_whole(view, options))
    check_limit(header.codestream.size(), kMaxCodestreamBytes, "bytes of codestream");
}

}  // namespace

ImageInfo view_of(const MainHeader& header, const DecodeOptions& options) {
  ImageInfo image;
  place(image, header.size.area);
  image.components.reserve(header.size.components.size());
  for (const auto& [type, dx, dy] : header.size.components) {
    place(image.components.emplace_back(Component{.dx = dx, .dy = dy, .type = type}),
          header.size.area.subsampled(dx, dy));
  }
  apply_view(image, options,
             {options.reduce > 0 ? fewest_levels(header, options) : 0, kFilterReach});
  mark_floats(header, image);
  if (options.max_pixels != kAnySize) check_size(header, image, options);
  return image;
}

Rect tiles_in_view(const MainHeader& header, const ImageInfo& view, const DecodeOptions& options) {
  const ImageSize& size = header.size;
  if (is_whole(view, options)) return size.tile_grid();
  const unsigned skipped = options.reduce - view.halvings;
  Rect tiles{size.tiles_across, size.tiles_down, 0, 0};
  for (size_t i = 0; i < view.components.size(); ++i) {
    // A sample belongs to the tile that has its place on the reference grid.
    const auto column = [&](uint64_t x) {
      return ((x << skipped) * size.components[i].dx - size.tile_x0) / size.tile_width;
    };
    const auto row = [&](uint64_t y) {
      return ((y << skipped) * size.components[i].dy - size.tile_y0) / size.tile_height;
    };
    const Rect area = needed_area(view, i);
    if (area.empty()) continue;
    tiles = {std::min(tiles.x0, column(area.x0)), std::min(tiles.y0, row(area.y0)),
             std::max(tiles.x1, column(area.x1 - 1) + 1), std::max(tiles.y1, row(area.y1 - 1) + 1)};
  }
  return tiles.within(size.tile_grid());
}

uint64_t decoded_pixels(const ImageInfo& view, const DecodeOptions& options) {
  const Rect size =
      Rect{0, 0, view.region.width, view.region.height}.reduced(options.reduce - view.halvings);
  return size.width() * size.height();
}

}  // namespace cudaintra::j2k
