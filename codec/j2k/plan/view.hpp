#pragma once

#include "codec/image/view.hpp"
#include "codec/j2k/syntax/codestream.hpp"

namespace cudaintra::j2k {

/// How far the longer filter's synthesis reaches. Within it of a window's edge, samples are wrong.
inline constexpr unsigned kFilterReach = 4;

/// The codestream's components, reduced and cropped as the options ask. Throws Error, also if more
/// must be decoded for that than they allow.
ImageInfo view_of(const MainHeader& header, const DecodeOptions& options);

/// The columns and rows of tiles that it is decoded from.
Rect tiles_in_view(const MainHeader& header, const ImageInfo& view, const DecodeOptions& options);

/// The pixels that are decoded for it, without the filters' margin.
uint64_t decoded_pixels(const ImageInfo& view, const DecodeOptions& options);

inline bool is_whole(const ImageInfo& view, const DecodeOptions& options) {
  return decoded_pixels(view, options) == uint64_t{view.coded_width} * view.coded_height;
}

}  // namespace cudaintra::j2k
