// A JPEG 2000 image of over 2^28 pixels, such as a slide, is mapped and not read. No film has such
// frames, so films keep the promise that a file which shrinks raises no signal.
#pragma once

#include "archive/byte_source.hpp"

namespace cudaintra::archive {

/// Empty for any other file, for one of at most `least_bytes`, and if it cannot be mapped.
std::optional<Blob> map_large_still(const std::string& path, uint64_t least_bytes);

/// Says in its `damage` if more follows its codestream, which would go unchecked.
Blob with_its_end_checked(Blob still);

}  // namespace cudaintra::archive
