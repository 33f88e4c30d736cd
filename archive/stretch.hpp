#pragma once

#include "archive/track.hpp"

namespace cudaintra::archive {

/// The elements of `open_track(source, range)` that start within `stretch`. So stretches that cover
/// the range give each element once, and a run of missing frames in one piece.
std::unique_ptr<Track> open_stretch(const TrackSource& source, FrameRange range,
                                    FrameRange stretch);

}  // namespace cudaintra::archive
