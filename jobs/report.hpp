#pragma once

#include <optional>
#include <string>
#include <vector>

#include "archive/track.hpp"
#include "codec/base/log.hpp"

namespace cudaintra::jobs {

/// Or a note, of what was not checked or is merely unusual.
struct Problem {
  /// Records store these numbers.
  enum class Kind : uint8_t {
    damaged,
    missing,
    unreadable,
    unsupported,
    over_limit,
    mismatched,
    nonconforming,
    note
  };

  Kind kind = Kind::damaged;
  /// Empty if it is the track's as a whole.
  std::optional<archive::FrameRange> frames;
  std::string label, cause;
};

/// A name must not break its line or steer the terminal.
std::string printable(std::string text);
/// Everything, for `--verbose`.
Log log_to_stderr();
/// Such as "2 frames".
std::string counted(uint64_t count, const char* noun);
/// Such as "frame 3 (left eye)". Empty for a track as a whole.
std::string place_of(const Problem& problem);
const char* name_of(Problem::Kind kind);
/// Of a file or a frame that could not be read or decoded.
Problem::Kind kind_of(const std::exception& error);
std::string cause_of(const std::exception& error);

/// What verifying finds. A front derives from it to show that as it comes.
class Report {
 public:
  /// Counts each frame once.
  struct Tally {
    uint64_t frames = 0, next = 0;
    uint64_t add(archive::FrameRange range);
  };

  struct FrameSize {
    uint64_t frame = 0, bytes = 0;
  };

  struct Findings {
    archive::TrackInfo track;
    Tally all{}, bad{};
    std::vector<Problem> problems{}, notes{};
    /// Only after `keep_everything`.
    std::vector<FrameSize> sizes{};
    /// What the frames' own profile allows each.
    std::optional<uint64_t> most_bytes{};
  };

  /// Where a run that was interrupted should go on.
  struct Resumption {
    std::string path;
    uint64_t frame = 0;
    /// That come after it, and were not begun.
    size_t later_tracks = 0;

    [[nodiscard]] std::string describe() const;
  };

  /// With `is_strict`, a note fails as a problem does.
  explicit Report(bool is_strict = false) : is_strict_(is_strict) {}
  virtual ~Report() = default;

  /// Every problem, and each frame's size, as a page needs them.
  void keep_everything() { keeps_everything_ = true; }

  void start_track(const archive::TrackInfo& track);
  /// Frames come in order, and may come more than once.
  void count(archive::FrameRange frames);
  /// For a frame whose problem is added later, as part of a run.
  void count_bad(archive::FrameRange frames) { bad_frames_ += tracks_.back().bad.add(frames); }
  void measure(uint64_t frame, uint64_t bytes, std::optional<uint64_t> most_bytes);
  void add(Problem problem);
  /// Of the run as a whole.
  void add_note(const std::string& text) { notes_.push_back(text); }
  /// Files and frames that were compared with a stored checksum.
  void count_checksums(uint64_t count) { checksums_ += count; }
  /// Encrypted frames for which there is no key.
  void count_undecoded(uint64_t frames) { undecoded_frames_ += frames; }
  void interrupt(Resumption resumption) { resumption_ = std::move(resumption); }

  [[nodiscard]] const std::vector<Findings>& tracks() const { return tracks_; }
  [[nodiscard]] uint64_t frames() const { return frames_; }
  [[nodiscard]] uint64_t bad_frames() const { return bad_frames_; }
  [[nodiscard]] uint64_t problem_count() const { return problem_count_; }
  [[nodiscard]] uint64_t note_count() const { return track_notes_ + notes_.size(); }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  [[nodiscard]] uint64_t checksums() const { return checksums_; }
  [[nodiscard]] uint64_t undecoded_frames() const { return undecoded_frames_; }
  [[nodiscard]] const std::optional<Resumption>& resumption() const { return resumption_; }
  /// There was something to verify, all of it was, and there was no problem.
  [[nodiscard]] bool has_passed() const {
    return problem_count_ == 0 && !tracks_.empty() && !resumption_ &&
           (!is_strict_ || note_count() == 0);
  }

  /// One line, which starts with OK, FAILED or INCOMPLETE.
  [[nodiscard]] std::string verdict() const;
  /// The notes that no problem has told, and then the verdict. Each line ends.
  [[nodiscard]] std::string summary(const std::string& processor) const;
  /// With the problems that were kept.
  [[nodiscard]] std::string to_json(const std::string& processor) const;

 protected:
  /// These concern the last track.
  [[nodiscard]] std::string line_of(const Problem& problem) const;
  virtual void on_progress() {}
  /// False if the problem is dealt with, and need not be kept.
  virtual bool on_problem(const Problem& /*problem*/) { return true; }

 private:
  std::vector<Findings> tracks_;
  uint64_t frames_ = 0, bad_frames_ = 0, problem_count_ = 0, track_notes_ = 0;
  uint64_t checksums_ = 0, undecoded_frames_ = 0;
  std::vector<std::string> notes_;
  std::optional<Resumption> resumption_;
  bool is_strict_, keeps_everything_ = false;
};

}  // namespace cudaintra::jobs
