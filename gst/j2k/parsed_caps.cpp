#include "gst/j2k/parsed_caps.hpp"

#include "codec/presentation.hpp"
#include "gst/frame_parser.hpp"

namespace cudaintra::gst {
namespace {

constexpr unsigned kHighThroughputBit = 0x4000;

const char* media_type(j2k::Wrapping wrapping) {
  switch (wrapping) {
    case j2k::Wrapping::jp2c_box:
      return "image/x-j2c";
    case j2k::Wrapping::jp2_file:
      return "image/jp2";
    case j2k::Wrapping::codestream:
      break;
  }
  return "image/x-jpc";
}

/// Other elements know only these three, and pass XYZ as RGB.
const char* colorspace_name(ColorSpace space) {
  if (space == ColorSpace::grey) return "GRAY";
  return space == ColorSpace::yuv ? "sYUV" : "sRGB";
}

/// RFC 5371's name, or null if it has none.
const char* sampling_name(const ImageInfo& image, ColorSpace space) {
  const auto& components = image.components;
  if (components.size() < 3) return space == ColorSpace::grey ? "GRAYSCALE" : nullptr;
  if (components.size() > 4) return nullptr;
  const bool has_alpha = components.size() == 4;
  if (space != ColorSpace::yuv) return has_alpha ? "RGBA" : "RGB";
  const auto is = [&components](unsigned dx, unsigned dy) {
    return components[1].dx == dx * components[0].dx && components[1].dy == dy * components[0].dy;
  };
  if (is(1, 1)) return has_alpha ? "YCbCrA-4:4:4:4" : "YCbCr-4:4:4";
  if (has_alpha) return nullptr;
  if (is(2, 1)) return "YCbCr-4:2:2";
  if (is(2, 2)) return "YCbCr-4:2:0";
  if (is(4, 1)) return "YCbCr-4:1:1";
  return is(4, 4) ? "YCbCr-4:1:0" : nullptr;
}

}  // namespace

Ref<GstCaps> parsed_caps(const j2k::Summary& summary, j2k::Wrapping wrapping,
                         const GstCaps* upstream) {
  const ImageInfo& image = summary.image;
  const ContainerInfo container = upstream != nullptr ? ContainerInfo(upstream) : ContainerInfo();
  const ColorSpace space = present(image, container.color).color_space;

  Ref<GstCaps> caps = framed_caps(media_type(wrapping), upstream);
  GstStructure* fields = gst_caps_get_structure(caps.get(), 0);
  set_int(fields, "width", image.width);
  // A field's codestream has only half of the frame's lines.
  if (!container.has_fields || !gst_structure_has_field(fields, "height")) {
    set_int(fields, "height", image.height);
  }
  set_int(fields, "num-components", image.components.size());
  set_int(fields, "bit-depth", image.components.front().type.depth);
  set_int(fields, "profile", summary.capabilities & ~kHighThroughputBit);
  set_text(fields, "colorspace", colorspace_name(space));
  set_text(fields, "sampling", sampling_name(image, space));
  set_text(fields, "alignment", "frame");
  return caps;
}

}  // namespace cudaintra::gst
