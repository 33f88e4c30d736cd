// The JP2 file format (T.800 Annex I).
#pragma once

#include "codec/j2k/j2k.hpp"

namespace cudaintra::j2k {

struct Boxes {
  Wrapping wrapping = Wrapping::codestream;
  Bytes codestream;
  /// The contents of the JP2 header box, if there is one.
  Bytes header;
  /// The file's boxes before its codestream. Some writers leave parts of the header among them.
  Bytes outer{};
};

/// Tells the wrapping from the bytes.
Boxes unwrap(Bytes frame);

/// Of a JP2 file. Empty if its codestream box has no length that can be trusted.
Bytes boxes_after_codestream(Bytes file, const Boxes& boxes);

/// Adds the colour space and channels of a JP2 header box to an image that has its components.
void read_jp2_header(const Boxes& boxes, ImageInfo& image);

}  // namespace cudaintra::j2k
