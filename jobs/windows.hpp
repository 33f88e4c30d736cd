#pragma once

#include <vector>

#include "codec/base/bytes.hpp"
#include "codec/image/region.hpp"

namespace cudaintra::jobs {

/// Regions that cover a JPEG 2000 frame of more than `max_pixels`, each of whole tiles where it can
/// be. Empty for any other frame, and if it would take too many.
std::vector<Region> windows_of(Bytes frame, uint64_t max_pixels);

}  // namespace cudaintra::jobs
