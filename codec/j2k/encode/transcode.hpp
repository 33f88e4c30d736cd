// Classic JPEG 2000 as HTJ2K that decodes to the same samples, lossy or not.
#pragma once

#include <string_view>

#include "codec/base/bytes.hpp"
#include "codec/j2k/encode/bit_writers.hpp"

namespace cudaintra::j2k {

/// Returns a bare codestream of one layer, with the comment if there is one. Throws Error if the
/// frame is damaged or cannot be recoded.
Data transcode(Bytes frame, std::string_view comment = {});

/// Whether the main header has that comment. Throws Error.
bool has_comment(Bytes frame, std::string_view comment);

}  // namespace cudaintra::j2k
