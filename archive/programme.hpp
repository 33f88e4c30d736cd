// What a player plays: a picture with its sound and its subtitles, from a file or a package.
#pragma once

#include <utility>

#include "archive/mxf/track.hpp"
#include "archive/sound/span.hpp"
#include "archive/text/subtitles.hpp"

namespace cudaintra::archive {

struct ProgrammeInfo {
  struct Sound {
    /// At the start.
    std::shared_ptr<const SoundFormat> format;
    std::string language{};
  };

  /// In frames. A reel has its markers, which have no length.
  struct Chapter {
    std::string title;
    uint64_t begin = 0, end = 0;
    std::vector<Chapter> markers{};
  };

  const char* container = "MXF";
  /// Empty unless it is a composition.
  std::string id{}, title{};
  /// Of the picture. Sound alone is cut into units too.
  Ratio rate{};
  /// At the start. Null if there is only sound.
  std::shared_ptr<const MxfTrack> picture{};
  std::vector<Sound> sound{};
  std::vector<std::string> subtitle_languages{};
  StartTimecode timecode{};
  std::vector<Chapter> chapters{};
  bool is_encrypted = false;
  /// Every Essence has its file, and so can be read on any thread.
  bool is_in_files = true;
};

/// A frame, and all that plays while it is shown. It has been found, but not read.
struct EditUnit {
  /// Null if there is only sound.
  std::shared_ptr<const MxfTrack> picture{};
  /// As in MxfFrame.
  std::vector<Essence> elements{};
  std::string damage{};
  std::vector<SoundSpan> sound{};
  /// Whole, so they come again with each frame that they are shown on.
  std::vector<Caption> captions{};
};

class Programme {
 public:
  virtual ~Programme() = default;

  [[nodiscard]] const ProgrammeInfo& info() const { return info_; }
  /// As stated, until the end has been reached. Zero if unknown.
  [[nodiscard]] virtual uint64_t frame_count() const = 0;
  /// In nanoseconds, if it ends within its last unit.
  [[nodiscard]] virtual std::optional<uint64_t> exact_duration() const { return std::nullopt; }
  /// Empty past the end. Throws Error, and whatever the source throws.
  virtual std::optional<EditUnit> unit(uint64_t number) = 0;
  /// Once `unit` has come back empty: how it ends too soon, if it does.
  [[nodiscard]] virtual std::string shortfall() const { return ""; }

  /// What the user should be told, in sentences, since the last call.
  std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

 protected:
  ProgrammeInfo info_;
  std::vector<std::string> notes_;
};

}  // namespace cudaintra::archive
