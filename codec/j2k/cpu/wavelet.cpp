#include "codec/j2k/cpu/wavelet.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <type_traits>
#include <vector>

#include "codec/base/wide_vectors.hpp"
#include "codec/j2k/transform/lifting.hpp"

namespace cudaintra::j2k {
namespace {

template <typename Sample, typename Byte>
Sample* row_of(Byte* coefficients, const PlaneView& plane, int row) {
  return reinterpret_cast<Sample*>(coefficients + plane.offset) +
         static_cast<size_t>(row) * plane.stride;
}

/// Reconstructs a strip of one level two rows at a time, so that its work stays in the cache.
/// Reused from strip to strip.
template <typename Filter>
class StripSynthesizer {
  using Sample = typename Filter::Sample;
  /// How far a sample's influence reaches, in each direction.
  static constexpr int kMargin = Filter::kSteps;

 public:
  void start(const Level& level, Strip strip, const uint8_t* coefficients) {
    level_ = &level;
    coefficients_ = coefficients;
    // Both margins start on a low-pass sample.
    left_ = (level.x0 & ~1) - kMargin;
    pairs_ = (level.x1 + kMargin - left_ + 1) / 2;
    next_ = ((level.y0 + strip.first) & ~1) - kMargin;
    lay_out_memory();
  }

  /// `y` counts from the top of the resolution, and must not go back. Valid until the next call.
  Sample* row(int y) {
    y += level_->y0;
    for (; next_ - Filter::kSteps < y; next_ += 2) {
      synthesize_row(next_, rows_[0]);
      synthesize_row(next_ + 1, rows_[1]);
      lift_columns(rows_[0], rows_[1], kept_, width());
    }
    return rows_[y & 1] + (level_->x0 - left_);
  }

 private:
  /// Columns whose kept samples lie together.
  static constexpr size_t kRun = 16;

  /// Of a row in memory, whose halves are whole runs.
  [[nodiscard]] size_t width() const { return 2 * round_up<size_t>(pairs_, kRun); }

  /// Every run starts on a cache line, so that the fewest vectors straddle two.
  void lay_out_memory() {
    constexpr size_t kCacheLine = 64;
    memory_.resize((3 + Filter::kSteps) * width() + kRun);
    void* first = memory_.data();
    size_t room = memory_.size() * sizeof(Sample);
    halves_ = static_cast<Sample*>(std::align(kCacheLine, room - kCacheLine, first, room));
    rows_ = {halves_ + width(), halves_ + 2 * width()};
    kept_ = halves_ + 3 * width();
    std::fill_n(kept_, Filter::kSteps * width(), Sample{});
  }

  static void lift(int step, Sample* __restrict samples, const Sample* before, const Sample* after,
                   size_t count) {
    for (size_t i = 0; i < count; ++i)
      samples[i] = Filter::lift(step, samples[i], before[i], after[i]);
  }

  static void lift_columns(Sample* __restrict low, Sample* __restrict high, Sample* __restrict kept,
                           size_t count) {
    for (size_t first = 0; first < count; first += kRun, kept += Filter::kSteps * kRun) {
#pragma GCC unroll 1
      for (size_t i = 0; i < kRun; ++i)
        lift_down<Filter, kRun>(low[first + i], high[first + i], kept + i);
    }
  }

  void synthesize_row(int y, Sample* result) {
    Sample* low = halves_;
    Sample* high = low + width() / 2;
    load_half(y, 0, low);
    load_half(y, 1, high);
    for (int step = 0; step < Filter::kSteps; step += 2) {
      lift(step, low + 1, high, high + 1, pairs_ - 1);
      lift(step + 1, high, low, low + 1, pairs_ - 1);
    }
    for (size_t i = 0; i < static_cast<size_t>(pairs_); ++i) {
      result[2 * i] = low[i];
      result[2 * i + 1] = high[i];
    }
  }

  void load_half(int y, int parity, Sample* half) const {
    const int orientation = 2 * (y & 1) + parity;
    const PlaneView& plane = level_->subbands[orientation];
    const float scale = level_->scales[orientation];
    const int index = subband_index(y, level_->y0, level_->y1);
    if (index == kNoSample) {
      std::fill_n(half, pairs_, Sample{});
    } else if (level_->narrow && orientation != 0) {
      extend(row_of<const int16_t>(coefficients_, plane, index), scale, parity, half);
    } else {
      extend(row_of<const Sample>(coefficients_, plane, index), scale, parity, half);
    }
  }

  template <typename Stored>
  void extend(const Stored* stored, float scale, int parity, Sample* half) const {
    const int begin = (level_->x0 - left_ + 1 - parity) / 2;
    const int end = (level_->x1 - left_ + 1 - parity) / 2;
    const auto mirror = [&](int i) {
      const int index = subband_index(left_ + 2 * i + parity, level_->x0, level_->x1);
      half[i] = index == kNoSample ? Sample{} : half[begin + index];
    };
    for (int i = begin; i < end; ++i) half[i] = Filter::dequantize(stored[i - begin], scale);
    for (int i = 0; i < begin; ++i) mirror(i);
    for (int i = end; i < pairs_; ++i) mirror(i);
  }

