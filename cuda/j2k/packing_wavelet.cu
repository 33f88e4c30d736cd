// Last wavelet levels that go on to a SpanFormat, which spares a film's frames a pass over memory.
// They start at the picture's origin, and their subbands are narrow.
#include <cmath>

#include "cuda/j2k/wavelet_level.cuh"
#include "cuda/output/span_coder.cuh"

namespace cudaintra::cuda {
namespace {

using namespace wavelet;

template <typename Filter>
__device__ uint32_t sample_code(typename Filter::Sample sample, int depth) {
  const int32_t half = 1 << (depth - 1);
  return clamped(Filter::to_integer(sample), -half, half - 1) + half;
}

/// A lane's columns of one plane. A column has `kCodes` codes side by side.
template <int kCodes = 1>
class PlaneColumns {
 public:
  __device__ PlaneColumns(const Patch& patch, int job, const SpanFormat& format)
      : format_(format),
        origin_(patch.jobs[job].target.data + patch.x * kCodes * format.bytes),
        pitch_(patch.jobs[job].target.pitch) {}

  template <bool kRegular>
  __device__ void write(const Patch& patch, int y,
                        const uint32_t (&codes)[kColumns * kCodes]) const {
    if (!patch.writes()) return;
    format_.bytes == 1 ? write_as<kRegular, uint8_t>(patch, y, codes)
                       : write_as<kRegular, uint16_t>(patch, y, codes);
  }

 private:
  template <bool kRegular, typename Code>
  __device__ void write_as(const Patch& patch, int y, const uint32_t* codes) const {
    Vector<Vector<Code, kCodes>, kColumns> columns;
    UNROLL
    for (int i = 0; i < kColumns * kCodes; ++i)
      columns.at[i / kCodes].at[i % kCodes] = static_cast<Code>(codes[i]);
    store_columns<kRegular>(patch, origin_ + y * pitch_, sizeof(columns.at[0]), columns);
  }

  const SpanFormat& format_;
  uint8_t* origin_;
  size_t pitch_;
};

/// What the writers here share. A SpanFormat's rows are aligned.
template <typename Filter, int kJobs, bool kXyz, int kLeft = 1>
struct PackingWriter {
  static constexpr int kJoined = kJobs, kLeftLanes = kLeft;
  using Coder = PixelCoder<kXyz>;
  using Lifting = Filter;

  [[nodiscard]] __device__ static bool takes_vectors() { return true; }
};

using Cinema = j2k::Irreversible97;

/// As `sample_code`, but rounded as in `round_code`.
__device__ uint32_t cinema_code(float sample) {
  constexpr float kHalf = 1 << (ColorTables::kDepth - 1);
  const float whole = fminf(fmaxf(sample, -kHalf), kHalf - 1) + (0x1p23F + kHalf);
  uint32_t bits = 0;
  memcpy(&bits, &whole, sizeof bits);
  return bits - 0x4B000000;
}

__device__ void read_xyz(Row<Cinema> (&rows)[3], int x, uint32_t (&color)[3]) {
  Cinema::to_rgb(rows[0].at[x], rows[1].at[x], rows[2].at[x]);
  UNROLL
  for (int i = 0; i < 3; ++i) color[i] = cinema_code(rows[i].at[x]);
}

class XyzAsPlanar : public PackingWriter<Cinema, 3, true> {
 public:
  __device__ XyzAsPlanar(const Patch& patch, const SpanFormat& format, const Coder& coder)
      : coder_(coder), planes_{{patch, 0, format}, {patch, 1, format}, {patch, 2, format}} {}

  template <bool kRegular>
  __device__ void write(const Patch& patch, int y, Row<Cinema> (&rows)[kJoined]) const {
    uint32_t codes[3][kColumns];
    UNROLL
    for (int x = 0; x < kColumns; ++x) {
      uint32_t color[3];
      read_xyz(rows, x, color);
      coder_.convert(color);
      UNROLL
      for (int i = 0; i < 3; ++i) codes[i][x] = coder_.stored(color[i]);
    }
    UNROLL
    for (int i = 0; i < 3; ++i) planes_[i].write<kRegular>(patch, y, codes[i]);
  }

 private:
  Coder coder_;
  PlaneColumns<> planes_[3];
};

/// The chroma filter takes the pixel left of a lane, which the outermost lane cannot finish.
class XyzAsSemiplanar : public PackingWriter<Cinema, 3, true, WaveletKind::kFilteringLeftLanes> {
 public:
  __device__ XyzAsSemiplanar(const Patch& patch, const SpanFormat& format, const Coder& coder)
      : coder_(coder), luma_(patch, 0, format), chroma_(patch, 1, format) {}

