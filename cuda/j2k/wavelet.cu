// One level of the inverse wavelet in one pass over memory, with no shared memory. A lane holds
// four columns. It lifts each row with its neighbours' help, then feeds it to a vertical filter
// that lives in registers. The last level goes on through the component transform to the output.
#include "cuda/j2k/wavelet.hpp"

#include "codec/j2k/lifting.hpp"
#include "cuda/runtime/kernel.cuh"

namespace cudaintra::cuda {
namespace {

using j2k::Level;
using j2k::PlaneView;

constexpr int kWarps = 4;
constexpr int kColumns = 4;

/// A lane's part of a row: low-pass, high-pass, low-pass, high-pass.
template <typename Filter>
using Row = Vector<typename Filter::Sample, kColumns>;

/// Where a lane works, in the coordinates of its level.
struct Patch {
  const WaveletJob* jobs;
  int x, top, bottom;
  /// The lane's columns that it must write, from 0 to kColumns.
  int first_column, end_column;
};

template <int kJoined>
__device__ Patch find_patch(const WaveletLaunch& work, uint32_t index) {
  uint32_t first = 0;
  for (uint32_t count = work.job_count / kJoined; count > 1;) {
    const uint32_t half = count / 2;
    if (work.jobs[(first + half) * kJoined].first_patch <= index) first += half;
    count -= half;
  }
  const WaveletJob& job = work.jobs[first * kJoined];
  const int within = static_cast<int>(index - job.first_patch);
  const int x =
      within % job.patches_across() * WaveletJob::kPatchWidth + (warp::lane() - 1) * kColumns;
  const int top = within / job.patches_across() * WaveletJob::kPatchHeight;
  const bool is_margin = warp::lane() == 0 || warp::lane() == kWarpSize - 1;
  return {&job,
          x,
          greater(top, job.level.y0),
          lesser(top + WaveletJob::kPatchHeight, job.level.y1),
          greater(job.level.x0 - x, 0),
          is_margin ? 0 : lesser(job.level.x1 - x, kColumns)};
}

/// Loads a lane's columns from the subbands of joined jobs, which have the same geometry.
template <typename Filter, typename Detail, int kJoined>
class RowLoader {
  using Sample = typename Filter::Sample;

 public:
  __device__ explicit RowLoader(const Patch& patch)
      : y0_(patch.jobs->level.y0), y1_(patch.jobs->level.y1) {
    const Level& level = patch.jobs->level;
    UNROLL
    for (int i = 0; i < kColumns; ++i)
      columns_[i] = j2k::subband_index(patch.x + i, level.x0, level.x1);
    strides_[0] = level.subbands[0].stride;
    strides_[1] = level.subbands[1].stride;
    UNROLL
    for (int job = 0; job < kJoined; ++job) {
      UNROLL
      for (int band = 0; band < 4; ++band) {
        subbands_[job][band] =
            patch.jobs[job].coefficients + patch.jobs[job].level.subbands[band].offset;
        scales_[job][band] = patch.jobs[job].level.scales[band];
      }
    }
  }

  /// `kHigh` is the parity of `y`.
  template <int kHigh>
  __device__ void load_rows(int y, Row<Filter> (&rows)[kJoined]) const {
    const int row = j2k::subband_index(y, y0_, y1_);
    UNROLL
    for (int i = 0; i < kColumns; ++i) {
      const int band = 2 * kHigh + i % 2;
      const bool exists = row != j2k::kNoSample && columns_[i] != j2k::kNoSample;
      const uint32_t index = static_cast<uint32_t>(row) * strides_[i % 2] + columns_[i];
      UNROLL
      for (int job = 0; job < kJoined; ++job) {
        rows[job].at[i] = band == 0 ? sample<Sample>(job, band, index, exists)
                                    : sample<Detail>(job, band, index, exists);
      }
    }
  }

 private:
  template <typename Stored>
  __device__ Sample sample(int job, int band, uint32_t index, bool exists) const {
    const Stored stored =
        exists ? load<Stored>(subbands_[job][band] + size_t{index} * sizeof(Stored)) : Stored{};
    return Filter::dequantize(stored, scales_[job][band]);
  }

  int y0_, y1_;
  int columns_[kColumns];
  /// Of the horizontally low-pass and high-pass subbands.
  uint32_t strides_[2];
  const uint8_t* subbands_[kJoined][4];
  float scales_[kJoined][4];
};

template <typename Filter>
__device__ void lift_across(Row<Filter>& row) {
  auto& [low0, high0, low1, high1] = row.at;
  UNROLL
  for (int step = 0; step < Filter::kSteps; step += 2) {
    low0 = Filter::lift(step, low0, warp::from_left(high1), high0);
    low1 = Filter::lift(step, low1, high0, high1);
    high1 = Filter::lift(step + 1, high1, low1, warp::from_right(low0));
    high0 = Filter::lift(step + 1, high0, low0, low1);
  }
}

/// Lifts down a lane's columns as rows arrive.
template <typename Filter>
class ColumnFilter {
 public:
  /// Takes rows y and y + 1, for even y. Leaves the finished row y + 1 - kSteps in `high`, and the
  /// one after it in `low`.
  __device__ void push(Row<Filter>& low, Row<Filter>& high) {
    UNROLL
    for (int i = 0; i < kColumns; ++i) {
      auto sample = low.at[i];
      auto below = high.at[i];
      UNROLL
      for (int step = 0; step < Filter::kSteps; ++step) {
        const auto above = kept_[step].at[i];
        kept_[step].at[i] = below;
        below = Filter::lift(step, sample, above, below);
        sample = above;
      }
      high.at[i] = below;
      low.at[i] = kept_[Filter::kSteps - 1].at[i];
    }
  }

