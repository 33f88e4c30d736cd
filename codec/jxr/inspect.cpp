#include <limits>

#include "codec/error.hpp"
#include "codec/jxr/file_format.hpp"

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

PixelLayout layout_of(const Frame& frame, const ImageInfo& image) {
  const Codestream& stream = frame.image;
  const unsigned depth = image.components[0].type.depth;
  PixelLayout layout{.name = "unnamed", .bytes = static_cast<uint8_t>(ceil_div(depth, 8))};
  if (image.labelled_color == ColorSpace::yuv || stream.color == OutputColor::cmyk_direct) {
    layout.kind = PixelLayout::Kind::planar;
  } else if (depth == 1 && frame.alpha == AlphaMode::none) {
    layout.kind = PixelLayout::Kind::bits;
    layout.is_inverted = stream.depth == BitDepth::black1;
  } else if (stream.color == OutputColor::rgb && depth % 8 != 0 && frame.alpha == AlphaMode::none) {
    layout.kind = PixelLayout::Kind::packed;
    layout.bytes *= 2;
  }
  if (const NamedFormat* format = frame.format; format != nullptr) {
    const bool lacks_alpha = format->has(NamedFormat::kAlpha) && frame.alpha == AlphaMode::none;
    layout.name = format->name;
    layout.padding = format->has(NamedFormat::kPadded) || lacks_alpha ? 1 : 0;
    layout.is_blue_first = format->has(NamedFormat::kBlueFirst);
  }
  return layout;
}

}  // namespace

Summary inspect(Bytes frame, const DecodeOptions& options) {
  const Frame parsed = read_frame(frame, options);
  Summary summary{image_of(parsed), {}, parsed.wrapping, parsed.alpha, parsed.orientation};
  summary.layout = layout_of(parsed, summary.image);
  return summary;
}

std::vector<std::pair<std::string, std::string>> describe(Bytes frame) {
  constexpr std::array kColors{"Y",    "YUV 4:2:0", "YUV 4:2:2", "YUV 4:4:4",
                               "YUVK", "",          "N channels"};
  constexpr std::array kBands{"", "DC only", "no highpass", "no flexbits", "all"};
  const Codestream stream =
      read_frame(frame, {.max_pixels = std::numeric_limits<uint64_t>::max()}).image;
  const PlaneHeader& plane = stream.planes[0];
  return {
      {"tiles", concat(stream.tile_columns.size() - 1, "x", stream.tile_rows.size() - 1,
                       stream.has_hard_tiles ? ", hard" : ", soft")},
      {"order", stream.is_frequency_order ? "frequency" : "spatial"},
      {"overlap", concat(stream.overlap, stream.is_hd_photo ? " (HD Photo)" : "")},
      {"internal colour", kColors[static_cast<size_t>(plane.color)]},
      {"bands", kBands[plane.bands]},
      {"arithmetic", plane.is_scaled ? "scaled" : "unscaled"},
  };
}

}  // namespace cudaintra::jxr
