// What a caller asks to have made of an image's samples.
#pragma once

#include <vector>

#include "api/cudaintra.h"
#include "codec/pixels/presentation.hpp"

namespace cudaintra::api {

/// A checked copy of a cudaintra_shaping.
struct Shaping {
  Shaping() = default;
  /// Throws InvalidArgument.
  explicit Shaping(const cudaintra_shaping& asked);

  bool is_given = false;
  ColorOptions color;
  cudaintra_conversion conversion = CUDAINTRA_CONVERT_NOTHING;
  bool pads = false;
  std::vector<uint32_t> channels;
  std::optional<cudaintra_sample_type> float_type;
  /// Of one length: one for all channels, or one for each.
  std::vector<float> scales{1}, offsets{0};
};

/// The size that an image is padded to, and where it starts in that, after any reduction. Empty for
/// no padding.
using Canvas = Region;

}  // namespace cudaintra::api
