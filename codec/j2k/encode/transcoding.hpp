// Classic JPEG 2000 as HTJ2K of one layer that decodes to the same samples, lossy or not.
#pragma once

#include <string_view>

#include "codec/j2k/encode/coding.hpp"
#include "codec/j2k/syntax/codestream.hpp"

namespace cudaintra::j2k {

struct TranscodeJob : CodingJob {
  [[nodiscard]] size_t input_bytes() const final { return input.size(); }
  [[nodiscard]] size_t working_bytes() const final;

  Bytes input;
  uint64_t max_pixels = kDefaultMaxPixels;
  Wrapping wrapping = Wrapping::codestream;
  /// For the main header, unless it is empty.
  std::string comment;
};

class Transcoding final : public FrameCoding {
 public:
  /// Leaves in `plan` the classic blocks that fill the list's samples. Throws Error if the frame is
  /// damaged or cannot be recoded.
  Transcoding(const TranscodeJob& job, Plan& plan);

  [[nodiscard]] const BlockList& list() const override { return list_; }
  void take(std::span<const BlockLengths> lengths) override;

 private:
  void add_tile(const ParsedTile& parsed, const MainHeader& header, const Plan& plan);
  void list_blocks(Plan& plan);

  HtCapabilities capabilities_;
  Data main_header_;
  Outline outline_;
  BlockList list_;
  Data missing_planes_;
};

/// For a frame whose classic blocks turn out to be damaged.
Error damaged_block();

/// Whether the main header has that comment. Throws Error.
bool has_comment(Bytes frame, std::string_view comment);

}  // namespace cudaintra::j2k
