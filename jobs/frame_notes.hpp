#pragma once

#include <map>

#include "codec/codec.hpp"
#include "codec/j2k/profile.hpp"
#include "jobs/report.hpp"

namespace cudaintra::jobs {

/// What is worth knowing of a frame, although it decodes.
struct FrameTraits {
  uint32_t width = 0, height = 0;
  /// Such as "JPEG 2000, 2048x1080, 3 x 12 bits".
  std::string format;
  j2k::Conformance conformance{};
  /// What its own profile allows a frame.
  std::optional<uint64_t> most_bytes{};
  /// Decoders round it in their own ways.
  bool is_lossy = false;

  [[nodiscard]] bool conforms() const;
};

/// Reads the headers. Throws Error, which says so if the bytes are of no codec at all.
ImageInfo inspect_frame(Bytes frame, const DecodeOptions& options);
/// `image` is what that gave.
FrameTraits traits_of(Bytes frame, const DecodeOptions& options, const ImageInfo& image,
                      const archive::TrackInfo& track, std::optional<j2k::Delivery> delivery);

/// Turns one track's traits into few findings: one for each run of frames. Frames come in order.
class FrameNotes {
 public:
  std::vector<Problem> add(uint64_t frame, const std::string& label, const FrameTraits& traits);
  /// Also makes it ready for another track.
  std::vector<Problem> finish();

 private:
  std::vector<Problem> end_runs_before(uint64_t frame);

  std::string format_;
  std::vector<uint8_t> parameters_;
  /// By their rules.
  std::map<std::string, Problem> runs_;
};

}  // namespace cudaintra::jobs