  const Level* level_ = nullptr;
  const uint8_t* coefficients_ = nullptr;
  /// `next_` is the first row that has not been loaded.
  int left_ = 0, next_ = 0, pairs_ = 0;
  std::vector<Sample> memory_;
  Sample *halves_ = nullptr, *kept_ = nullptr;
  /// The latest even and odd rows.
  std::array<Sample*, 2> rows_{};
};

/// Inlined into a shared library's loops, each use would look the thread's storage up again.
template <typename Filter>
[[gnu::noinline]] std::array<StripSynthesizer<Filter>, 3>& own_synthesizers() {
  thread_local std::array<StripSynthesizer<Filter>, 3> synthesizers;
  return synthesizers;
}

template <typename Filter>
void synthesize(const Level& level, Strip strip, uint8_t* coefficients) {
  auto& source = own_synthesizers<Filter>()[0];
  source.start(level, strip, coefficients);
  for (int y = strip.first; y < strip.first + strip.rows; ++y) {
    std::copy_n(source.row(y), level.x1 - level.x0,
                row_of<typename Filter::Sample>(coefficients, level.result, y));
  }
}

/// As `Filter::to_integer` wherever a Code can tell the difference.
template <typename Filter, typename Code>
int32_t to_integer(typename Filter::Sample sample) {
  if constexpr (std::is_floating_point_v<decltype(sample)> && sizeof(Code) <= 2) {
    // Adding this leaves the rounded value in the low bits.
    constexpr float kShift = 0x1.8p23F;
    const float finite = clamped(std::isnan(sample) ? 0.0F : sample, -0x1p21F, 0x1p21F);
    return std::bit_cast<int32_t>(finite + kShift) - std::bit_cast<int32_t>(kShift);
  } else {
    return Filter::to_integer(sample);
  }
}

template <typename Filter, typename Code>
void write_codes(const typename Filter::Sample* samples, size_t count, const SampleTarget target,
                 uint8_t* __restrict at) {
  const auto code = [&](size_t i) {
    return static_cast<Code>(target.code(to_integer<Filter, Code>(samples[i])));
  };
  if (target.step == sizeof(Code)) {
    for (size_t i = 0; i < count; ++i) store(at + i * sizeof(Code), code(i));
  } else {
    for (size_t i = 0; i < count; ++i) store(at + i * target.step, code(i));
  }
}

/// Whether three components make whole pixels of a byte or a word each.
bool are_interleaved(std::span<const SampleTarget> targets) {
  return targets.size() == 3 && targets[0].data != nullptr && targets[0].bytes <= 2 &&
         std::ranges::all_of(targets, [&](const SampleTarget& target) {
           return target.step == 3 * targets[0].bytes &&
                  target.data == targets[0].data + (&target - targets.data()) * target.bytes;
         });
}

/// All three at once can be vectorised, where one at a time cannot.
template <typename Filter, typename Code>
void write_pixels(const std::array<typename Filter::Sample*, 3> rows, size_t count,
                  const std::array<SampleTarget, 3> targets, uint8_t* __restrict at) {
  for (size_t i = 0; i < count; ++i) {
    for (size_t c = 0; c < 3; ++c)
      store(at + (3 * i + c) * sizeof(Code),
            static_cast<Code>(targets[c].code(to_integer<Filter, Code>(rows[c][i]))));
  }
}

template <typename Filter>
void write_row(const typename Filter::Sample* samples, const TileComponent& part, int y,
               const SampleTarget& target) {
  if (target.data == nullptr) return;
  uint8_t* at = target.address(part.x, part.y + y);
  if (target.bytes == 1) write_codes<Filter, uint8_t>(samples, part.width, target, at);
  if (target.bytes == 2) write_codes<Filter, uint16_t>(samples, part.width, target, at);
  if (target.bytes == 4) write_codes<Filter, int32_t>(samples, part.width, target, at);
}

template <typename Filter>
void finish(const Plan& plan, std::span<const TileComponent> joined, Strip strip,
            uint8_t* coefficients, std::span<const SampleTarget> targets) {
  using Sample = typename Filter::Sample;
  auto& sources = own_synthesizers<Filter>();
  const bool has_level = joined[0].has_output_level;
  for (size_t i = 0; has_level && i < joined.size(); ++i) {
    sources[i].start(plan.output_level(joined[i]), strip, coefficients);
  }
  const bool writes_pixels = joined.size() == 3 && are_interleaved(targets);
  for (int y = strip.first; y < strip.first + strip.rows; ++y) {
    std::array<Sample*, 3> rows{};
    for (size_t i = 0; i < joined.size(); ++i) {
      rows[i] = has_level ? sources[i].row(y) : row_of<Sample>(coefficients, joined[i].samples, y);
    }
    if (joined.size() == 3) {
      for (size_t x = 0, width = joined[0].width; x < width; ++x)
        Filter::to_rgb(rows[0][x], rows[1][x], rows[2][x]);
    }
    if (writes_pixels) {
      const std::array three{targets[0], targets[1], targets[2]};
      uint8_t* at = three[0].address(joined[0].x, joined[0].y + y);
      three[0].bytes == 1 ? write_pixels<Filter, uint8_t>(rows, joined[0].width, three, at)
                          : write_pixels<Filter, uint16_t>(rows, joined[0].width, three, at);
      continue;
    }
    for (size_t i = 0; i < joined.size(); ++i) {
      write_row<Filter>(rows[i], joined[i], y, targets[joined[i].component]);
    }
  }
}

}  // namespace

void synthesize_strip(const Level& level, const TileComponent& part, Strip strip,
                      uint8_t* coefficients) {
  with_wide_vectors([&] {
    with_filter(part,
                [&]<typename Filter>(Filter) { synthesize<Filter>(level, strip, coefficients); });
  });
}

void finish_strip(const Plan& plan, std::span<const TileComponent> joined, Strip strip,
                  uint8_t* coefficients, std::span<const SampleTarget> targets) {
  with_wide_vectors([&] {
    with_filter(joined[0], [&]<typename Filter>(Filter) {
      finish<Filter>(plan, joined, strip, coefficients, targets);
    });
  });
}

}  // namespace cudaintra::j2k
