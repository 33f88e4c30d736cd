#include "codec/j2k/encode/cpu/analysis.hpp"

#include <algorithm>
#include <array>

#include "codec/base/wide_vectors.hpp"

namespace cudaintra::j2k {
namespace {

/// So many columns of a strip, with a margin of the filter's reach on both sides. Its rows stay in
/// the nearest cache.
template <typename Filter>
class Patch {
 public:
  static constexpr int kWidth = 512;

  Patch(const AnalysisLevel& level, int left)
      : level_(level), left_(left), width_(std::min(kWidth, round_up(level.width - left, 2))) {}

  void analyze(int top, int bottom) {
    Row odd, even;
    for (int y = top - kMargin; y - kMargin < bottom; y += 2) {
      read(y - 1, odd);
      read(y, even);
      for (int x = 0, end = columns(); x < end; ++x)
        lift_down<Forward, kColumns>(odd[x], even[x], &kept_[x]);
      const int done = y - kMargin;
      if (done >= top) write(even, done / 2, Orientation::ll);
      if (done >= top && done + 1 < bottom) write(odd, done / 2, Orientation::lh);
    }
  }

 private:
  using Forward = Analysis<Filter>;
  using Sample = typename Filter::Sample;
  static constexpr int kMargin = Filter::kSteps, kColumns = kWidth + 2 * kMargin;
  using Row = std::array<Sample, kColumns>;

  [[nodiscard]] int columns() const { return width_ + 2 * kMargin; }

  void read(int row, Row& samples) const {
    const int y = mirrored(row, level_.height), first = left_ - kMargin;
    const int begin = std::max(-first, 0), end = std::min(level_.width - first, columns());
    read_inside(first + begin, y, end - begin, &samples[begin]);
    const auto mirror = [&](int from, int to) {
      for (int x = from; x < to; ++x)
        samples[x] = level_.sample<Sample>(mirrored(first + x, level_.width), y);
    };
    mirror(0, begin);
    mirror(end, columns());
  }

  void read_inside(int x, int y, int count, Sample* __restrict sums) const {
    // A copy, so that the compiler knows that no store changes it.
    const AnalysisLevel level = level_;
    std::fill_n(sums, count, Sample{});
    for (const AnalysisLevel::Source& source : std::span(level.sources, level.source_count)) {
      const uint8_t* first = source.data + y * source.pitch + size_t{source.step} * x;
      const auto add = [&]<typename Word>(Word, size_t step) {
        for (int i = 0; i < count; ++i)
          sums[i] = level.add(sums[i], source, load<Word>(first + i * step));
      };
      if (level.words.bytes == sizeof(Sample)) {
        std::memcpy(sums, first, count * sizeof(Sample));
      } else if (level.words.bytes == 1) {
        source.step == 1 ? add(uint8_t{}, 1) : add(uint8_t{}, source.step);
      } else {
        source.step == 2 ? add(uint16_t{}, 2) : add(uint16_t{}, source.step);
      }
    }
    for (int i = 0; i < count; ++i) sums[i] = level.conclude(sums[i]);
  }

  /// Lifts across, into that subband and the one to its right.
  void write(const Row& samples, int y, Orientation orientation) const {
    std::array<Sample, kColumns / 2> low, high;
    const int count = columns() / 2;
    for (int i = 0; i < count; ++i) {
      low[i] = samples[2 * i];
      high[i] = samples[2 * i + 1];
    }
    for (int step = 0; step < Filter::kSteps; step += 2) {
      for (int i = 0; i + 1 < count; ++i)
        high[i] = Forward::lift(step, high[i], low[i], low[i + 1]);
      for (int i = 1; i < count; ++i)
        low[i] = Forward::lift(step + 1, low[i], high[i - 1], high[i]);
    }
    if (orientation == Orientation::ll) {
      for (int i = 0; i < count; ++i) low[i] = scale_low_pass(low[i]);
    }
    uint32_t* const* subbands = level_.subbands + static_cast<size_t>(orientation);
    const size_t at = size_t{level_.stride} * y + left_ / 2, bytes = width_ / 2 * sizeof(Sample);
    std::memcpy(subbands[0] + at, &low[kMargin / 2], bytes);
    std::memcpy(subbands[1] + at, &high[kMargin / 2], bytes);
  }

  const AnalysisLevel& level_;
  int left_, width_;
  std::array<Sample, Filter::kSteps * kColumns> kept_{};
};

template <typename Filter>
void analyze(const AnalysisLevel& level, int top, int bottom) {
  with_wide_vectors([&] {
    for (int left = 0; left < level.width; left += Patch<Filter>::kWidth)
      Patch<Filter>(level, left).analyze(top, bottom);
  });
}

}  // namespace

void analyze_strip(const AnalysisLevel& level, bool reversible, int top, int bottom) {
  (reversible ? analyze<Reversible53> : analyze<Irreversible97>)(level, top, bottom);
}

void copy_strip(const AnalysisLevel& level, bool reversible, int top, int bottom) {
  for (int y = top; y < bottom; ++y) {
    for (int x = 0; x < level.width; ++x) copy_sample(level, reversible, x, y);
  }
}

}  // namespace cudaintra::j2k
