#include <gst/gst.h>

#include "gst/archive/elements.hpp"
#include "gst/j2k/elements.hpp"
#include "gst/jxr/elements.hpp"

namespace {

gboolean register_elements(GstPlugin* plugin) {
  using namespace cudaintra::gst;
  return register_j2k_typefinder(plugin) && register_j2k_parser(plugin) &&
         register_j2k_decoders(plugin) && register_jxr_typefinder(plugin) &&
         register_jxr_parser(plugin) && register_jxr_decoders(plugin) &&
         register_mxf_typefinder(plugin) && register_mxf_demuxer(plugin) &&
         register_sequence_source(plugin);
}

}  // namespace

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudaintra,
                  "JPEG 2000 and JPEG XR decoding on NVIDIA GPUs and on CPU threads",
                  register_elements, PACKAGE_VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