  template <bool kRegular>
  __device__ void write(const Patch& patch, int y, Row<Cinema> (&rows)[kJoined]) {
    Codes pixels[kColumns];
    uint32_t codes[kColumns];
    UNROLL
    for (int x = 0; x < kColumns; ++x) {
      uint32_t color[3];
      read_xyz(rows, x, color);
      pixels[x] = coder_.yuv<1>(color[0], color[1], color[2]);
      codes[x] = coder_.stored(pixels[x].at[0]);
    }
    luma_.write<kRegular>(patch, y, codes);

    const Codes& last = pixels[kColumns - 1];
    const Codes left{{0, warp::from_left(last.at[1]), warp::from_left(last.at[2]), 0}};
    if (y % 2 == 0) sums_ = {};
    if (patch.x > 0) sums_.add(-1, left);
    UNROLL
    for (int x = 0; x < kColumns; ++x) sums_.add(x, pixels[x]);
    if (y % 2 == 0) return;
    UNROLL
    for (int i = 0; i < kColumns; ++i) codes[i] = coder_.stored(sums_.mean(i, patch.x == 0));
    chroma_.write<kRegular>(patch, y / 2, codes);
  }

 private:
  Coder coder_;
  PlaneColumns<> luma_, chroma_;
  ChromaSums<kColumns, 1> sums_;
};

/// From 4:2:2. The luma needs only a shift, so it has a plain last level.
template <typename Filter>
class ChromaAsSemiplanar : public PackingWriter<Filter, 2, false> {
 public:
  __device__ ChromaAsSemiplanar(const Patch& patch, const SpanFormat& format,
                                const PixelCoder<false>& coder)
      : coder_(coder), depth_(format.source_depth), chroma_(patch, 0, format) {}

  template <bool kRegular>
  __device__ void write(const Patch& patch, int y, Row<Filter> (&rows)[2]) {
    if (y % 2 == 0) sums_ = {};
    UNROLL
    for (int x = 0; x < kColumns; ++x) {
      sums_.add(2 * x, coder_.yuv<2>(0, sample_code<Filter>(rows[0].at[x], depth_),
                                     sample_code<Filter>(rows[1].at[x], depth_)));
    }
    if (y % 2 == 0) return;
    uint32_t codes[2 * kColumns];
    UNROLL
    for (int i = 0; i < 2 * kColumns; ++i) codes[i] = coder_.stored(sums_.mean(i, false));
    chroma_.write<kRegular>(patch, y / 2, codes);
  }

 private:
  PixelCoder<false> coder_;
  int depth_;
  PlaneColumns<2> chroma_;
  ChromaSums<2 * kColumns, 2> sums_;
};

/// On each multiprocessor. XYZ as NV12 is 6% faster with a third, although that limits its
/// registers.
template <typename Writer>
constexpr int kLeastGroups = std::is_same_v<Writer, XyzAsSemiplanar> ? 3 : 1;

template <typename Writer>
__global__ void __launch_bounds__(kWarps* kWarpSize, kLeastGroups<Writer>)
    synthesize_and_pack(const WaveletLaunch work, const __grid_constant__ SpanFormat format) {
  const typename Writer::Coder coder(format);
  if (warp::index_in_grid() >= work.patches) return;
  const Patch patch = find_patch<Writer::kJoined, Writer::kLeftLanes>(work, warp::index_in_grid());
  Writer writer(patch, format, coder);
  synthesize_patch<typename Writer::Lifting, int16_t>(patch, writer);
}

auto packing_kernel(const WaveletKind& kind) {
  if (kind.packs->is_xyz()) {
    return kind.packs->is_semiplanar ? synthesize_and_pack<XyzAsSemiplanar>
                                     : synthesize_and_pack<XyzAsPlanar>;
  }
  return kind.reversible ? synthesize_and_pack<ChromaAsSemiplanar<j2k::Reversible53>>
                         : synthesize_and_pack<ChromaAsSemiplanar<j2k::Irreversible97>>;
}

}  // namespace

void launch_packing_wavelet(const WaveletKind& kind, const WaveletLaunch& work,
                            cudaStream_t stream) {
  assert(work.patches > 0 && work.patch_height % 2 == 0 && work.job_count % kind.joined == 0);
  assert(kind.narrow && kind.packs && !(kind.packs->is_xyz() && kind.reversible));
  launch(packing_kernel(kind), ceil_div(work.patches, kWarps), kWarps * kWarpSize, stream, work,
         *kind.packs);
}

}  // namespace cudaintra::cuda
