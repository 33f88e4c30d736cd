#include "gst/j2k/parsed_caps.hpp"

#include "codec/pixels/presentation.hpp"
#include "gst/common/colorimetry.hpp"
#include "gst/common/container_info.hpp"

namespace cudaintra::gst {
namespace {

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

/// mpegtsmux needs a colorimetry without saying so. It alone asks for an alignment.
bool may_need_colorimetry(const Neighbours& neighbours) {
  for (unsigned i = 0; i < gst_caps_get_size(neighbours.downstream); ++i) {
    const GstStructure* fields = gst_caps_get_structure(neighbours.downstream, i);
    if (gst_structure_has_field(fields, "alignment")) return true;
  }
  return neighbours.is_blind;
}

/// What our decoders would say of the unconverted samples.
void set_colorimetry(GstStructure* fields, const ImageInfo& image, ColorOptions color) {
  color.convert = false;
  const Presentation shown = present(image, color);
  const GstVideoColorimetry label = colorimetry(shown, *shown.formats.front());
  g_autofree char* name = gst_video_colorimetry_to_string(&label);
  set_text(fields, "colorimetry", name);
}

}  // namespace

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

Ref<GstCaps> parsed_caps(const j2k::Summary& summary, j2k::Wrapping wrapping, bool is_field_pair,
                         const Neighbours& neighbours) {
  const ImageInfo& image = summary.image;
  ContainerInfo container(neighbours.upstream);
  container.color.is_field = is_field_pair || container.has_fields;
  const ColorSpace space = present(image, container.color).color_space;

  Ref<GstCaps> caps(gst_caps_copy(neighbours.upstream));
  GstStructure* fields = gst_caps_get_structure(caps.get(), 0);
  gst_structure_set_name(fields, media_type(wrapping));
  set_int(fields, "width", image.width);
  // A field's codestream has only half of the frame's lines.
  if (!container.has_fields || !gst_structure_has_field(fields, "height")) {
    set_int(fields, "height", uint64_t{image.height} * (is_field_pair ? 2 : 1));
  }
  if (is_field_pair) set_int(fields, "fields", 2);
  if (!gst_structure_has_field(fields, "colorimetry") && wrapping != j2k::Wrapping::jp2_file &&
      may_need_colorimetry(neighbours)) {
    set_colorimetry(fields, image, container.color);
  }
  set_int(fields, "num-components", image.components.size());
  set_int(fields, "bit-depth", image.components.front().type.depth);
  set_int(fields, "profile", summary.capabilities & ~j2k::kHighThroughputRsiz);
  set_text(fields, "colorspace", colorspace_name(space));
  set_text(fields, "sampling", sampling_name(image, space));
  set_text(fields, "alignment", "frame");
  return caps;
}

}  // namespace cudaintra::gst
