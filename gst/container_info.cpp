#include "gst/container_info.hpp"

#include "gst/colorimetry.hpp"

namespace cudaintra::gst {
namespace {

bool is_set(const GstStructure* fields, const char* name) {
  gboolean value = FALSE;
  return gst_structure_get_boolean(fields, name, &value) && value;
}

}  // namespace

ContainerInfo::ContainerInfo(const GstCaps* caps) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  gst_structure_get_fraction(fields, "framerate", &rate.frames, &rate.seconds);
  color = container_color(caps);
  parsed = is_set(fields, "parsed");
  int field_count = 1;
  gst_structure_get_int(fields, "fields", &field_count);
  has_fields = field_count > 1 || is_set(fields, "interlaced");
}

}  // namespace cudaintra::gst
