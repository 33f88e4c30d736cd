// Timed text, whichever standard it came in. Times are in nanoseconds.
#pragma once

#include <string>
#include <vector>

#include "archive/crypto/keys.hpp"
#include "archive/mxf/klv.hpp"

namespace cudaintra::archive {

inline constexpr Ratio kNanoseconds{1000000000, 1};

struct TextStyle {
  bool is_italic = false, is_bold = false, is_underlined = false;

  bool operator==(const TextStyle&) const = default;
};

struct TextRun {
  std::string text;
  TextStyle style{};
};

/// All that is on the screen for a while. Its lines are parted by line feeds.
struct Caption {
  uint64_t begin = 0, end = 0;
  std::vector<TextRun> runs{};
  unsigned track = 0;
};

/// What a document says, as its reader finds it.
struct TextDocument {
  struct TimedRun {
    TextRun run;
    uint64_t begin = 0, end = 0;
    /// Runs with the same number share a line. Lines are shown by their height from the top, in
    /// percent, and then in order.
    unsigned line = 0;
    double height = 0;
  };

  std::vector<TimedRun> runs;
  std::string language;
  bool has_images = false;
  /// Subtitles that were left out, since their times cannot be read.
  unsigned untimed = 0;

  /// Takes any white space for one blank. Throws Error over the limit.
  void add(std::string_view text, TimedRun place);
};

/// A document's captions. These never overlap, although its subtitles may.
class Subtitles {
 public:
  Subtitles() = default;
  explicit Subtitles(TextDocument document);
  /// From an XML file or an MXF track file. Throws KeyError, or another std::runtime_error.
  static Subtitles load(const std::string& path, const KeyRing& keys);
  /// Throws Error.
  static Subtitles parse(Bytes xml);

  [[nodiscard]] const TextDocument& document() const { return document_; }
  /// Those that are shown at any time from `begin` until `end`.
  [[nodiscard]] std::vector<Caption> between(uint64_t begin, uint64_t end) const;

 private:
  struct Screen {
    uint64_t begin = 0, end = 0;
    /// Into the document's.
    std::vector<uint32_t> runs{};
  };

  [[nodiscard]] Caption caption_of(const Screen& screen) const;

  TextDocument document_;
  std::vector<Screen> screens_;
};

}  // namespace cudaintra::archive
