// One level of the inverse wavelet in one pass over memory, with no shared memory. A lane holds
// four columns. It lifts each row with its neighbours' help, then feeds it to a vertical filter
// that lives in registers. A Writer takes the finished rows.
#pragma once

#include "codec/j2k/transform/lifting.hpp"
#include "cuda/j2k/wavelet.hpp"
#include "cuda/runtime/kernel.cuh"

namespace cudaintra::cuda::wavelet {

using j2k::Level;

inline constexpr int kWarps = 4;
inline constexpr int kColumns = WaveletJob::kColumns;

/// A lane's part of a row: low-pass, high-pass, low-pass, high-pass.
template <typename Filter>
using Row = Vector<typename Filter::Sample, kColumns>;

/// Where a lane works, in the coordinates of its level.
struct Patch {
  const WaveletJob* jobs;
  int x, top, bottom;
  /// The lane's columns that it must write, from 0 to kColumns.
  int first_column, end_column;

  [[nodiscard]] __device__ bool writes() const { return first_column < end_column; }
};

template <int kJoined, int kLeftLanes = 1>
__device__ Patch find_patch(const WaveletLaunch& work, uint32_t index) {
  uint32_t first = 0;
  for (uint32_t count = work.job_count / kJoined; count > 1;) {
    const uint32_t half = count / 2;
    if (work.jobs[(first + half) * kJoined].first_patch <= index) first += half;
    count -= half;
  }
  const WaveletJob& job = work.jobs[first * kJoined];
  const int within = static_cast<int>(index - job.first_patch);
  const int across = job.patches_across(kLeftLanes);
  const int x = within % across * WaveletJob::patch_width(kLeftLanes) +
                (warp::lane() - kLeftLanes) * kColumns;
  const int top = within / across * work.patch_height;
  const bool is_margin = warp::lane() < kLeftLanes || warp::lane() == kWarpSize - 1;
  return {&job,
          x,
          greater(top, job.level.y0),
          lesser(top + work.patch_height, job.level.y1),
          greater(job.level.x0 - x, 0),
          is_margin ? 0 : lesser(job.level.x1 - x, kColumns)};
}

/// A lane's samples for a low-pass row and the high-pass row below it, as the subbands store them.
template <typename Filter, typename Detail>
struct StoredRows {
  Vector<typename Filter::Sample, 2> ll;
  Vector<Detail, 2> hl, lh, hh;
};

/// Loads from the subbands of joined jobs, which have the same geometry. In a regular patch no
/// column is mirrored or missing, so a lane's two samples of a subband take one instruction.
template <typename Filter, typename Detail, int kJoined, bool kRegular>
class RowLoader {
 public:
  using Stored = StoredRows<Filter, Detail>;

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
            opaque(patch.jobs[job].coefficients + patch.jobs[job].level.subbands[band].offset);
        scales_[job][band] = patch.jobs[job].level.scales[band];
      }
    }
  }

  /// Rows `y`, which is even, and `y + 1`.
  __device__ void fetch(int y, Stored (&rows)[kJoined]) const {
    const int low = j2k::subband_index(y, y0_, y1_);
    const int high = j2k::subband_index(y + 1, y0_, y1_);
    UNROLL
    for (int job = 0; job < kJoined; ++job) {
      rows[job] = {pair<typename Filter::Sample>(job, 0, low), pair<Detail>(job, 1, low),
                   pair<Detail>(job, 2, high), pair<Detail>(job, 3, high)};
    }
  }

  __device__ void dequantize(int job, const Stored& stored, Row<Filter>& low,
                             Row<Filter>& high) const {
    UNROLL
    for (int i = 0; i < 2; ++i) {
      low.at[2 * i] = Filter::dequantize(stored.ll.at[i], scales_[job][0]);
      low.at[2 * i + 1] = Filter::dequantize(stored.hl.at[i], scales_[job][1]);
      high.at[2 * i] = Filter::dequantize(stored.lh.at[i], scales_[job][2]);
      high.at[2 * i + 1] = Filter::dequantize(stored.hh.at[i], scales_[job][3]);
    }
  }

 private:
  template <typename T>
  __device__ Vector<T, 2> pair(int job, int band, int row) const {
    const auto address = [&](int column) {
      const uint32_t index = static_cast<uint32_t>(row) * strides_[band % 2] + column;
      return subbands_[job][band] + size_t{index} * sizeof(T);
    };
    if constexpr (kRegular) {
      assert((is_aligned_for<Vector<T, 2>>(address(columns_[band % 2]))));
      return load<Vector<T, 2>>(address(columns_[band % 2]));
    }
    const auto sample = [&](int column) {
      return row == j2k::kNoSample || column == j2k::kNoSample ? T{} : load<T>(address(column));
    };
    return {{sample(columns_[band % 2]), sample(columns_[band % 2 + 2])}};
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
  __device__ void push(Row<Filter>& low, Row<Filter>& high) {
    UNROLL
    for (int i = 0; i < kColumns; ++i)
      j2k::lift_down<Filter, kColumns>(low.at[i], high.at[i], kept_ + i);
  }

 private:
  typename Filter::Sample kept_[Filter::kSteps * kColumns] = {};
};

/// Stores the lane's columns at `at`, `step` bytes apart.
template <bool kRegular, typename Stored>
__device__ void store_columns(const Patch& patch, uint8_t* at, int step,
                              const Vector<Stored, kColumns>& values) {
  if (kRegular || (patch.first_column == 0 && patch.end_column == kColumns &&
                   step == sizeof(Stored) && is_aligned_for<Vector<Stored, kColumns>>(at))) {
    assert((is_aligned_for<Vector<Stored, kColumns>>(at)));
    store(at, values);
  } else {
    UNROLL
    for (int i = 0; i < kColumns; ++i) {
      if (i >= patch.first_column && i < patch.end_column) store(at + i * step, values.at[i]);
    }
  }
}

template <typename Filter, typename Detail, bool kRegular, typename Writer>
__device__ void synthesize_rows(const Patch& patch, Writer& writer) {
  constexpr int kJoined = Writer::kJoined;
  const RowLoader<Filter, Detail, kJoined, kRegular> loader(patch);
  const auto write = [&](int y, Row<Filter>(&rows)[kJoined]) {
    if (y >= patch.top && y < patch.bottom) writer.template write<kRegular>(patch, y, rows);
  };

  ColumnFilter<Filter> filters[kJoined];
  StoredRows<Filter, Detail> stored[kJoined];
  const int first = (patch.top & ~1) - Filter::kSteps;
  loader.fetch(first, stored);
  for (int y = first; y + 1 - Filter::kSteps < patch.bottom; y += 2) {
    Row<Filter> low[kJoined];
    Row<Filter> high[kJoined];
    UNROLL
    for (int job = 0; job < kJoined; ++job)
      loader.dequantize(job, stored[job], low[job], high[job]);
    // The next rows are on their way while these are lifted.
    loader.fetch(y + 2, stored);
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

template <typename Filter, typename Detail, typename Writer>
__device__ void synthesize_patch(const Patch& patch, Writer& writer) {
  const Level& level = patch.jobs->level;
  const bool is_inside =
      patch.x >= level.x0 && patch.x + kColumns <= level.x1 && level.y1 - level.y0 > 1;
  if (warp::any(!is_inside || !writer.takes_vectors())) {
    synthesize_rows<Filter, Detail, false>(patch, writer);
  } else {
    synthesize_rows<Filter, Detail, true>(patch, writer);
  }
}

}  // namespace cudaintra::cuda::wavelet
