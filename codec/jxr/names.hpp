// Words for what a Summary says, shared by caps, tags and the command.
#pragma once

#include <array>

#include "codec/jxr/jxr.hpp"

namespace cudaintra::jxr {

inline const char* name_of(AlphaMode alpha) {
  if (alpha == AlphaMode::none) return "none";
  return alpha == AlphaMode::planar ? "planar" : "interleaved";
}

/// As GStreamer's `image-orientation` tag has it: a flip of left and right, then a clockwise turn.
/// T.832 Table 21 turns first.
inline const char* orientation_name(unsigned orientation) {
  constexpr std::array kNames{"rotate-0",  "flip-rotate-180", "flip-rotate-0",   "rotate-180",
                              "rotate-90", "flip-rotate-90",  "flip-rotate-270", "rotate-270"};
  return kNames.at(orientation);
}

}  // namespace cudaintra::jxr
