// The JPH file format (T.814 Annex D), which is JP2 under another brand.
#pragma once

#include "codec/base/bytes.hpp"
#include "codec/j2k/encode/bit_writers.hpp"

namespace cudaintra::j2k {

/// Wraps a codestream in the boxes of the frame that it was made from. If that has none, the file
/// says that its colour space is unknown. Throws Error.
Data make_jph(Bytes codestream, Bytes source);

}  // namespace cudaintra::j2k
