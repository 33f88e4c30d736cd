// The lists of the corpus's JPEG XR files, with the hashes of other decoders' pixels.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "codec/jxr/jxr.hpp"
#include "tests/support/process.hpp"

namespace cudaintra::test {

inline constexpr const char* kRealFiles = "jxr/manifest.tsv";
inline constexpr const char* kConformanceStreams = "jxr/t834-manifest.tsv";

struct CorpusFile {
  std::string path;
  uint32_t width = 0, height = 0;
  /// jxrlib's name for the pixel format.
  std::string format;
  std::string features;
  /// The reference decoder's, or jxrlib's where that is the only one or the stream is HD Photo.
  std::string sha256;

  [[nodiscard]] bool is(std::string_view part) const {
    return format.find(part) != std::string::npos;
  }
  [[nodiscard]] bool is_linear() const { return is("Half") || is("Float") || is("FixedPoint"); }
  [[nodiscard]] bool has_alpha() const { return is("Alpha") || is("RGBA") || is("BGRA"); }
};

/// Empty if there is no such file.
std::vector<CorpusFile> read_manifest(const std::filesystem::path& manifest);

/// The hash that a manifest would give for a file's own pixels.
std::string manifest_hash(const jxr::Summary& summary, Data pixels);

}  // namespace cudaintra::test
