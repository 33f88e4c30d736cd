// The JPH file format (T.814 Annex D), which is JP2 under another brand.
#pragma once

#include <string_view>

#include "codec/j2k/encode/data.hpp"
#include "codec/j2k/j2k.hpp"
#include "codec/pixels/raw_format.hpp"

namespace cudaintra::j2k {

/// What surrounds a codestream.
struct Wrapper {
  /// With the colour labels of the pictures.
  static Wrapper of(Wrapping wrapping, const RawFormat& format);
  /// With the boxes of the frame that it is made from. If that has none, a file says that its
  /// colour space is unknown. Throws Error.
  static Wrapper of(Wrapping wrapping, Bytes source);

  /// Whether the codestream is in a box, which lies between the others.
  bool has_box = false;
  Data before{}, after{};
};

void write_box_head(Data& out, std::string_view type, size_t content_bytes);

}  // namespace cudaintra::j2k
