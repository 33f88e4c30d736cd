#pragma once

#include <compare>
#include <optional>

#include "codec/pixels/pixels.hpp"

namespace cudaintra::cuda {

/// One of the packings that films commonly need, less its addresses: cinema XYZ as planar RGB, or
/// any 16-bit planes as NV12 or P010. Kernels make these a span of pixels at a time.
struct SpanFormat {
  /// Null unless the source is XYZ.
  const ColorTables* tables = nullptr;
  bool is_semiplanar = false, has_matrix = false;
  /// Of the source.
  uint8_t chroma_dx = 1, source_depth = 0;
  /// Of the codes before the matrix.
  uint8_t depth = 0;
  /// Of the codes as they are stored.
  uint8_t bytes = 0, shift = 0;
  ColorMatrix matrix{};
  float top = 0;

  [[nodiscard]] bool is_xyz() const { return tables != nullptr; }
  auto operator<=>(const SpanFormat&) const = default;
};

/// Empty for any other packing, and where rows are not aligned to 16 bytes.
std::optional<SpanFormat> span_format(const Packing& packing);

}  // namespace cudaintra::cuda
