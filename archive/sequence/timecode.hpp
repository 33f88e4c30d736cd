// Timecodes (ST 12-1).
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace cudaintra::archive {

struct Timecode {
  unsigned hours = 0, minutes = 0, seconds = 0, frames = 0;

  /// From eight decimal digits.
  static Timecode unpack(uint64_t digits);
  /// From "HH:MM:SS:FF", with any separators. Empty unless it is a time of day.
  static std::optional<Timecode> parse(const std::string& text);
  bool operator==(const Timecode&) const = default;
  [[nodiscard]] bool is_time_of_day() const { return hours < 24 && minutes < 60 && seconds < 60; }
};

/// That of a film's first frame.
struct StartTimecode {
  Timecode code{};
  /// Frames in a second, rounded up; zero if they are the film's own.
  unsigned rate = 0;
  bool drops_frames = false;
};

/// How timecodes count frames.
class TimecodeScale {
 public:
  /// Only multiples of 30 can drop frames.
  TimecodeScale(unsigned rate, bool drops_frames)
      : rate_(rate), dropped_(drops_frames && rate % 30 == 0 ? rate / 15 : 0) {}
  /// File names do not say how they count. This is the scale, among those that are in use, that
  /// leaves them the fewest gaps.
  explicit TimecodeScale(std::span<const Timecode> codes);

  /// Whether the codes reach the end of a second and the start of one, at a standard rate.
  [[nodiscard]] bool is_evident() const { return is_evident_; }
  [[nodiscard]] StartTimecode start_at(uint64_t frame) const {
    return {code_of(frame), rate_, dropped_ != 0};
  }
  [[nodiscard]] uint64_t frame_of(const Timecode& code) const;
  [[nodiscard]] Timecode code_of(uint64_t frame) const;
  /// Such as "01:00:59:23".
  [[nodiscard]] std::string spell(uint64_t frame) const;

 private:
  unsigned rate_ = 0;
  /// How many numbers are left out as a minute starts, but for every tenth.
  unsigned dropped_ = 0;
  bool passes_midnight_ = false, is_evident_ = false;
};

/// The timecode of each frame of a film.
class FilmTimecodes {
 public:
  /// `rate` is in frames a second.
  FilmTimecodes(const StartTimecode& start, double rate);

  [[nodiscard]] bool drops_frames() const { return drops_frames_; }
  [[nodiscard]] Timecode code_of(uint64_t frame) const { return scale_.code_of(first_ + frame); }
  [[nodiscard]] std::string spell(uint64_t frame) const { return scale_.spell(first_ + frame); }
  /// Empty if the film never shows it, within a day of its start.
  [[nodiscard]] std::optional<uint64_t> frame_of(const Timecode& code) const;

 private:
  unsigned counted_;
  bool drops_frames_;
  TimecodeScale scale_;
  uint64_t first_ = 0;
};

}  // namespace cudaintra::archive
