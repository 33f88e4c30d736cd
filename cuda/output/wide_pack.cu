// Packs a SpanFormat. A thread takes eight pixels, so that every access is a vector.
#include "cuda/output/wide_pack.hpp"

#include "cuda/output/span_coder.cuh"

namespace cudaintra::cuda {
namespace {

constexpr int kSpan = 8;
constexpr unsigned kSpanThreads = 256;
/// Enough to fill a GPU, and few enough that copying the tables costs little.
constexpr unsigned kMostSpanGroups = 512;

/// What a kernel is compiled for. A cell of 1 is planar 4:4:4; one of 2 is semi-planar 4:2:0.
template <bool kXyz, int kSourceChromaDx, int kCellSide, typename Code>
struct Shape {
  static constexpr bool kIsXyz = kXyz;
  static constexpr int kChromaDx = kSourceChromaDx, kCell = kCellSide;
  using Output = Code;
};

template <typename Shape>
class SpanWriter {
 public:
  __device__ SpanWriter(const Packing& packing, const SpanFormat& format)
      : packing_(packing), coder_(format) {}

  __device__ void write_planar(uint32_t left, uint32_t y) const {
    const Row row = read_row(left, y);
    Codes8 planes[3];
    UNROLL
    for (int x = 0; x < kSpan; ++x) {
      uint32_t color[3] = {row.first.at[x], row.second.at[x], row.third.at[x]};
      coder_.convert(color);
      UNROLL
      for (int i = 0; i < 3; ++i) planes[i].at[x] = coder_.stored(color[i]);
    }
    UNROLL
    for (int i = 0; i < 3; ++i) put(i, left, y, planes[i]);
  }

  __device__ void write_semiplanar(uint32_t left, uint32_t cell_row) const {
    ChromaSums<kSpan, Shape::kChromaDx> sums;
    NO_UNROLL
    for (uint32_t y = 2 * cell_row; y < 2 * cell_row + 2; ++y) {
      const Row row = read_row(left, y);
      if (sums.kFiltersColumns && left > 0) sums.add(-1, pixel_at(left - 1, y));
      Codes8 luma;
      UNROLL
      for (int x = 0; x < kSpan; ++x) {
        const Codes codes = pixel(row, x);
        luma.at[x] = coder_.stored(codes.at[0]);
        sums.add(x, codes);
      }
      put(0, left, y, luma);
    }
    Codes8 chroma;
    UNROLL
    for (int i = 0; i < kSpan; ++i) chroma.at[i] = coder_.stored(sums.mean(i, left == 0));
    put(1, left / 2, cell_row, chroma);
  }

 private:
  using Codes8 = Vector<typename Shape::Output, kSpan>;
  using Chroma = Vector<uint16_t, kSpan / Shape::kChromaDx>;

  struct Row {
    Vector<uint16_t, kSpan> first;
    Chroma second, third;
  };

  /// Not through the read-only cache, since planar output replaces its source.
  template <typename Samples>
  [[nodiscard]] __device__ Samples get(int source, uint32_t x, uint32_t y) const {
    const uint8_t* at = packing_.sources[source].samples.address(x, y);
    assert(is_aligned_for<Samples>(at));
    return *reinterpret_cast<const Samples*>(at);
  }

  __device__ void put(int channel, uint32_t x, uint32_t y, const Codes8& codes) const {
    uint8_t* at = packing_.writer.targets[channel].address(x, y);
    assert(is_aligned_for<Codes8>(at));
    store(at, codes);
  }

  [[nodiscard]] __device__ Row read_row(uint32_t left, uint32_t y) const {
    return {get<Vector<uint16_t, kSpan>>(0, left, y), get<Chroma>(1, left / Shape::kChromaDx, y),
            get<Chroma>(2, left / Shape::kChromaDx, y)};
  }

  [[nodiscard]] __device__ Codes pixel(const Row& row, int x) const {
    constexpr int kDx = Shape::kChromaDx;
    return coder_.template yuv<kDx>(row.first.at[x], row.second.at[x / kDx], row.third.at[x / kDx]);
  }

  [[nodiscard]] __device__ Codes pixel_at(uint32_t x, uint32_t y) const {
    return coder_.template yuv<1>(get<uint16_t>(0, x, y), get<uint16_t>(1, x, y),
                                  get<uint16_t>(2, x, y));
  }

  const Packing& packing_;
  PixelCoder<Shape::kIsXyz> coder_;
};

template <typename Shape>
__global__ void __launch_bounds__(kSpanThreads, 4)
    pack_spans(const __grid_constant__ Packing packing, const __grid_constant__ SpanFormat format) {
  const SpanWriter<Shape> writer(packing, format);
  const uint32_t across = packing.writer.width / kSpan,
                 spans = across * packing.writer.cells_down();
  for (uint32_t span = blockIdx.x * kSpanThreads + threadIdx.x; span < spans;
       span += kMostSpanGroups * kSpanThreads) {
    if constexpr (Shape::kCell == 1) {
      writer.write_planar(span % across * kSpan, span / across);
    } else {
      writer.write_semiplanar(span % across * kSpan, span / across);
    }
  }
}

using SpanKernel = void (*)(Packing, SpanFormat);

template <typename Code>
SpanKernel semiplanar_kernel(const SpanFormat& format) {
  if (format.is_xyz()) return pack_spans<Shape<true, 1, 2, Code>>;
  return format.chroma_dx == 1 ? pack_spans<Shape<false, 1, 2, Code>>
                               : pack_spans<Shape<false, 2, 2, Code>>;
}

SpanKernel span_kernel(const SpanFormat& format) {
  if (!format.is_semiplanar) return pack_spans<Shape<true, 1, 1, uint16_t>>;
  return (format.bytes == 1 ? semiplanar_kernel<uint8_t> : semiplanar_kernel<uint16_t>)(format);
}

}  // namespace

uint32_t launch_wide_pack(const Packing& packing, cudaStream_t stream) {
  const uint32_t across = packing.writer.width / kSpan;
  const std::optional<SpanFormat> format = span_format(packing);
  if (across == 0 || !format) return 0;
  const uint32_t groups = ceil_div(across * packing.writer.cells_down(), kSpanThreads);
  launch(span_kernel(*format), lesser(groups, kMostSpanGroups), kSpanThreads, stream, packing,
         *format);
  return across * kSpan / packing.writer.cell_width;
}

}  // namespace cudaintra::cuda
