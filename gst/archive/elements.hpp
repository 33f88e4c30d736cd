#pragma once

#include <gst/gst.h>

namespace cudaintra::gst {

/// MXF with one JPEG 2000 picture track and no sound.
inline constexpr const char* kMxfTrackMediaType = "application/x-j2k-mxf";

bool register_mxf_typefinder(GstPlugin* plugin);
bool register_mxf_demuxer(GstPlugin* plugin);
bool register_sequence_source(GstPlugin* plugin);

}  // namespace cudaintra::gst
