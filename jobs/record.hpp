// What a job's work hands to its bookkeeping, which may be on another machine.
#pragma once

#include <functional>

#include "jobs/frame_notes.hpp"
#include "jobs/framemd5.hpp"

namespace cudaintra::jobs {

/// Of a transcode.
struct Totals {
  /// Codestreams that were written, and those that an earlier run had written.
  uint64_t written = 0, found = 0;
  uint64_t bytes_before = 0, bytes_after = 0;

  void add(const Totals& other) {
    written += other.written;
    found += other.found;
    bytes_before += other.bytes_before;
    bytes_after += other.bytes_after;
  }
};

/// What was found of one codestream, or one thing to report. Records come in order.
struct Record {
  /// As in a Share.
  size_t subject = 0;
  /// Set in the first record of a track.
  std::optional<archive::TrackInfo> new_track{};
  std::optional<archive::FrameRange> frames{};
  /// Among the track's codestreams.
  uint64_t position = 0;
  std::string label{};
  std::vector<Problem> problems{};
  std::optional<FrameTraits> traits{};
  std::optional<Checksum> checksum{};
  /// Set in the last record of a track that was read to its end, or as far as it can be.
  bool ends_track = false;
  uint64_t bytes = 0, checksums = 0, undecoded_frames = 0;
  Totals recoded{};

  void note(Problem::Kind kind, const std::string& cause) {
    problems.push_back({kind, frames, label, cause});
  }
  void note(const std::exception& error) { note(kind_of(error), cause_of(error)); }
};

using RecordSink = std::function<void(Record)>;

/// A track that ends early, as with a file that cannot be read, has no later stretches: one reader
/// would have gone no further.
class TrackEnds {
 public:
  /// Takes the records in order. False for one that follows its track's end.
  bool admit(const Record& record) {
    if (record.subject == ended_) return false;
    if (record.ends_track) ended_ = record.subject;
    return true;
  }

 private:
  std::optional<size_t> ended_;
};

/// Some of a job's work: a stretch of a track, or all of another file.
struct Share {
  /// Counts the tracks, and then the other files.
  size_t subject = 0;
  archive::FrameRange frames{};

  [[nodiscard]] bool starts(archive::FrameRange range) const { return frames.first <= range.first; }
  [[nodiscard]] bool ends(archive::FrameRange range) const { return frames.last >= range.last; }
};

/// All of so many subjects.
std::vector<Share> whole_shares(size_t subjects);

/// As MessagePack, which keeps names of any encoding. Of a TrackInfo only the name and the kind are
/// kept. A cluster's state file stores this, so its keys may only be added to.
std::vector<uint8_t> pack(std::span<const Record> records);
/// Throws std::runtime_error.
std::vector<Record> unpack(Bytes packed);

}  // namespace cudaintra::jobs
