#include "tests/support/samples.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>

#include "codec/base/byte_reader.hpp"

namespace cudaintra::test {

Samples parse_pgx(Bytes file) {
  const auto line_end = std::ranges::find(file, '\n');
  std::string line(file.begin(), line_end);
  Samples samples;
  samples.type.is_signed = line.find('-') != std::string::npos;
  const bool is_little_endian = line.find("LM") != std::string::npos;
  std::ranges::replace_if(line, [](char c) { return c < '0' || c > '9'; }, ' ');
  unsigned depth = 0;
  std::istringstream(line) >> depth >> samples.width >> samples.height;
  if (line_end == file.end() || depth == 0) throw std::runtime_error("not a PGX file");
  samples.type.depth = depth;

  const int bytes = depth <= 8 ? 1 : depth <= 16 ? 2 : 4;
  const int spare = samples.type.is_signed ? 32 - 8 * bytes : 0;
  ByteReader reader({line_end + 1, file.end()}, "the PGX file");
  samples.values.resize(size_t{samples.width} * samples.height);
  for (int32_t& value : samples.values) {
    uint32_t bits = reader.number(bytes);
    if (is_little_endian) bits = __builtin_bswap32(bits) >> (32 - 8 * bytes);
    value = static_cast<int32_t>(bits << spare) >> spare;
  }
  return samples;
}

Samples make_samples(uint32_t width, uint32_t height, SampleType type, unsigned seed) {
  std::mt19937 random(seed);
  const auto unit = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
  const double phase = 6 * unit();
  const double top = std::ldexp(1, type.depth) - 1;
  const int32_t offset = type.is_signed ? 1 << (type.depth - 1) : 0;
  Samples samples{width, height, type, {}};
  for (uint32_t y = 0; y < height; ++y) {
    for (uint32_t x = 0; x < width; ++x) {
      const double wave = 0.5 + 0.55 * std::sin(phase + x / 17.0) * std::cos(y / 11.0);
      const unsigned area = (x / 23 + y / 19 * 3 + seed) % 5;
      const double value = area == 0 ? 0.25 : area == 1 ? unit() : wave + 0.02 * unit();
      samples.values.push_back(static_cast<int32_t>(std::clamp(value, 0.0, 1.0) * top) - offset);
    }
  }
  return samples;
}

void scramble(Samples& samples, Dice& dice) {
  const int32_t lowest = samples.type.is_signed ? -(1 << (samples.type.depth - 1)) : 0;
  const unsigned span = (1U << samples.type.depth) - 1, kind = dice.between(0, 4);
  const unsigned flat = dice.pick({0U, span / 2 + 1, span});
  for (int32_t& value : samples.values) {
    if (kind == 1) value = lowest + static_cast<int32_t>(dice.between(0, span));
    if (kind == 2) value = lowest + static_cast<int32_t>(dice.one_in(20) ? 0 : span);
    if (kind == 3) value = lowest + static_cast<int32_t>(flat);
  }
}

Samples as_unsigned(Samples samples) {
  samples.type.is_signed = false;
  for (int32_t& value : samples.values) value += 1 << (samples.type.depth - 1);
  return samples;
}

std::vector<uint8_t> mark_signed(std::vector<uint8_t> codestream) {
  constexpr size_t kFirstSsiz = 42;
  codestream[kFirstSsiz] |= 0x80;
  return codestream;
}

testing::AssertionResult samples_match(const Samples& actual, const Samples& expected, int peak,
                                       double mse) {
  if (actual.width != expected.width || actual.height != expected.height) {
    return testing::AssertionFailure() << actual.width << "x" << actual.height << " is not "
                                       << expected.width << "x" << expected.height;
  }
  double squares = 0;
  for (size_t i = 0; i < expected.values.size(); ++i) {
    const double error = static_cast<double>(actual.values[i]) - expected.values[i];
    if (std::abs(error) > peak) {
      return testing::AssertionFailure()
             << "(" << i % actual.width << ", " << i / actual.width << ") is " << actual.values[i]
             << ", not " << expected.values[i];
    }
    squares += error * error;
  }
  const double mean = squares / static_cast<double>(expected.values.size());
  if (mean > mse) return testing::AssertionFailure() << "the mean squared error is " << mean;
  return testing::AssertionSuccess();
}

testing::AssertionResult matches_peer(const Picture& actual, const Picture& expected,
                                      bool reversible) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << actual.size() << " components";
  for (size_t i = 0; i < actual.size(); ++i) {
    const int peak = reversible ? 0 : actual[i].type.depth > 12 ? 4 : 1;
    auto result = samples_match(actual[i], expected[i], peak, peak * 0.3);
    if (!result) return result << " in component " << i;
  }
  return testing::AssertionSuccess();
}

}  // namespace cudaintra::test
