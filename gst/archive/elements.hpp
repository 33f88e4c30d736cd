#pragma once

#include <gst/gst.h>

namespace cudaintra::gst {

/// MXF with a JPEG 2000 track, PCM tracks or both.
inline constexpr const char* kMxfTrackMediaType = "application/x-j2k-mxf";
/// A composition playlist, of a DCP or an IMF package.
inline constexpr const char* kPlaylistMediaType = "application/x-cpl";

bool register_archive_typefinders(GstPlugin* plugin);
bool register_mxf_demuxer(GstPlugin* plugin);
bool register_composition_elements(GstPlugin* plugin);
bool register_sequence_source(GstPlugin* plugin);

}  // namespace cudaintra::gst
