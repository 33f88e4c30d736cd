#include "gst/container_info.hpp"

#include <string_view>

namespace cudaintra::gst {
namespace {

std::string_view text_field(const GstStructure* fields, const char* name) {
  const char* value = gst_structure_get_string(fields, name);
  return value != nullptr ? value : "";
}

bool is_set(const GstStructure* fields, const char* name) {
  gboolean value = FALSE;
  return gst_structure_get_boolean(fields, name, &value) && value;
}

ColorSpace color_of(const GstStructure* fields) {
  const std::string_view space = text_field(fields, "colorspace");
  const std::string_view sampling = text_field(fields, "sampling");
  if (space == "sYUV") return ColorSpace::yuv;
  if (space == "sRGB") return ColorSpace::rgb;
  return sampling.starts_with("YCbCr") ? ColorSpace::yuv : ColorSpace::unknown;
}

}  // namespace

ContainerInfo::ContainerInfo(const GstCaps* caps) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  gst_structure_get_fraction(fields, "framerate", &rate.frames, &rate.seconds);
  color = color_of(fields);
  parsed = is_set(fields, "parsed");
  int field_count = 1;
  gst_structure_get_int(fields, "fields", &field_count);
  has_fields = field_count > 1 || is_set(fields, "interlaced");
}

}  // namespace cudaintra::gst
