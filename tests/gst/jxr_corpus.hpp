// The corpus's JPEG XR files, and their pixels as other decoders found them.
#pragma once

#include <string>
#include <vector>

#include "tests/gst/scene.hpp"

namespace cudaintra::test {

inline constexpr const char* kRealFiles = "jxr/manifest.tsv";
inline constexpr const char* kConformanceStreams = "jxr/t834-manifest.tsv";

struct CorpusFile {
  std::string path;
  unsigned width = 0, height = 0;
  /// jxrlib's name for the pixel format.
  std::string format;
  std::string sha256;

  [[nodiscard]] bool is(std::string_view part) const {
    return format.find(part) != std::string::npos;
  }
  [[nodiscard]] bool is_linear() const { return is("Half") || is("Float") || is("FixedPoint"); }
  [[nodiscard]] bool has_alpha() const { return is("Alpha") || is("RGBA") || is("BGRA"); }
};

std::vector<CorpusFile> read_manifest(const char* name);

/// The file's own pixels. We decode them, but they must have the manifest's hash, which is of
/// jxrlib's or the reference decoder's.
Data certified_pixels(const CorpusFile& file);

/// What those pixels mean by T.832 A.7.18 and C.2, still premultiplied if they were. Not for
/// integer YCC.
Scene scene_of(const CorpusFile& file);

}  // namespace cudaintra::test
