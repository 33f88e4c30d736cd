#pragma once

#include "archive/programme.hpp"
#include "archive/track.hpp"

namespace cudaintra::archive {

/// A composition, as one timeline. It opens the first file of each track, and the others as they
/// are reached. Throws KeyError if a key is missing or wrong, and Error if an asset is missing.
std::unique_ptr<Programme> open_composition(const std::string& location, const Access& access);

}  // namespace cudaintra::archive