 private:
  /// What each step last saw as the row below.
  Row<Filter> kept_[Filter::kSteps] = {};
};

/// Stores the lane's columns at `at`, `step` bytes apart: in one instruction where it can.
template <typename Stored>
__device__ void store_columns(const Patch& patch, uint8_t* at, int step,
                              const Vector<Stored, kColumns>& values) {
  if (patch.first_column == 0 && patch.end_column == kColumns && step == sizeof(Stored) &&
      is_aligned_for<Vector<Stored, kColumns>>(at)) {
    store(at, values);
    return;
  }
  UNROLL
  for (int i = 0; i < kColumns; ++i) {
    if (i >= patch.first_column && i < patch.end_column) store(at + i * step, values.at[i]);
  }
}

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

  __device__ void write(const Patch& patch, int y, Row<Filter> (&rows)[kJoined]) const {
    store_columns(patch, origin_ + y * pitch_, kBytes, rows[0]);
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

  __device__ void write(const Patch& patch, int y, Row<Filter> (&rows)[kJoined]) const {
    if constexpr (kJoined == 3) {
      UNROLL
      for (int i = 0; i < kColumns; ++i)
        Filter::to_rgb(rows[0].at[i], rows[1].at[i], rows[2].at[i]);
    }
    UNROLL
    for (int job = 0; job < kJoined; ++job) {
      const SampleTarget& target = targets_[job];
      if (target.bytes == 2)
        write_codes<uint16_t>(patch, target, y, rows[job]);
      else if (target.bytes == 1)
        write_codes<uint8_t>(patch, target, y, rows[job]);
      else if (target.bytes == 4)
        write_codes<int32_t>(patch, target, y, rows[job]);
    }
  }

 private:
  template <typename Code>
  __device__ void write_codes(const Patch& patch, const SampleTarget& target, int y,
                              const Row<Filter>& row) const {
    Vector<Code, kColumns> codes;
    UNROLL
    for (int i = 0; i < kColumns; ++i)
      codes.at[i] = static_cast<Code>(target.code(Filter::to_integer(row.at[i])));
    store_columns(patch, target.address(0, y - y0_), target.step, codes);
  }

  int y0_;
  SampleTarget targets_[kJoined];
};

template <typename Filter, typename Detail, typename Writer>
__global__ void __launch_bounds__(kWarps* kWarpSize) synthesize(const WaveletLaunch work) {
  constexpr int kJoined = Writer::kJoined;
  if (warp::index_in_grid() >= work.patches) return;
  const Patch patch = find_patch<kJoined>(work, warp::index_in_grid());
  const RowLoader<Filter, Detail, kJoined> loader(patch);
  const Writer writer(patch);
  const auto write = [&](int y, Row<Filter>(&rows)[kJoined]) {
    if (y >= patch.top && y < patch.bottom && patch.first_column < patch.end_column)
      writer.write(patch, y, rows);
  };

  ColumnFilter<Filter> filters[kJoined];
  for (int y = (patch.top & ~1) - Filter::kSteps; y + 1 - Filter::kSteps < patch.bottom; y += 2) {
    Row<Filter> low[kJoined];
    Row<Filter> high[kJoined];
    loader.template load_rows<0>(y, low);
    loader.template load_rows<1>(y + 1, high);
    UNROLL
    for (int job = 0; job < kJoined; ++job) {
      lift_across<Filter>(low[job]);
      lift_across<Filter>(high[job]);
      filters[job].push(low[job], high[job]);
    }
    write(y + 1 - Filter::kSteps, high);
    write(y + 2 - Filter::kSteps, low);
  }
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
    writer.write(patch, y, rows);
  }
}

using Kernel = void (*)(WaveletLaunch);

template <typename Filter, typename Detail>
Kernel level_kernel(const WaveletKind& kind) {
  if (kind.role == WaveletKind::Role::inner_level)
    return synthesize<Filter, Detail, ResultWriter<Filter>>;
  if (kind.joined) return synthesize<Filter, Detail, OutputWriter<Filter, 3>>;
  return synthesize<Filter, Detail, OutputWriter<Filter, 1>>;
}

template <typename Filter>
Kernel kernel_for(const WaveletKind& kind) {
  if (kind.role == WaveletKind::Role::output_only) {
    return kind.joined ? output_samples<Filter, 3> : output_samples<Filter, 1>;
  }
  return kind.narrow ? level_kernel<Filter, int16_t>(kind)
                     : level_kernel<Filter, typename Filter::Sample>(kind);
}

}  // namespace

void launch_wavelet(const WaveletKind& kind, const WaveletLaunch& work, cudaStream_t stream) {
  const Kernel kernel =
      kind.reversible ? kernel_for<j2k::Reversible53>(kind) : kernel_for<j2k::Irreversible97>(kind);
  launch(kernel, ceil_div(work.patches, kWarps), kWarps * kWarpSize, stream, work);
}

}  // namespace cudaintra::cuda
