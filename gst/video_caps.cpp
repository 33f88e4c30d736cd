#include "gst/video_caps.hpp"

#include <string>

#include "gst/colorimetry.hpp"
#include "gst/container_info.hpp"

namespace cudaintra::gst {
namespace {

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
  info.colorimetry = colorimetry(spec, input != nullptr ? input->caps : nullptr);
  if (input != nullptr) copy_container_fields(*input, info);
  return info;
}

Ref<GstCaps> video_caps(const GstVideoInfo& info, const OutputMemory& memory) {
  Ref<GstCaps> caps(gst_video_info_to_caps(&info));
  name_colorimetry(caps.get(), info.colorimetry);
  set_memory(caps.get(), memory);
  return caps;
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
