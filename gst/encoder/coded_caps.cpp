#include "gst/encoder/coded_caps.hpp"

#include <array>

#include "gst/common/colorimetry.hpp"
#include "gst/j2k/parsed_caps.hpp"

namespace cudaintra::gst {
namespace {

/// Parsers and typefinders call a JPH file image/jp2.
constexpr std::array<std::pair<const char*, j2k::Wrapping>, 4> kCodedTypes{
    {{"image/x-jpc", j2k::Wrapping::codestream},
     {"image/x-j2c", j2k::Wrapping::jp2c_box},
     {"image/jph", j2k::Wrapping::jp2_file},
     {"image/jp2", j2k::Wrapping::jp2_file}}};

/// What a container would say of the pictures.
Ref<GstCaps> labels_of(const GstVideoInfo& info) {
  Ref<GstCaps> caps(gst_caps_new_simple("image/x-jpc", "parsed", G_TYPE_BOOLEAN, TRUE, nullptr));
  GstStructure* fields = gst_caps_get_structure(caps.get(), 0);
  g_autofree char* colorimetry = gst_video_colorimetry_to_string(&info.colorimetry);
  set_text(fields, "colorimetry", colorimetry);
  if (!GST_VIDEO_INFO_IS_GRAY(&info))
    set_text(fields, "colorspace", GST_VIDEO_INFO_IS_YUV(&info) ? "sYUV" : "sRGB");
  return caps;
}

}  // namespace

// A muxer's order counts: mj2mux also offers to take bare codestreams, and spoils them.
CodedType::CodedType(GstCaps* downstream) {
  const Ref<GstCaps> ours = coded_template_caps();
  const Ref<GstCaps> common(
      gst_caps_intersect_full(downstream, ours.get(), GST_CAPS_INTERSECT_FIRST));
  for (const auto& [known, its_wrapping] : kCodedTypes) {
    if (gst_caps_is_empty(common.get()) ||
        !gst_structure_has_name(gst_caps_get_structure(common.get(), 0), known))
      continue;
    name = known;
    wrapping = its_wrapping;
    return;
  }
  fail(Fault::unsupported, "downstream takes no JPEG 2000");
}

Ref<GstCaps> coded_template_caps() {
  Ref<GstCaps> caps(gst_caps_new_empty());
  for (const auto& [name, wrapping] : kCodedTypes)
    gst_caps_append_structure(caps.get(), gst_structure_new_empty(name));
  return caps;
}

RawFormat raw_format(const GstVideoInfo& info) {
  const auto format =
      std::ranges::find(pixel_formats(), GST_VIDEO_INFO_NAME(&info), &PixelFormat::name);
  RawFormat raw = RawFormat::of(*format, info.width, info.height);
  raw.signal = container_color(labels_of(info).get()).signal;
  return raw;
}

Ref<GstCaps> coded_caps(const j2k::EncoderPlan& plan, const CodedType& type,
                        const GstVideoInfo& info, const GstCaps* downstream) {
  Ref<GstCaps> caps = parsed_caps(j2k::inspect(plan.empty_frame()), type.wrapping, false,
                                  {labels_of(info).get(), downstream, false});
  gst_structure_set_name(gst_caps_get_structure(caps.get(), 0), type.name);
  return caps;
}

}  // namespace cudaintra::gst
