#include "codec/jxr/plan/view.hpp"

#include <algorithm>
#include <utility>

namespace cudaintra::jxr {
namespace {

ColorSpace color_space(OutputColor color) {
  using enum ColorSpace;
  constexpr std::array kSpaces{grey, yuv, yuv, yuv, cmyk, cmyk, unknown, rgb, rgb};
  return kSpaces[static_cast<size_t>(color)];
}

ImageInfo image_of(const Frame& frame) {
  const Codestream& stream = frame.image;
  ImageInfo image;
  image.width = stream.width;
  image.height = stream.height;
  image.labelled_color = color_space(stream.color);
  image.icc_profile.assign(frame.icc_profile.begin(), frame.icc_profile.end());

  const bool has_alpha = frame.alpha != AlphaMode::none;
  for (unsigned i = 0; i < stream.output_components() + (has_alpha ? 1 : 0); ++i) {
    const bool is_chroma = i == 1 || i == 2;
    const uint8_t dy = is_chroma && stream.color == OutputColor::yuv420 ? 2 : 1;
    const uint8_t dx = is_chroma && stream.color == OutputColor::yuv422 ? 2 : dy;
    image.components.push_back({0, 0, ceil_div(image.width, dx), ceil_div(image.height, dy), dx, dy,
                                stream.sample_type(i)});
  }
  image.channels = channels_of_components(image);
  if (stream.color == OutputColor::rgbe) image.channels[3].role = Channel::Role::other;
  if (has_alpha) {
    const bool is_premultiplied = frame.format != nullptr
                                      ? frame.format->has(NamedFormat::kPremultiplied)
                                      : stream.is_premultiplied;
    image.channels.back().role =
        is_premultiplied ? Channel::Role::premultiplied_alpha : Channel::Role::alpha;
  }
  return image;
}

/// The macroblocks that the view's pixels depend on. The overlap filters and chroma upsampling
/// together reach less than one macroblock.
Rect needed_macroblocks(const Codestream& stream, const ImageInfo& view) {
  Rect pixels{UINT32_MAX, UINT32_MAX, 0, 0};
  for (const Component& component : decoded_components(view)) {
    const Rect area = area_of(component);
    pixels = {
        std::min(pixels.x0, area.x0 * component.dx), std::min(pixels.y0, area.y0 * component.dy),
        std::max(pixels.x1, area.x1 * component.dx), std::max(pixels.y1, area.y1 * component.dy)};
  }
  const Rect coded{pixels.x0 + stream.left, pixels.y0 + stream.top, pixels.x1 + stream.left,
                   pixels.y1 + stream.top};
  return coded.cells(4, 4).padded(1).within(
      {0, 0, stream.macroblocks_across(), stream.macroblocks_down()});
}

/// Those and what must be decoded to reach them: their tiles' whole rows, from the top.
Rect decoded_macroblocks(const Codestream& stream, const ImageInfo& view) {
  const Rect needed = needed_macroblocks(stream, view);
  return {*(std::ranges::upper_bound(stream.tile_columns, needed.x0) - 1),
          *(std::ranges::upper_bound(stream.tile_rows, needed.y0) - 1),
          *std::ranges::lower_bound(stream.tile_columns, needed.x1), needed.y1};
}

void check_size(const Codestream& stream, const ImageInfo& view, uint64_t max_pixels) {
  constexpr uint64_t kMaxSamplesPerPixel = 4, kAllowance = 1 << 16;
  const uint64_t limit = std::min(max_pixels, kMaxCodedPixels);
  const uint64_t left = stream.left, top = stream.top;
  const Rect picture{left, top, left + stream.width, top + stream.height};
  const Rect coded = decoded_macroblocks(stream, view).enlarged(4), shown = coded.within(picture);
  const char* what = shown == picture ? "the image" : "what must be decoded for the region";
  const uint64_t pixels = shown.width() * shown.height();
  if (pixels > limit) {
    fail(Fault::over_limit, what, " is ", shown.width(), "x", shown.height(),
         ", more than the limit of ", limit, " pixels");
  }
  // A thin image is mostly margin, which costs as much to decode as the picture.
  if (coded.width() * coded.height() > 2 * limit + kAllowance) {
    fail(Fault::over_limit, what, " and its margins are ", coded.width(), "x", coded.height(),
         ", too far over the limit of ", limit, " pixels");
  }
  const uint64_t samples = pixels * stream.planes[0].components, most = kMaxSamplesPerPixel * limit;
  if (samples > most) fail(Fault::over_limit, samples, " samples exceed the limit of ", most);
}

/// Keeps the edges of the tiles that touch the span, counted from the first of them. Returns their
/// indices.
std::pair<size_t, size_t> trim_edges(std::vector<uint32_t>& edges, uint64_t begin, uint64_t end,
                                     int32_t& margin) {
  edges.erase(std::ranges::lower_bound(edges, end) + 1, edges.end());
  const auto first = std::ranges::upper_bound(edges, begin) - 1;
  const std::pair<size_t, size_t> kept(first - edges.begin(), edges.size() - 1);
  const uint32_t origin = *first;
  edges.erase(edges.begin(), first);
  for (uint32_t& edge : edges) edge -= origin;
  margin -= static_cast<int32_t>(origin * kMacroblockSize);
  return kept;
}

/// A block's highpass is finer than a quarter-size picture, and its lowpass than a sixteenth.
uint8_t needed_bands(unsigned halvings) {
  if (halvings >= 4) return kLowpass;
  return halvings >= 2 ? kHighpass : kBandCount;
}

}  // namespace

ImageInfo view_of(const Frame& frame, const DecodeOptions& options) {
  ImageInfo image = image_of(frame);
  apply_view(image, options, {});
  check_size(frame.image, image, options.max_pixels);
  if (frame.planar_alpha) check_size(*frame.planar_alpha, image, options.max_pixels);
  return image;
}

Rect trim_to_view(Codestream& stream, const ImageInfo& view) {
  const Rect needed = decoded_macroblocks(stream, view);
  const auto [x0, x1] = trim_edges(stream.tile_columns, needed.x0, needed.x1, stream.left);
  // Decoding can stop anywhere in a tile, but must start at its top.
  const uint32_t spare_rows = *std::ranges::lower_bound(stream.tile_rows, needed.y1) - needed.y1;
  const auto [y0, y1] = trim_edges(stream.tile_rows, needed.y0, needed.y1, stream.top);
  stream.tile_rows.back() -= spare_rows;
  // Spatial order interleaves the bands, so none can be stepped over.
  if (stream.is_frequency_order) {
    for (PlaneHeader& plane : stream.planes) {
      // Unscaled, the overlap filters leave rounding errors that only the finer bands cancel.
      if (!plane.is_scaled && stream.overlap != 0) continue;
      plane.bands = std::min(plane.bands, needed_bands(view.halvings));
    }
  }
  return {x0, y0, x1, y1};
}

}  // namespace cudaintra::jxr
