#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "codec/image/image.hpp"
#include "tests/support/dice.hpp"

namespace cudaintra::test {

/// One component, row by row.
struct Samples {
  uint32_t width = 0, height = 0;
  SampleType type;
  std::vector<int32_t> values;

  [[nodiscard]] int32_t at(size_t x, size_t y) const { return values[y * width + x]; }
};

using Picture = std::vector<Samples>;

Samples parse_pgx(Bytes file);

/// Smooth areas, edges, flat areas and noise, up to both ends of the range.
Samples make_samples(uint32_t width, uint32_t height, SampleType type, unsigned seed);

/// Leaves them, or makes them noise, flat, or only the extremes, whose codes need stuffing.
void scramble(Samples& samples, Dice& dice);

/// For encoders that misread signed input. Only the level shift tells a signed component from an
/// unsigned one, so these two, around encoding one component, make a signed stream.
Samples as_unsigned(Samples samples);
std::vector<uint8_t> mark_signed(std::vector<uint8_t> codestream);

/// Checks the size, the largest error and the mean squared error.
testing::AssertionResult samples_match(const Samples& actual, const Samples& expected, int peak = 0,
                                       double mse = 0);

/// Exactly if reversible; otherwise within what two floating-point decoders may differ by.
testing::AssertionResult matches_peer(const Picture& actual, const Picture& expected,
                                      bool reversible);

}  // namespace cudaintra::test
