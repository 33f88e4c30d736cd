// What a frame is decoded into, and where.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "codec/image/image.hpp"
#include "codec/pixels/presentation.hpp"
#include "codec/pixels/tensor.hpp"

namespace cudaintra {

struct Plane {
  uint8_t* data = nullptr;
  size_t pitch = 0;
};

/// How the codestream's own components are stored, with no colour handling. Signed ones keep their
/// sign, and floating-point ones their bits.
struct ComponentLayout {
  /// Of a sample: 1, 2 or 4, and enough for every component. 0 is the least for each.
  uint8_t bytes = 4;
  /// One plane for all components, which must be alike in size and in bytes.
  bool interleaved = false;
  /// Each component's place in an interleaved pixel. Empty keeps their order.
  std::vector<uint16_t> places{};

  [[nodiscard]] uint8_t bytes_of(SampleType type) const {
    if (bytes != 0) return bytes;
    if (type.depth > 16) return 4;
    return type.depth > 8 ? 2 : 1;
  }
  bool operator==(const ComponentLayout&) const = default;
};

/// What a frame is decoded into. Frames of one shape share it.
struct OutputSpec {
  ImageInfo image;
  /// Null asks for the codestream's components, stored as `layout` says.
  const PixelFormat* format = nullptr;
  /// Unused without a format.
  Presentation presentation;
  ComponentLayout layout{};
  /// With a format, pixels beyond these are cropped.
  uint32_t most_columns = UINT32_MAX, most_rows = UINT32_MAX;
  /// If set, this is the output. It is made from the above, which must be planar.
  std::optional<Tensor> tensor{};

  [[nodiscard]] uint32_t width() const { return std::min(image.width, most_columns); }
  [[nodiscard]] uint32_t height() const { return std::min(image.height, most_rows); }
};

struct Destination {
  std::vector<Plane> planes;
  bool on_device = false;
  /// Device memory is written only after the work queued so far on this CUDA stream. Null is the
  /// legacy default stream, which stands for every blocking stream of the context.
  void* readers = nullptr;
  /// A CUDA event that stands in for `readers`, if set.
  void* ready = nullptr;
  /// Host memory that a GPU can copy into.
  bool is_pinned = false;
};

}  // namespace cudaintra
