// One level of the forward wavelet in one pass over memory. A lane holds eight columns. It filters
// them downwards in registers, and then lifts each finished row with its neighbours' help.
#include "cuda/j2k/encode/kernels.hpp"
#include "cuda/runtime/kernel.cuh"

namespace cudaintra::cuda {
namespace {

using j2k::AnalysisLevel;

constexpr int kAnalysisWarps = 4, kLaneColumns = 8;
/// The first and the last lane only lend their samples.
constexpr int kPatchWidth = (kWarpSize - 2) * kLaneColumns;

/// A lane's part of an odd row, and of the even row below it.
template <typename Sample>
struct RowPair {
  Sample at[2][kLaneColumns];
};

template <typename Sample>
class SourceRows {
 public:
  __device__ SourceRows(const AnalysisLevel& level, int x, int reach)
      : level_(level),
        x_(x),
        is_needed_(x - reach < level.width),
        is_regular_(x >= 0 && x + kLaneColumns <= level.width) {
    const size_t alignment = lesser<size_t>(kLaneColumns * level.words.bytes, 16);
    NO_UNROLL
    for (int i = 0; i < level.source_count; ++i) {
      const AnalysisLevel::Source& source = level.sources[i];
      is_regular_ &=
          source.step == level.words.bytes &&
          ((reinterpret_cast<uintptr_t>(source.data) | source.pitch) & (alignment - 1)) == 0;
    }
    UNROLL
    for (int i = 0; i < kLaneColumns; ++i) columns_[i] = j2k::mirrored(x + i, level.width);
  }

  /// `y` is the even row.
  __device__ RowPair<Sample> fetch(int y) const {
    const int rows[] = {j2k::mirrored(y - 1, level_.height), j2k::mirrored(y, level_.height)};
    RowPair<Sample> sums{};
    if (!is_needed_) return sums;
    if (level_.words.bytes == sizeof(Sample)) return read<Sample, Sample>(level_.sources[0], rows);
    NO_UNROLL
    for (int i = 0; i < level_.source_count; ++i) {
      const AnalysisLevel::Source source = level_.sources[i];
      const RowPair<uint32_t> words = level_.words.bytes == 1
                                          ? read<uint8_t, uint32_t>(source, rows)
                                          : read<uint16_t, uint32_t>(source, rows);
      for_each([&](int row, int x) {
        sums.at[row][x] = level_.add(sums.at[row][x], source, words.at[row][x]);
      });
    }
    for_each([&](int row, int x) { sums.at[row][x] = level_.conclude(sums.at[row][x]); });
    return sums;
  }

 private:
  template <typename Visit>
  __device__ static void for_each(const Visit& visit) {
    UNROLL
    for (int i = 0; i < 2 * kLaneColumns; ++i) visit(i / kLaneColumns, i % kLaneColumns);
  }

  template <typename Stored, typename Word>
  __device__ RowPair<Word> read(const AnalysisLevel::Source& source, const int (&rows)[2]) const {
    const uint8_t* starts[] = {source.data + rows[0] * source.pitch,
                               source.data + rows[1] * source.pitch};
    RowPair<Word> words;
    if (is_regular_) {
      using Stretch = Vector<Stored, kLaneColumns>;
      const Stretch stretches[] = {load<Stretch>(starts[0] + x_ * sizeof(Stored)),
                                   load<Stretch>(starts[1] + x_ * sizeof(Stored))};
      for_each([&](int row, int x) { words.at[row][x] = stretches[row].at[x]; });
    } else {
      for_each([&](int row, int x) {
        words.at[row][x] = load<Stored>(starts[row] + size_t{source.step} * columns_[x]);
      });
    }
    return words;
  }

