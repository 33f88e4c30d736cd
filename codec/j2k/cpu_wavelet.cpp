#include "codec/j2k/cpu_wavelet.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "codec/j2k/lifting.hpp"
#include "codec/wide_vectors.hpp"

namespace cudaintra::j2k {
namespace {

template <typename Sample, typename Byte>
Sample* row_of(Byte* coefficients, const PlaneView& plane, int row) {
  return reinterpret_cast<Sample*>(coefficients + plane.offset) +
         static_cast<size_t>(row) * plane.stride;
}

/// Reconstructs a strip of one level. Reused from strip to strip.
template <typename Filter>
class StripSynthesizer {
  using Sample = typename Filter::Sample;
  /// How far a sample's influence reaches, in each direction.
  static constexpr int kMargin = Filter::kSteps;

 public:
  void run(const Level& level, Strip strip, const uint8_t* coefficients) {
    level_ = &level;
    coefficients_ = coefficients;
    // Both margins start on a low-pass sample.
    left_ = (level.x0 & ~1) - kMargin;
    pairs_ = (level.x1 + kMargin - left_ + 1) / 2;
    top_ = ((level.y0 + strip.first) & ~1) - kMargin;
    const int rows = level.y0 + strip.first + strip.rows + kMargin - top_;
    halves_.resize(width());
    samples_.resize(width() * rows);

    for (int y = 0; y < rows; ++y) {
      synthesize_row(top_ + y, buffer_row(y));
      // Each step trails the one before it by a row.
      for (int step = 0; y % 2 == 1 && step < Filter::kSteps; ++step) lift_row(step, y - 1 - step);
    }
    // The last row may be a low-pass one, with steps still owed above it.
    for (int step = 1; rows % 2 == 1 && step < Filter::kSteps; ++step)
      lift_row(step, rows - 1 - step);
  }

  /// `y` counts from the top of the resolution.
  Sample* row(int y) { return buffer_row(level_->y0 + y - top_) + (level_->x0 - left_); }

 private:
  [[nodiscard]] size_t width() const { return size_t{2} * pairs_; }
  Sample* buffer_row(int y) { return samples_.data() + y * width(); }

  static void lift(int step, Sample* __restrict samples, const Sample* before, const Sample* after,
                   size_t count) {
    for (size_t i = 0; i < count; ++i)
      samples[i] = Filter::lift(step, samples[i], before[i], after[i]);
  }

  void lift_row(int step, int y) {
    if (y > 0) lift(step, buffer_row(y), buffer_row(y - 1), buffer_row(y + 1), width());
  }

  void synthesize_row(int y, Sample* result) {
    Sample* low = halves_.data();
    Sample* high = low + pairs_;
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
  int left_ = 0, top_ = 0, pairs_ = 0;
  std::vector<Sample> halves_, samples_;
};

template <typename Filter>
StripSynthesizer<Filter>& synthesizer(size_t index) {
  thread_local std::array<StripSynthesizer<Filter>, 3> synthesizers;
  return synthesizers[index];
}

template <typename Filter>
void synthesize(const Level& level, Strip strip, uint8_t* coefficients) {
  auto& source = synthesizer<Filter>(0);
  source.run(level, strip, coefficients);
  for (int y = strip.first; y < strip.first + strip.rows; ++y) {
    std::copy_n(source.row(y), level.x1 - level.x0,
                row_of<typename Filter::Sample>(coefficients, level.result, y));
  }
}

template <typename Filter, typename Code>
void write_codes(const typename Filter::Sample* samples, size_t count, const SampleTarget target,
                 uint8_t* __restrict at) {
  const auto code = [&](size_t i) {
    return static_cast<Code>(target.code(Filter::to_integer(samples[i])));
  };
  if (target.step == sizeof(Code)) {
    for (size_t i = 0; i < count; ++i) store(at + i * sizeof(Code), code(i));
  } else {
    for (size_t i = 0; i < count; ++i) store(at + i * target.step, code(i));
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
  const bool has_level = joined[0].has_output_level;
  for (size_t i = 0; has_level && i < joined.size(); ++i) {
    synthesizer<Filter>(i).run(plan.output_level(joined[i]), strip, coefficients);
  }
  for (int y = strip.first; y < strip.first + strip.rows; ++y) {
    std::array<Sample*, 3> rows{};
    for (size_t i = 0; i < joined.size(); ++i) {
      rows[i] = has_level ? synthesizer<Filter>(i).row(y)
                          : row_of<Sample>(coefficients, joined[i].samples, y);
    }
    if (joined.size() == 3) {
      for (size_t x = 0, width = joined[0].width; x < width; ++x)
        Filter::to_rgb(rows[0][x], rows[1][x], rows[2][x]);
    }
    for (size_t i = 0; i < joined.size(); ++i) {
      write_row<Filter>(rows[i], joined[i], y, targets[joined[i].component]);
    }
  }
}

}  // namespace

void synthesize_strip(const Level& level, bool reversible, Strip strip, uint8_t* coefficients) {
  with_wide_vectors([&] {
    reversible ? synthesize<Reversible53>(level, strip, coefficients)
               : synthesize<Irreversible97>(level, strip, coefficients);
  });
}

void finish_strip(const Plan& plan, std::span<const TileComponent> joined, Strip strip,
                  uint8_t* coefficients, std::span<const SampleTarget> targets) {
  with_wide_vectors([&] {
    joined[0].reversible ? finish<Reversible53>(plan, joined, strip, coefficients, targets)
                         : finish<Irreversible97>(plan, joined, strip, coefficients, targets);
  });
}

}  // namespace cudaintra::j2k
