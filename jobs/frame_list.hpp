// An earlier `framemd5` list, ours or FFmpeg's, beside the frames that are decoded now.
#pragma once

#include <map>

#include "jobs/report.hpp"

namespace cudaintra::jobs {

class FrameList {
 public:
  /// Throws Error.
  FrameList(std::string path, std::span<const std::string_view> lines);

  /// Tracks take the list's video streams by name, or else
  /// in order. `range` is the part of each that is decoded.
  void start_track(const archive::TrackInfo& track, archive::FrameRange range);
  /// `position` counts the track's codestreams, and ascends. These return what they find wrong.
  std::vector<Problem> compare(uint64_t position, const std::string& md5, bool is_lossy);
  std::vector<Problem> finish_track();
  /// The streams that no track has taken.
  [[nodiscard]] std::vector<Problem> finish() const;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  struct Stream {
    std::string source;
    bool is_video = true, is_taken = false;
    /// By position.
    std::map<uint64_t, std::string> checksums{};
  };

  void read_field(std::string_view line);
  void read_checksum(std::string_view line, size_t number);
  Stream* stream_for(const std::string& name);
  /// Those of the current stream that come before `position` and were not met.
  std::vector<Problem> missing_before(uint64_t position);

  std::string path_;
  bool is_ours_ = false;
  std::map<uint64_t, Stream> streams_;

  /// For the current track. Its stream is chosen at its first frame.
  archive::TrackInfo track_;
  archive::FrameRange range_;
  std::optional<Stream*> stream_;
  uint64_t next_ = 0;
  bool has_given_up_ = false;
};

}  // namespace cudaintra::jobs
