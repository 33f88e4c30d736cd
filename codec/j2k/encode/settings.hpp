#pragma once

#include <optional>

#include "codec/j2k/j2k.hpp"
#include "codec/j2k/syntax/parameters.hpp"
#include "codec/pixels/raw_format.hpp"

namespace cudaintra::j2k {

struct EncodeSettings {
  enum class Mode : uint8_t { lossless, quality, size };
  enum class Profile : uint8_t { none, imf, dicom };

  static constexpr unsigned kBestQuality = 100;

  /// Empty if nothing is, whatever the pictures are.
  [[nodiscard]] std::string what_is_wrong() const;
  /// The levels for these pictures. Throws Error if they cannot be encoded so.
  [[nodiscard]] unsigned levels_for(const RawFormat& format) const;

  Mode mode = Mode::lossless;
  unsigned quality = 90;
  /// With its boxes.
  uint64_t frame_bytes = 0;
  Profile profile = Profile::none;
  std::optional<unsigned> levels{};
  unsigned block_width = 64, block_height = 64;
  Progression progression = Progression::rpcl;
  Wrapping wrapping = Wrapping::codestream;
};

}  // namespace cudaintra::j2k
