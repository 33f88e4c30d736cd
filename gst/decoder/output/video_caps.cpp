#include "gst/decoder/output/video_caps.hpp"

#include <algorithm>

#include "codec/pixels/format_ranking.hpp"
#include "gst/common/colorimetry.hpp"
#include "gst/common/container_info.hpp"

namespace cudaintra::gst {
namespace {

void copy_container_fields(const GstVideoCodecState& input, GstVideoInfo& info) {
  const GstVideoInfo& from = input.info;
  info.par_n = from.par_n;
  info.par_d = from.par_d;
  if (GST_VIDEO_INFO_IS_YUV(&info) && from.chroma_site != GST_VIDEO_CHROMA_SITE_UNKNOWN) {
    info.chroma_site = from.chroma_site;
  }
  GST_VIDEO_INFO_MULTIVIEW_MODE(&info) = GST_VIDEO_INFO_MULTIVIEW_MODE(&from);
  GST_VIDEO_INFO_MULTIVIEW_FLAGS(&info) = GST_VIDEO_INFO_MULTIVIEW_FLAGS(&from);
}

GstVideoInterlaceMode interlace_mode(const FrameShape& shape, const GstVideoCodecState* input) {
  if (shape.bottom_field) return GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  if (input == nullptr || !ContainerInfo(input->caps).has_fields) {
    return GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  }
  const bool is_mixed = input->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED;
  return is_mixed ? GST_VIDEO_INTERLACE_MODE_MIXED : GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
}

/// Weaving puts the first field on top unless it is told otherwise.
GstVideoFieldOrder field_order(const FrameShape& shape, const GstVideoCodecState& input) {
  const GstVideoFieldOrder given = ContainerInfo(input.caps).field_order;
  const bool is_assumed = shape.bottom_field && given == GST_VIDEO_FIELD_ORDER_UNKNOWN;
  return is_assumed ? GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST : given;
}

}  // namespace

GstVideoInfo video_info(const OutputSpec& spec, const FrameShape& shape,
                        const GstVideoCodecState* input) {
  const uint32_t width = spec.width();
  const uint32_t height =
      spec.height() +
      (shape.bottom_field ? std::min(shape.bottom_field->height, spec.most_rows) : 0);
  GstVideoInfo info;
  // Pools count bytes in 32 bits.
  if (width > G_MAXINT || height > G_MAXINT ||
      !gst_video_info_set_interlaced_format(&info, video_format(*spec.format),
                                            interlace_mode(shape, input), width, height) ||
      info.size > G_MAXUINT) {
    fail(Fault::over_limit, width, "x", height, " is too large for a video buffer");
  }
  info.fps_n = shape.rate.frames;
  info.fps_d = shape.rate.seconds;
  info.colorimetry = colorimetry(spec.presentation, *spec.format);
  if (input != nullptr) copy_container_fields(*input, info);
  if (resamples_chroma(spec.image, spec.presentation, *spec.format) ||
      (spec.presentation.changes_light() && spec.format->chroma_dx > 1)) {
    info.chroma_site = GST_VIDEO_CHROMA_SITE_MPEG2;
  }
  if (input != nullptr && GST_VIDEO_INFO_IS_INTERLACED(&info))
    GST_VIDEO_INFO_FIELD_ORDER(&info) = field_order(shape, *input);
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
