#include <gst/gst.h>

#include "gst/archive/elements.hpp"
#include "gst/common/codec_elements.hpp"
#include "gst/decoder/element.hpp"
#include "gst/encoder/element.hpp"

namespace cudaintra::gst {
namespace {

gboolean register_elements(GstPlugin* plugin) {
  const auto are_registered = Codecs::map([plugin]<const Codec & kCodec> {
    return register_typefinder_of<kCodec>(plugin) && register_parser_of<kCodec>(plugin) &&
           register_decoders(plugin, kCodec);
  });
  return std::ranges::all_of(are_registered, std::identity{}) && register_encoders(plugin) &&
         register_archive_typefinders(plugin) && register_mxf_demuxer(plugin) &&
         register_composition_elements(plugin) && register_sequence_source(plugin);
}

}  // namespace
}  // namespace cudaintra::gst

GST_PLUGIN_DEFINE(
    GST_VERSION_MAJOR, GST_VERSION_MINOR, cudaintra,
    "JPEG 2000 and JPEG XR decoding, and HTJ2K encoding, on NVIDIA GPUs and on CPU threads",
    cudaintra::gst::register_elements, PACKAGE_VERSION, "MIT/X11", PACKAGE,
    "Unknown package origin")
