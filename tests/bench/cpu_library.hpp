// OpenJPEG, OpenJPH and jxrlib: the CPU peers, and the judges of everyone else's pixels.
#pragma once

#include <string>
#include <vector>

#include "tests/bench/harness.hpp"
#include "tests/bench/picture.hpp"

namespace cudaintra::bench {

struct LibraryOptions {
  unsigned reduce = 0;
  /// Within the frame, where the library can.
  unsigned threads = 1;
  /// False spares jxrlib, whose pixels are interleaved, the filling of a Picture.
  bool needs_picture = true;
};

bool is_jpeg_xr(Bytes frame);

/// The name and version of the library that decodes this codestream.
std::string library_for(Bytes codestream);
/// Reuses the picture's memory.
void decode_with_library(Bytes codestream, const LibraryOptions& options, Picture& picture);
void decode_with_openjpeg(Bytes codestream, const LibraryOptions& options, Picture& picture);

/// What a decoder made of one of the clip's frames.
struct Specimen {
  size_t frame = 0;
  Picture picture;
};

/// Decodes the same frames on all cores, and reports how far the specimens are from them.
void report_difference(const Clip& clip, const std::vector<Specimen>& specimens, unsigned reduce);

unsigned usable_cores();

}  // namespace cudaintra::bench
