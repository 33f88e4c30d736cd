#include "gst/video_caps.hpp"

#include <string>

#include "gst/container_info.hpp"

namespace cudaintra::gst {
namespace {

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
GstVideoColorimetry container_colorimetry(const GstVideoCodecState* input) {
  GstVideoColorimetry label{};
  if (input == nullptr) return label;
  const char* name =
      gst_structure_get_string(gst_caps_get_structure(input->caps, 0), "colorimetry");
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

GstVideoColorimetry colorimetry(const OutputSpec& spec, const GstVideoColorimetry& label) {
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

void copy_container_fields(const GstVideoCodecState& input, GstVideoInfo& info) {
  const GstVideoInfo& from = input.info;
  info.par_n = from.par_n;
  info.par_d = from.par_d;
  // Of a pair of fields only one is decoded, and that is a progressive picture.
  if (!ContainerInfo(input.caps).has_fields) {
    info.interlace_mode = from.interlace_mode;
    GST_VIDEO_INFO_FIELD_ORDER(&info) = GST_VIDEO_INFO_FIELD_ORDER(&from);
  }
  if (GST_VIDEO_INFO_IS_YUV(&info) && from.chroma_site != GST_VIDEO_CHROMA_SITE_UNKNOWN) {
    info.chroma_site = from.chroma_site;
  }
  GST_VIDEO_INFO_MULTIVIEW_MODE(&info) = GST_VIDEO_INFO_MULTIVIEW_MODE(&from);
  GST_VIDEO_INFO_MULTIVIEW_FLAGS(&info) = GST_VIDEO_INFO_MULTIVIEW_FLAGS(&from);
}

void set_memory(GstCaps* caps, const OutputMemory& memory) {
  if (&memory == &system_memory()) return;
  gst_caps_set_features(caps, 0, gst_caps_features_from_string(memory.caps_feature()));
}

}  // namespace

Ref<GstCaps> template_caps(std::span<OutputMemory* const> memories) {
  Ref<GstCaps> all(gst_caps_new_empty());
  for (const OutputMemory* memory : memories) {
    std::string names;
    for (const PixelFormat& format : pixel_formats()) {
      if (memory->holds(format)) names += concat(names.empty() ? "" : ", ", format.name);
    }
    GstCaps* caps = gst_caps_from_string(concat("video/x-raw, format = { ", names,
                                                " }, width = " GST_VIDEO_SIZE_RANGE
                                                ", height = " GST_VIDEO_SIZE_RANGE
                                                ", framerate = " GST_VIDEO_FPS_RANGE)
                                             .c_str());
    set_memory(caps, *memory);
    gst_caps_append(all.get(), caps);
  }
  return all;
}

GstVideoInfo video_info(const OutputSpec& spec, const GstVideoCodecState* input) {
  const ImageInfo& image = spec.image;
  const GstVideoFormat format = video_format(*spec.format);
  GstVideoInfo info;
  // Pools count bytes in 32 bits.
  if (image.width > G_MAXINT || image.height > G_MAXINT ||
      !gst_video_info_set_format(&info, format, image.width, image.height) ||
      info.size > G_MAXUINT) {
    fail(Fault::over_limit, image.width, "x", image.height, " is too large for a video buffer");
  }
  const FrameRate rate = input != nullptr ? ContainerInfo(input->caps).rate : kDefaultFrameRate;
  info.fps_n = rate.frames;
  info.fps_d = rate.seconds;
  info.colorimetry = colorimetry(spec, container_colorimetry(input));
  if (input != nullptr) copy_container_fields(*input, info);
  return info;
}

Ref<GstCaps> video_caps(const GstVideoInfo& info, const OutputMemory& memory) {
  Ref<GstCaps> caps(gst_video_info_to_caps(&info));
  // RGB would get the RGB matrix, which it has under any name, and so lose the name asked for.
  if (gst_video_colorimetry_is_equal(&info.colorimetry, &kPq)) {
    gst_caps_set_simple(caps.get(), "colorimetry", G_TYPE_STRING, GST_VIDEO_COLORIMETRY_BT2100_PQ,
                        nullptr);
  }
  set_memory(caps.get(), memory);
  return caps;
}

bool asks_for_pq(const GstCaps* downstream) {
  if (gst_caps_get_size(downstream) == 0) return false;
  const char* name = gst_structure_get_string(gst_caps_get_structure(downstream, 0), "colorimetry");
  return g_strcmp0(name, GST_VIDEO_COLORIMETRY_BT2100_PQ) == 0;
}

bool accepts(const GstCaps* downstream, const GstCaps* caps) {
  const GstCapsFeatures* features = gst_caps_get_features(caps, 0);
  if (gst_caps_features_is_equal(features, GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY)) {
    return gst_caps_can_intersect(downstream, caps) != 0;
  }
  for (unsigned i = 0; i < gst_caps_get_size(downstream); ++i) {
    const GstCapsFeatures* offered = gst_caps_get_features(downstream, i);
    if (!gst_caps_features_is_any(offered) && gst_caps_features_is_equal(offered, features) &&
        gst_structure_can_intersect(gst_caps_get_structure(downstream, i),
                                    gst_caps_get_structure(caps, 0))) {
      return true;
    }
  }
  return false;
}

}  // namespace cudaintra::gst
