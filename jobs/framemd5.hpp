// Checksums of frames, laid out as FFmpeg's decoder and its framemd5 muxer do.
#pragma once

#include <span>
#include <string>

#include "archive/track.hpp"
#include "codec/pixels/output_spec.hpp"
#include "jobs/files.hpp"

namespace cudaintra::jobs {

struct Checksum {
  size_t bytes = 0;
  std::string md5;
};

/// What a JPEG 2000 frame must be decoded into for `ffmpeg_checksum`.
ComponentLayout ffmpeg_layout(const ImageInfo& image, bool container_says_yuv);

/// `pixels` are the planes, end to end, and are changed.
Checksum ffmpeg_checksum(const OutputSpec& output, std::span<uint8_t> pixels);

inline constexpr std::string_view kFrameMd5Signature = "#format: frame checksums";

class FrameMd5File {
 public:
  /// Throws rather than overwrite anything but an earlier list of checksums.
  FrameMd5File(std::string path, bool has_several_tracks);

  void start_track(const archive::TrackInfo& track);
  /// `position` counts the track's codestreams.
  void add(uint64_t position, uint32_t width, uint32_t height, const Checksum& checksum);
  /// Only the list of a run that found no problem replaces an earlier one, and another goes beside
  /// it. Returns where it is, or nothing if such a list had no line. Throws if it cannot be
  /// written.
  std::string close(bool is_good);
  /// Says in the list that it ends too soon.
  void mark_incomplete() const { write("#incomplete\n"); }

 private:
  void write_track_header(uint32_t width, uint32_t height);
  void write(const std::string& text) const;

  std::string path_;
  bool has_several_tracks_;
  OutputFile file_;
  /// Until its header is written.
  std::optional<archive::TrackInfo> new_track_;
  int stream_ = -1;
};

}  // namespace cudaintra::jobs
