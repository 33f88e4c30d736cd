#include "gst/colorimetry.hpp"

#include <string_view>

namespace cudaintra::gst {
namespace {

std::string_view text_field(const GstStructure* fields, const char* name) {
  const char* value = gst_structure_get_string(fields, name);
  return value != nullptr ? value : "";
}

ColorSpace color_of(const GstStructure* fields) {
  const std::string_view space = text_field(fields, "colorspace");
  const std::string_view sampling = text_field(fields, "sampling");
  if (space == "sYUV") return ColorSpace::yuv;
  if (space == "sRGB") return ColorSpace::rgb;
  return sampling.starts_with("YCbCr") ? ColorSpace::yuv : ColorSpace::unknown;
}

constexpr unsigned kStandardDefinitionLines = 576;

constexpr GstVideoColorimetry kSrgb{GST_VIDEO_COLOR_RANGE_0_255, GST_VIDEO_COLOR_MATRIX_RGB,
                                    GST_VIDEO_TRANSFER_SRGB, GST_VIDEO_COLOR_PRIMARIES_BT709};
constexpr GstVideoColorimetry kSycc{GST_VIDEO_COLOR_RANGE_0_255, GST_VIDEO_COLOR_MATRIX_BT601,
                                    GST_VIDEO_TRANSFER_SRGB, GST_VIDEO_COLOR_PRIMARIES_BT709};
/// GStreamer has no name for the cinema transfer function.
constexpr GstVideoColorimetry kXyz{GST_VIDEO_COLOR_RANGE_0_255, GST_VIDEO_COLOR_MATRIX_RGB,
                                   GST_VIDEO_TRANSFER_UNKNOWN,
                                   GST_VIDEO_COLOR_PRIMARIES_SMPTEST428};

constexpr GstVideoColorimetry kPq{GST_VIDEO_COLOR_RANGE_16_235, GST_VIDEO_COLOR_MATRIX_BT2020,
                                  GST_VIDEO_TRANSFER_SMPTE2084, GST_VIDEO_COLOR_PRIMARIES_BT2020};

/// All unknown if the container gives no label.
GstVideoColorimetry container_colorimetry(const GstCaps* input) {
  GstVideoColorimetry label{};
  if (input == nullptr) return label;
  const char* name = gst_structure_get_string(gst_caps_get_structure(input, 0), "colorimetry");
  if (name != nullptr) gst_video_colorimetry_from_string(&label, name);
  return label;
}

GstVideoColorimetry with_light_of(GstVideoColorimetry color, const GstVideoColorimetry& label) {
  if (label.transfer != GST_VIDEO_TRANSFER_UNKNOWN) color.transfer = label.transfer;
  if (label.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN) color.primaries = label.primaries;
  return color;
}

GstVideoColorimetry video_colorimetry(unsigned height, const GstVideoColorimetry& label) {
  GstVideoColorimetry color{};
  gst_video_colorimetry_from_string(&color, height > kStandardDefinitionLines
                                                ? GST_VIDEO_COLORIMETRY_BT709
                                                : GST_VIDEO_COLORIMETRY_BT601);
  if (label.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN &&
      label.matrix != GST_VIDEO_COLOR_MATRIX_RGB) {
    color.matrix = label.matrix;
    if (label.range != GST_VIDEO_COLOR_RANGE_UNKNOWN) color.range = label.range;
  }
  return with_light_of(color, label);
}

}  // namespace

GstVideoColorimetry colorimetry(const OutputSpec& spec, const GstCaps* input) {
  const GstVideoColorimetry label = container_colorimetry(input);
  switch (spec.presentation.colorimetry) {
    case Colorimetry::video:
      return video_colorimetry(spec.image.height, label);
    case Colorimetry::sycc:
      return kSycc;
    case Colorimetry::xyz:
      return kXyz;
    case Colorimetry::pq:
      return kPq;
    case Colorimetry::full_range_pq:
      return with_light_of(kSrgb, kPq);
    case Colorimetry::linear:
    case Colorimetry::srgb:
      break;
  }
  // Grey is full-range luma.
  GstVideoColorimetry color = spec.format->model == PixelFormat::Model::rgb ? kSrgb : kSycc;
  if (spec.presentation.colorimetry == Colorimetry::linear)
    color.transfer = GST_VIDEO_TRANSFER_GAMMA10;
  if (spec.presentation.conversion != Conversion::none) return color;
  if (label.matrix == GST_VIDEO_COLOR_MATRIX_RGB && label.range != GST_VIDEO_COLOR_RANGE_UNKNOWN) {
    color.range = label.range;
  }
  return with_light_of(color, label);
}

ColorOptions container_color(const GstCaps* input) {
  const bool is_xyz =
      container_colorimetry(input).primaries == GST_VIDEO_COLOR_PRIMARIES_SMPTEST428;
  return {.hint = is_xyz ? ColorSpace::xyz : color_of(gst_caps_get_structure(input, 0))};
}

void name_colorimetry(GstCaps* caps, const GstVideoColorimetry& color) {
  // RGB would get the RGB matrix, which it has under any name, and so lose the name asked for.
  if (gst_video_colorimetry_is_equal(&color, &kPq)) {
    gst_caps_set_simple(caps, "colorimetry", G_TYPE_STRING, GST_VIDEO_COLORIMETRY_BT2100_PQ,
                        nullptr);
  }
}

bool asks_for_pq(const GstCaps* downstream) {
  if (gst_caps_get_size(downstream) == 0) return false;
  const char* name = gst_structure_get_string(gst_caps_get_structure(downstream, 0), "colorimetry");
  return g_strcmp0(name, GST_VIDEO_COLORIMETRY_BT2100_PQ) == 0;
}

}  // namespace cudaintra::gst
