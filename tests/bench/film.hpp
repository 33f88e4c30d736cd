#pragma once

#include "tests/bench/harness.hpp"
#include "tests/support/process.hpp"

namespace cudaintra::bench {

/// A clip, repeated, at 24 fps, in temporary files that last as long as this object.
class Film {
 public:
  enum class Form : uint8_t { picture_track, package, encrypted_package };

  static constexpr unsigned kRate = 24;

  /// A package has three reels, with 5.1 sound.
  Film(const Clip& clip, size_t frames, Form form);
  /// Nine reels of twenty minutes. It has their true numbers of frames, but each is a stand-in of
  /// a few bytes with a few samples of sound.
  static std::unique_ptr<Film> three_hours();

  /// Of the track or the package, with any key.
  [[nodiscard]] const std::string& uri() const { return uri_; }

 private:
  Film() = default;
  void write_playlist(unsigned reels, size_t reel_frames, unsigned distinct_reels,
                      bool is_encrypted);

  test::TempFolder folder_;
  std::string uri_;
};

}  // namespace cudaintra::bench
