#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "codec/image.hpp"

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

/// Checks the size, the largest error and the mean squared error.
testing::AssertionResult samples_match(const Samples& actual, const Samples& expected, int peak = 0,
                                       double mse = 0);

}  // namespace cudaintra::test
