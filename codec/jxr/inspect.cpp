#include "codec/base/error.hpp"
#include "codec/jxr/plan/view.hpp"

namespace cudaintra::jxr {
namespace {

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
  const Frame parsed = read_frame(frame);
  Summary summary{view_of(parsed, options), {}, parsed.wrapping, parsed.alpha, parsed.orientation};
  summary.layout = layout_of(parsed, summary.image);
  return summary;
}

std::vector<std::pair<std::string, std::string>> describe(Bytes frame) {
  constexpr std::array kColors{"Y",    "YUV 4:2:0", "YUV 4:2:2", "YUV 4:4:4",
                               "YUVK", "",          "N channels"};
  constexpr std::array kBands{"", "DC only", "no highpass", "no flexbits", "all"};
  const Codestream stream = read_frame(frame).image;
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
