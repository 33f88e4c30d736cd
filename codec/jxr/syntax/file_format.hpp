// The tag-based file format (T.832 Annex A), and what a frame holds once it is unwrapped.
#pragma once

#include <optional>

#include "codec/jxr/jxr.hpp"
#include "codec/jxr/syntax/headers.hpp"
#include "codec/jxr/syntax/pixel_formats.hpp"

namespace cudaintra::jxr {

/// A file's first image, or a bare codestream.
struct Frame {
  Wrapping wrapping = Wrapping::codestream;
  Codestream image;
  std::optional<Codestream> planar_alpha;
  /// `none` also if the pixel format has no place for the alpha that is coded.
  AlphaMode alpha = AlphaMode::none;
  /// Null if none describes the codestream.
  const NamedFormat* format = nullptr;
  uint8_t orientation = 0;
  Bytes icc_profile;
  /// Why the planar alpha that the directory lists is left out.
  std::string damage;
};

/// Throws Error.
Frame read_frame(Bytes bytes);

}  // namespace cudaintra::jxr
