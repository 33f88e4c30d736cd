#pragma once

#include "archive/track.hpp"

namespace cudaintra::archive {

/// The pictures of a composition, as one track. Throws Error if a file of theirs is missing.
std::unique_ptr<Track> open_timeline(const TrackSource& source, FrameRange range);

struct FirstUse {
  uint64_t frame = 0;
  std::string path;
};

/// Where a composition first shows each of its picture files, in order. Throws as that does.
std::vector<FirstUse> first_uses(const TrackSource& source);

}  // namespace cudaintra::archive
