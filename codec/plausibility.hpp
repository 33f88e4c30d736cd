// A damaged header can describe a valid picture of any size. These find that out before memory is
// spent on it.
#pragma once

#include "codec/codec.hpp"

namespace cudaintra {

/// Whether the picture is large, and far larger than frames of so many bytes usually hold.
bool outsizes_its_data(const ImageInfo& image, Bytes frame);

/// Throws Error if the frame's data is all there, and does not fit its header. As slow as planning.
void check_data_fits(const Codec& codec, Bytes frame, const DecodeOptions& options,
                     const ImageInfo& image);

/// As Codec::inspect, for a frame that is about to be decoded. Checks one that outsizes its data.
FrameHeader inspect_for_decoding(const Codec& codec, Bytes frame, const DecodeOptions& options);

}  // namespace cudaintra
