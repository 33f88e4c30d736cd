// OpenJPEG's programs, as the encoder of test streams and as an independent decoder.
#pragma once

#include <string>
#include <utility>

#include "tests/support/process.hpp"
#include "tests/support/samples.hpp"

namespace cudaintra::test {

struct Shape {
  uint32_t width = 64, height = 48;
  unsigned components = 3;
  SampleType type{8, false};
  /// Of components 1 and 2. The size must be a multiple.
  unsigned chroma_dx = 1, chroma_dy = 1;
};

Picture make_picture(const Shape& shape, unsigned seed);

/// Lossless unless the options, split at spaces, say otherwise. A `suffix` of "jp2" makes a file.
/// Only a single component may have more than 16 bits. The encoder refuses a picture whose width,
/// height, component count and depth all have a bit in common.
Data opj_encode(const Picture& picture, const std::string& options = "",
                const std::string& suffix = "j2k");

/// The components of a bare codestream.
Picture opj_decode(Bytes codestream, const std::string& options = "");

}  // namespace cudaintra::test
