#pragma once

#include "archive/track.hpp"

namespace cudaintra::tool {

/// The JPEG 2000 pictures of a Motion JPEG 2000 or QuickTime file, through GStreamer's `qtdemux`.
/// Throws Error.
std::unique_ptr<archive::Track> open_movie(const archive::TrackSource& source,
                                           archive::FrameRange range);

}  // namespace cudaintra::tool
