#include "gst/common/colorimetry.hpp"

#include <array>
#include <string_view>

#include "codec/base/error.hpp"
#include "gst/common/handles.hpp"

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

constexpr std::array<std::pair<const char*, ColorSignal>, 3> kTargets{
    {{GST_VIDEO_COLORIMETRY_BT709, kBt709Colors},
     {GST_VIDEO_COLORIMETRY_SRGB, kSrgbColors},
     {GST_VIDEO_COLORIMETRY_BT2100_PQ, kPqColors}}};

constexpr std::array kHdrFields{"mastering-display-info", "content-light-level"};
constexpr std::string_view kHidden = "cudaintra-";

constexpr unsigned kPrivateCodes = ColorSignal::kLastCodePoint;

template <typename Enum>
uint8_t code_point(Enum value, guint (*to_iso)(Enum)) {
  const guint code = to_iso(value);
  return code == ColorSignal::kUnspecified && value != Enum{} ? kPrivateCodes + value : code;
}

template <typename Enum>
Enum from_code_point(uint8_t code, Enum (*from_iso)(guint)) {
  return code > kPrivateCodes && code <= kPrivateCodes + GST_VIDEO_TRANSFER_ADOBERGB
             ? static_cast<Enum>(code - kPrivateCodes)
             : from_iso(code);
}

ColorSignal signal_of(const GstStructure* fields) {
  using enum ColorSignal::Range;
  GstVideoColorimetry label{};
  if (const char* name = gst_structure_get_string(fields, "colorimetry"))
    gst_video_colorimetry_from_string(&label, name);
  const bool is_full = label.range == GST_VIDEO_COLOR_RANGE_0_255;
  return {code_point(label.primaries, gst_video_color_primaries_to_iso),
          code_point(label.transfer, gst_video_transfer_function_to_iso),
          static_cast<uint8_t>(gst_video_color_matrix_to_iso(label.matrix)),
          label.range == GST_VIDEO_COLOR_RANGE_UNKNOWN ? unknown : (is_full ? full : narrow)};
}

/// The content's own peak is the better guide.
float peak_luminance(const GstCaps* input) {
  const Ref<GstCaps> caps(gst_caps_copy(input));
  show_hdr_fields(input, caps.get());
  GstVideoContentLightLevel level{};
  if (gst_video_content_light_level_from_caps(&level, caps.get()) &&
      level.max_content_light_level > 0) {
    return level.max_content_light_level;
  }
  GstVideoMasteringDisplayInfo display{};
  gst_video_mastering_display_info_from_caps(&display, caps.get());
  return static_cast<float>(display.max_display_mastering_luminance) / 10000;
}

}  // namespace

ColorOptions container_color(const GstCaps* input) {
  const GstStructure* fields = gst_caps_get_structure(input, 0);
  const ColorSignal signal = signal_of(fields);
  return {
      .hint = signal.primaries == ColorSignal::kXyzPrimaries ? ColorSpace::xyz : color_of(fields),
      .signal = signal,
      .peak_luminance = peak_luminance(input)};
}

GstVideoColorimetry colorimetry_of(const ColorSignal& signal) {
  GstVideoColorimetry color{GST_VIDEO_COLOR_RANGE_UNKNOWN,
                            gst_video_color_matrix_from_iso(signal.matrix),
                            from_code_point(signal.transfer, gst_video_transfer_function_from_iso),
                            from_code_point(signal.primaries, gst_video_color_primaries_from_iso)};
  if (signal.range == ColorSignal::Range::full) color.range = GST_VIDEO_COLOR_RANGE_0_255;
  if (signal.range == ColorSignal::Range::narrow) color.range = GST_VIDEO_COLOR_RANGE_16_235;
  return color;
}

GstVideoColorimetry colorimetry(const Presentation& shown, const PixelFormat& format) {
  ColorSignal signal = shown.output_signal(format);
  // RGB that was asked for by the name of a YUV's colours keeps that name.
  const bool is_named = shown.prefers_yuv() && (shown.target || !shown.is_yuv());
  if (format.model == PixelFormat::Model::rgb && !is_named) signal.matrix = ColorSignal::kIdentity;
  // Grey is luma.
  if (format.model == PixelFormat::Model::grey) signal.matrix = ColorSignal::kBt601;
  return colorimetry_of(signal);
}

void name_colorimetry(GstCaps* caps, const GstVideoColorimetry& color) {
  // RGB would get the RGB matrix, which it has under any name, and so lose the name asked for.
  for (const auto& [name, signal] : kTargets) {
    if (gst_video_colorimetry_matches(&color, name))
      gst_caps_set_simple(caps, "colorimetry", G_TYPE_STRING, name, nullptr);
  }
}

std::optional<ColorSignal> asked_colors(const GstCaps* downstream) {
  if (gst_caps_get_size(downstream) == 0) return std::nullopt;
  const std::string_view asked = text_field(gst_caps_get_structure(downstream, 0), "colorimetry");
  for (const auto& [name, signal] : kTargets) {
    if (asked == name) return signal;
  }
  return std::nullopt;
}

void hide_hdr_fields(GstCaps* input) {
  GstStructure* fields = gst_caps_get_structure(input, 0);
  for (const char* name : kHdrFields) {
    if (const GValue* value = gst_structure_get_value(fields, name)) {
      gst_structure_set_value(fields, concat(kHidden, name).c_str(), value);
      gst_structure_remove_field(fields, name);
    }
  }
}

void show_hdr_fields(const GstCaps* input, GstCaps* caps) {
  for (const char* name : kHdrFields) {
    const GValue* value =
        gst_structure_get_value(gst_caps_get_structure(input, 0), concat(kHidden, name).c_str());
    if (value != nullptr) gst_caps_set_value(caps, name, value);
  }
}

}  // namespace cudaintra::gst
