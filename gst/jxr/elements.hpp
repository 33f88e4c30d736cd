#pragma once

#include <gst/gst.h>

namespace cudaintra::gst {

inline constexpr const char* kJxrMediaType = "image/jxr";
/// The second is the format's older name, which Office documents use.
inline constexpr const char* kJxrCaps = "image/jxr; image/vnd.ms-photo";

bool register_jxr_typefinder(GstPlugin* plugin);
bool register_jxr_parser(GstPlugin* plugin);
bool register_jxr_decoders(GstPlugin* plugin);

}  // namespace cudaintra::gst
