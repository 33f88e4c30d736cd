// Cuts a component out of decoded samples, and scales it down. Both backends run this code.
#pragma once

#include "codec/image/image.hpp"
#include "codec/pixels/sample_target.hpp"

namespace cudaintra {

struct Resampling {
  /// Of the decoded area, centred on zero.
  const int32_t* samples = nullptr;
  Component decoded, output;
  SampleTarget target;
  uint8_t halvings = 0;
  /// Palette indices and shared exponents have no mean.
  bool takes_mean = true;

  HOST_DEVICE void write_sample(uint32_t x, uint32_t y) const {
    const Run columns = run(output.x0 + x, decoded.x0, decoded.width);
    const Run rows = run(output.y0 + y, decoded.y0, decoded.height);
    int64_t sum = 0;
    int64_t count = 0;
    for (uint32_t row = rows.first; row < rows.end; row += rows.step) {
      for (uint32_t column = columns.first; column < columns.end; column += columns.step, ++count)
        sum += to_number(samples[size_t{row} * decoded.width + column]);
    }
    // Division rounds toward zero, so the mean is taken above zero.
    constexpr int64_t kLift = int64_t{1} << 31;
    const int64_t mean = count <= 1 ? sum : (sum + count / 2 + count * kLift) / count - kLift;
    target.write(target.address(x, y), target.code(from_number(static_cast<int32_t>(mean))));
  }

 private:
  struct Run {
    uint32_t first, end, step;
  };

  /// At most 32 samples each way are read, which bounds one thread's work.
  [[nodiscard]] HOST_DEVICE Run run(uint64_t position, uint32_t origin, uint32_t size) const {
    const auto first = static_cast<uint32_t>((position << halvings) - origin);
    const auto length =
        static_cast<uint32_t>(lesser<uint64_t>(takes_mean ? 1ULL << halvings : 1, size - first));
    return {first, first + length, ceil_div(length, 32)};
  }

  /// Floats are averaged as sign and magnitude, which is how JPEG XR's own filters see them.
  [[nodiscard]] HOST_DEVICE int32_t to_number(int32_t sample) const {
    if (decoded.type.encoding == Encoding::half) return sample < 0 ? sample + 0x8000 : -sample;
    if (decoded.type.encoding == Encoding::single && sample < 0) return -(sample & INT32_MAX);
    return sample;
  }

  /// Integers that stand for floats are complemented if negative (T.801 Annex K).
  [[nodiscard]] HOST_DEVICE int32_t from_number(int32_t number) const {
    const Encoding encoding = output.type.encoding;
    if (encoding != Encoding::half && encoding != Encoding::single) return number;
    if (number >= 0) return encoding == Encoding::half ? number - 0x8000 : number;
    const int32_t magnitude = decoded.type.encoding == Encoding::integer ? ~number : -number;
    return encoding == Encoding::half ? magnitude : magnitude | INT32_MIN;
  }
};

}  // namespace cudaintra