  const AnalysisLevel& level_;
  int x_;
  bool is_needed_, is_regular_;
  int columns_[kLaneColumns];
};

template <typename Forward, typename Sample>
__device__ void lift_across(Sample (&row)[kLaneColumns]) {
  UNROLL
  for (int step = 0; step < Forward::kSteps; step += 2) {
    const Sample next = warp::from_right(row[0]);
    UNROLL
    for (int i = 1; i < kLaneColumns; i += 2)
      row[i] = Forward::lift(step, row[i], row[i - 1], i + 1 < kLaneColumns ? row[i + 1] : next);
    const Sample last = warp::from_left(row[kLaneColumns - 1]);
    UNROLL
    for (int i = 0; i < kLaneColumns; i += 2)
      row[i] = Forward::lift(step + 1, row[i], i > 0 ? row[i - 1] : last, row[i + 1]);
  }
}

/// A subband's samples are every other one of a row.
template <int kOrientation, typename Sample>
__device__ void store_subband(const AnalysisLevel& level, const Sample (&row)[kLaneColumns], int x,
                              int y) {
  Vector<Sample, kLaneColumns / 2> samples;
  UNROLL
  for (int i = 0; i < kLaneColumns / 2; ++i) {
    const Sample sample = row[2 * i + kOrientation % 2];
    samples.at[i] = kOrientation == 0 ? j2k::scale_low_pass(sample) : sample;
  }
  store(level.subbands[kOrientation] + size_t{level.stride} * (y / 2) + x / 2, samples);
}

template <typename Filter>
__global__ void __launch_bounds__(kAnalysisWarps* kWarpSize, 4)
    analyze(const AnalysisLevel* levels, int patch_height) {
  using Forward = j2k::Analysis<Filter>;
  using Sample = typename Filter::Sample;
  constexpr int kReach = Filter::kSteps;
  // Stores to the subbands could change the original, for all that the compiler knows.
  __shared__ uint64_t shared[sizeof(AnalysisLevel) / sizeof(uint64_t)];
  auto& level = *reinterpret_cast<AnalysisLevel*>(shared);
  copy_to_shared(level, levels[blockIdx.y]);

  const int across = ceil_div(level.width, kPatchWidth),
            patch = static_cast<int>(warp::index_in_grid());
  const int x = patch % across * kPatchWidth + (warp::lane() - 1) * kLaneColumns;
  const int top = patch / across * patch_height, bottom = lesser(top + patch_height, level.height);
  if (top >= bottom) return;
  const bool writes = warp::lane() > 0 && warp::lane() < kWarpSize - 1 && x < level.width;

  const SourceRows<Sample> source(level, x, kReach);
  Sample kept[Filter::kSteps * kLaneColumns] = {};
  for (int y = top - 2 * kReach; y < bottom; y += 2) {
    RowPair<Sample> rows = source.fetch(y + kReach);
    auto& [high, low] = rows.at;
    UNROLL
    for (int i = 0; i < kLaneColumns; ++i)
      j2k::lift_down<Forward, kLaneColumns>(high[i], low[i], kept + i);
    if (y < top) continue;
    lift_across<Forward>(low);
    lift_across<Forward>(high);
    if (!writes) continue;
    store_subband<0>(level, low, x, y);
    store_subband<1>(level, low, x, y);
    store_subband<2>(level, high, x, y);
    store_subband<3>(level, high, x, y);
  }
}

/// A thread block takes a row.
__global__ void copy_samples(const AnalysisLevel* levels, bool reversible) {
  const AnalysisLevel& level = levels[blockIdx.y];
  const auto y = static_cast<int>(blockIdx.x);
  for (unsigned x = threadIdx.x; y < level.height && x < unsigned(level.width); x += blockDim.x)
    j2k::copy_sample(level, reversible, static_cast<int>(x), y);
}

}  // namespace

void launch_analysis(const AnalysisLaunch& work, unsigned multiprocessors, cudaStream_t stream) {
  constexpr unsigned kThreads = kAnalysisWarps * kWarpSize, kWarpsToFill = 16;
  if (!work.filters) {
    return launch(copy_samples, dim3(work.height, work.count), kThreads, stream, work.levels,
                  work.reversible);
  }
  // Tall patches read fewer rows twice, but a small launch needs more of them.
  const auto patches = [&work](int height) {
    return ceil_div<unsigned>(work.width, kPatchWidth) * ceil_div(work.height, height);
  };
  int height = 64;
  while (height > 8 && patches(height) * work.count < kWarpsToFill * multiprocessors) height /= 2;
  launch(work.reversible ? analyze<j2k::Reversible53> : analyze<j2k::Irreversible97>,
         dim3(ceil_div(patches(height), kAnalysisWarps), work.count), kThreads, stream, work.levels,
         height);
}

}  // namespace cudaintra::cuda
