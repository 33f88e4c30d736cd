// jxrlib's programs, as an encoder and as an independent decoder.
#pragma once

#include "tests/support/process.hpp"
#include "tests/support/samples.hpp"

namespace cudaintra::test {

/// The low bits of the samples, little-endian, pixel after pixel.
Data interleave(const Picture& picture);

/// The components' type must be that of `format`, which is JxrEncApp's number for a pixel format.
/// `options` are JxrEncApp's.
Data jxrlib_encode(const Picture& picture, int format, const std::string& options = "");

/// The file's own pixels, which take `bytes`.
Data jxrlib_decode(const Data& file, int format, size_t bytes);

/// Where the first codestream of a file starts.
size_t codestream_offset(const Data& file);

}  // namespace cudaintra::test
