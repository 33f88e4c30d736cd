#pragma once

#include "archive/byte_source.hpp"
#include "archive/track.hpp"

namespace cudaintra::jobs {

/// One picture of a track: a codestream, or one for each field.
struct CodedFrame {
  struct Codestream {
    archive::Blob blob;
    /// Within the blob.
    Bytes bytes;
  };

  /// Only missing frames come in runs.
  archive::FrameRange frames;
  /// Empty if there is none to be had. `damage` then says why.
  std::vector<Codestream> codestreams{};
  std::string damage{};
};

/// Reads a track a picture at a time. Of a stereoscopic one it reads the left eye.
class FrameReader {
 public:
  /// Throws std::runtime_error. The source must outlive the reader.
  FrameReader(const archive::TrackSource& source, archive::FrameRange range)
      : track_(archive::open_track(source, range)), info_(track_->info()) {}

  [[nodiscard]] const archive::TrackInfo& info() const { return info_; }
  /// Empty at the end. Throws std::runtime_error if the rest cannot be read.
  std::optional<CodedFrame> next();

 private:
  void load(const archive::Element& element, CodedFrame& frame);

  std::unique_ptr<archive::Track> track_;
  archive::TrackInfo info_;
  std::shared_ptr<HostPool> memory_ = std::make_shared<HostPool>();
};

}  // namespace cudaintra::jobs
