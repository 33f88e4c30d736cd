// The arithmetic of a SpanFormat, on samples in registers. The bytes are those of
// Packing::write_cell.
#pragma once

#include "cuda/output/span_format.hpp"
#include "cuda/runtime/kernel.cuh"

namespace cudaintra::cuda {

struct CinemaTables {
  float to_linear[ColorTables::kTop + 1];
  /// At the format's depth.
  uint16_t root_to_code[ColorTables::kTop + 1];
};

/// The whole thread block calls this.
__device__ inline const CinemaTables* share_cinema_tables(const SpanFormat& format) {
  __shared__ CinemaTables shared;
  for (unsigned i = threadIdx.x; i <= ColorTables::kTop; i += blockDim.x) {
    shared.to_linear[i] = format.tables->linear_for(Curve::cinema)[i];
    shared.root_to_code[i] = rescale_srgb(format.tables->root_to_srgb[i], (1U << format.depth) - 1);
  }
  __syncthreads();
  return warp::opaque_shared(&shared);
}

template <bool kXyz>
class PixelCoder {
 public:
  /// The whole thread block makes one.
  __device__ explicit PixelCoder(const SpanFormat& format)
      : format_(format),
        tables_(kXyz ? share_cinema_tables(format) : nullptr),
        down_(greater(format.source_depth - format.depth, 0)),
        up_(greater(format.depth - format.source_depth, 0)) {}

  /// To the format's depth, and from XYZ to RGB.
  __device__ void convert(uint32_t (&color)[3]) const {
    if constexpr (kXyz) {
      xyz_to_srgb(color, tables_->to_linear, tables_->root_to_code);
    } else {
      UNROLL
      for (uint32_t& value : color) value = value >> down_ << up_;
    }
  }

  /// The same, and on through the matrix. Subsampled sources have none.
  template <int kChromaDx>
  [[nodiscard]] __device__ Codes yuv(uint32_t first, uint32_t second, uint32_t third) const {
    uint32_t color[3] = {first, second, third};
    convert(color);
    const Codes codes{{static_cast<float>(color[0]), static_cast<float>(color[1]),
                       static_cast<float>(color[2]), 0}};
    const bool has_matrix = kChromaDx == 1 && (kXyz || format_.has_matrix);
    return has_matrix ? format_.matrix.apply(codes, 0, format_.top) : codes;
  }

  [[nodiscard]] __device__ uint32_t stored(uint32_t code) const { return code << format_.shift; }
  [[nodiscard]] __device__ uint32_t stored(float code) const { return stored(round_code(code)); }

 private:
  const SpanFormat& format_;
  const CinemaTables* tables_;
  int down_, up_;
};

/// The Cb and Cr of a span's 4:2:0 cells. Add pixels in PixelWriter's order, since sums round: by
/// rows, and each row from the pixel left of the span.
template <int kSpan, int kChromaDx>
class ChromaSums {
 public:
  static constexpr bool kFiltersColumns = kChromaDx == 1;

  /// `x` counts from the span, and is -1 only if columns are filtered and the picture has it.
  __device__ void add(int x, const Codes& codes) {
    if (x % 2 == 0) return add_to(x / 2, 2, codes);
    if (kFiltersColumns && x > 0) add_to(x / 2, 1, codes);
    if (kFiltersColumns && x + 1 < kSpan) add_to((x + 1) / 2, 1, codes);
  }

  /// Cb and Cr take turns.
  [[nodiscard]] __device__ float mean(int i, bool starts_row) const {
    return sums_[i] * (!kFiltersColumns ? 0.25F : (i < 2 && starts_row ? 1 / 6.0F : 0.125F));
  }

 private:
  __device__ void add_to(int cell, float weight, const Codes& codes) {
    sums_[2 * cell] += weight * codes.at[1];
    sums_[2 * cell + 1] += weight * codes.at[2];
  }

  float sums_[kSpan] = {};
};

}  // namespace cudaintra::cuda
