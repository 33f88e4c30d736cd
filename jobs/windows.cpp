#include "jobs/windows.hpp"

#include "codec/codecs.hpp"

namespace cudaintra::jobs {
namespace {

constexpr uint64_t kMostWindows = 1 << 14;
/// These bound a window's memory, and keep it wider than most tiles, whose rows are stored whole.
constexpr uint64_t kWindowPixels = 1 << 26, kWindowWidth = 1 << 13;

/// At most `room`, and a multiple of `tile` if one fits.
uint64_t whole_tiles(uint64_t room, uint64_t tile) {
  return room < tile ? room : room / tile * tile;
}

}  // namespace

std::vector<Region> windows_of(Bytes frame, uint64_t max_pixels) try {
  const Codec& codec = codec_of(frame);
  if (codec.describe_structure == nullptr) return {};
  const Structure grid = codec.describe_structure(frame);
  if (uint64_t{grid.width} * grid.height <= max_pixels) return {};
  // No window is past the limit of samples either.
  const uint64_t pixels =
      std::max<uint64_t>(std::min(max_pixels / ceil_div(grid.components, 3), kWindowPixels), 1);
  const uint64_t widest =
      std::min({pixels, uint64_t{grid.width}, std::max<uint64_t>(kWindowWidth, grid.tile_width)});
  const uint64_t width = widest == grid.width ? widest : whole_tiles(widest, grid.tile_width);
  const uint64_t height = whole_tiles(pixels / width, grid.tile_height);
  if (ceil_div<uint64_t>(grid.width, width) * ceil_div<uint64_t>(grid.height, height) >
      kMostWindows)
    return {};
  std::vector<Region> windows;
  for (uint32_t y = 0; y < grid.height; y += height) {
    for (uint32_t x = 0; x < grid.width; x += width)
      windows.push_back({x, y, static_cast<uint32_t>(width), static_cast<uint32_t>(height)});
  }
  return windows;
} catch (const Error&) {
  return {};  // Decoding it says why.
}

}  // namespace cudaintra::jobs
