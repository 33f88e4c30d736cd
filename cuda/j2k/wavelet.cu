// Wavelet levels that write samples: the next level's, or through the component transform, the
// output's.
#include "cuda/j2k/wavelet_level.cuh"

namespace cudaintra::cuda {
namespace {

using j2k::PlaneView;
using namespace wavelet;

/// Writes rows as the LL subband of the next level.
template <typename Filter>
class ResultWriter {
 public:
  static constexpr int kJoined = 1;

  __device__ explicit ResultWriter(const Patch& patch) {
    const Level& level = patch.jobs->level;
    pitch_ = ptrdiff_t{level.result.stride} * kBytes;
    origin_ = patch.jobs->coefficients + level.result.offset + (patch.x - level.x0) * kBytes -
              level.y0 * pitch_;
  }

  [[nodiscard]] __device__ bool takes_vectors() const { return true; }

  template <bool kRegular>
  __device__ void write(const Patch& patch, int y, Row<Filter> (&rows)[kJoined]) const {
    if (patch.writes()) store_columns<kRegular>(patch, origin_ + y * pitch_, kBytes, rows[0]);
  }

 private:
  static constexpr int kBytes = sizeof(typename Filter::Sample);
  uint8_t* origin_;
  ptrdiff_t pitch_;
};

/// Takes rows through the component transform, if there is one, to their targets.
template <typename Filter, int kComponents>
class OutputWriter {
 public:
  static constexpr int kJoined = kComponents;

  __device__ explicit OutputWriter(const Patch& patch) : y0_(patch.jobs->level.y0) {
    UNROLL
    for (int job = 0; job < kJoined; ++job) {
      SampleTarget& target = targets_[job] = patch.jobs[job].target;
      if (target.data != nullptr) target.data += (patch.x - patch.jobs->level.x0) * target.step;
    }
  }

  [[nodiscard]] __device__ bool takes_vectors() const {
    bool takes = true;
    UNROLL
    for (int job = 0; job < kJoined; ++job) {
      const SampleTarget& target = targets_[job];
      const uintptr_t misaligned =
          (reinterpret_cast<uintptr_t>(target.data) | target.pitch) & (kColumns * target.bytes - 1);
      takes &= target.step == target.bytes && misaligned == 0;
    }
    return takes;
  }

  template <bool kRegular>
  __device__ void write(const Patch& patch, int y, Row<Filter> (&rows)[kJoined]) const {
    if (!patch.writes()) return;
    if constexpr (kJoined == 3) {
      UNROLL
      for (int i = 0; i < kColumns; ++i)
        Filter::to_rgb(rows[0].at[i], rows[1].at[i], rows[2].at[i]);
    }
    UNROLL
    for (int job = 0; job < kJoined; ++job) {
      const SampleTarget& target = targets_[job];
      if (target.bytes == 2) {
        write_codes<kRegular, uint16_t>(patch, target, y, rows[job]);
      } else if (target.bytes == 1) {
        write_codes<kRegular, uint8_t>(patch, target, y, rows[job]);
      } else if (target.bytes == 4) {
        write_codes<kRegular, int32_t>(patch, target, y, rows[job]);
      }
    }
  }

 private:
  template <bool kRegular, typename Code>
  __device__ void write_codes(const Patch& patch, const SampleTarget& target, int y,
                              const Row<Filter>& row) const {
    Vector<Code, kColumns> codes;
    UNROLL
    for (int i = 0; i < kColumns; ++i)
      codes.at[i] = static_cast<Code>(target.code(Filter::to_integer(row.at[i])));
    store_columns<kRegular>(patch, target.address(0, static_cast<uint32_t>(y - y0_)), target.step,
                            codes);
  }

  int y0_;
  SampleTarget targets_[kJoined];
};

template <typename Filter, typename Detail, typename Writer>
__global__ void __launch_bounds__(kWarps* kWarpSize) synthesize(const WaveletLaunch work) {
  if (warp::index_in_grid() >= work.patches) return;
  const Patch patch = find_patch<Writer::kJoined>(work, warp::index_in_grid());
  const Writer writer(patch);
  synthesize_patch<Filter, Detail>(patch, writer);
}

/// For tile-components whose samples need no further level.
template <typename Filter, int kJoined>
__global__ void __launch_bounds__(kWarps* kWarpSize) output_samples(const WaveletLaunch work) {
  using Sample = typename Filter::Sample;
  if (warp::index_in_grid() >= work.patches) return;
  const Patch patch = find_patch<kJoined>(work, warp::index_in_grid());
  const OutputWriter<Filter, kJoined> writer(patch);
  for (int y = patch.top; y < patch.bottom && patch.end_column > 0; ++y) {
    Row<Filter> rows[kJoined] = {};
    UNROLL
    for (int job = 0; job < kJoined; ++job) {
      const PlaneView& plane = patch.jobs[job].level.result;
      const uint8_t* row =
          patch.jobs[job].coefficients + plane.offset + sizeof(Sample) * plane.stride * y;
      UNROLL
      for (int i = 0; i < kColumns; ++i) {
        if (i < patch.end_column)
          rows[job].at[i] = load<Sample>(row + (patch.x + i) * sizeof(Sample));
      }
    }
    writer.template write<false>(patch, y, rows);
  }
}

using Kernel = void (*)(WaveletLaunch);

template <typename Filter, typename Detail>
Kernel level_kernel(const WaveletKind& kind) {
  if (kind.role == WaveletKind::Role::inner_level)
    return synthesize<Filter, Detail, ResultWriter<Filter>>;
  if (kind.joined == 3) return synthesize<Filter, Detail, OutputWriter<Filter, 3>>;
  return synthesize<Filter, Detail, OutputWriter<Filter, 1>>;
}

template <typename Filter>
Kernel kernel_for(const WaveletKind& kind) {
  if (kind.role == WaveletKind::Role::output_only) {
    return kind.joined == 3 ? output_samples<Filter, 3> : output_samples<Filter, 1>;
  }
  if constexpr (!std::is_same_v<Filter, j2k::Deep53>) {
    if (kind.narrow) return level_kernel<Filter, int16_t>(kind);
  }
  return level_kernel<Filter, typename Filter::Sample>(kind);
}

}  // namespace

void launch_wavelet(const WaveletKind& kind, const WaveletLaunch& work, cudaStream_t stream) {
  assert(work.patches > 0 && work.patch_height % 2 == 0);
  assert(work.job_count % kind.joined == 0 && !kind.packs);
  const Kernel kernel =
      j2k::with_filter(kind, [&]<typename Filter>(Filter) { return kernel_for<Filter>(kind); });
  launch(kernel, ceil_div(work.patches, kWarps), kWarps * kWarpSize, stream, work);
}

}  // namespace cudaintra::cuda
