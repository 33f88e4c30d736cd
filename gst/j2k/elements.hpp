#pragma once

#include <gst/gst.h>

namespace cudaintra::gst {

/// Upstream often names the wrong one of the three, so the elements go by the bytes.
inline constexpr const char* kJ2kCaps = "image/x-jpc; image/x-j2c; image/jp2";

bool register_j2k_typefinder(GstPlugin* plugin);
bool register_j2k_parser(GstPlugin* plugin);
bool register_j2k_decoders(GstPlugin* plugin);

}  // namespace cudaintra::gst
