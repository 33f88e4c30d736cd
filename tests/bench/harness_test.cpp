#include <gtest/gtest.h>

#include <stdexcept>

#include "tests/bench/picture.hpp"
#include "tests/bench/timing.hpp"

namespace cudaintra::bench {
namespace {

Time at(int second) {
  return Time(std::chrono::seconds(second));
}

TEST(Meter, CountsEachFrameByItsShareOfTheWindow) {
  Meter meter;
  meter.record(at(0), at(9));
  meter.record(at(7), at(11));
  meter.record(at(12), at(13));
  meter.record(at(5), at(25));
  meter.record(at(20), at(30));
  EXPECT_DOUBLE_EQ(meter.frames_between(at(10), at(20)), 0 + 0.25 + 1 + 0.5 + 0);
  EXPECT_DOUBLE_EQ(meter.frames_between(at(0), at(30)), 5);
}

TEST(Meter, GivesTheTrueRateOfFramesThatArriveInBatches) {
  Meter meter;
  for (int frame = 0; frame < 320; ++frame)
    meter.record(at(frame / 32 * 8), at(frame / 32 * 8 + 8));
  EXPECT_DOUBLE_EQ(meter.frames_between(at(9), at(22)) / 13, 4);
}

TEST(Workers, FailureEndsTheWait) {
  Meter meter;
  const Workers workers(meter, 2, [](unsigned) { throw std::domain_error("bad frame"); });
  EXPECT_THROW(meter.wait_for_frames(1), std::domain_error);
  EXPECT_THROW(meter.wait_for(Seconds(1000)), std::domain_error);
}

TEST(WarmUp, LastsWhileTheDecoderGrows) {
  Meter meter;
  const Workers workers(meter, 1, [](unsigned) { std::this_thread::sleep_for(Seconds(0.001)); });
  const Time grown = Clock::now() + std::chrono::milliseconds(1500);
  unsigned size = 0;
  warm_up(meter, 1, [&] { return Clock::now() < grown ? ++size : size; });
  EXPECT_GT(Clock::now(), grown);
}

TEST(Median, IgnoresOutliers) {
  EXPECT_EQ(median({900, 1, 5}), 5);
  EXPECT_EQ(median({900, 1, 5, 7}), 6);
}

TEST(Picture, CopiesInterleavedAndPaddedSamples) {
  const std::vector<uint8_t> bytes = {1, 2, 3, 4, 99, 99, 5, 6, 7, 8};
  EXPECT_EQ(copy_samples(bytes.data(), {2, 2, 6, 2, 8}).values,
            (std::vector<uint16_t>{1, 3, 5, 7}));
  EXPECT_EQ(copy_samples(bytes.data(), {2, 2, 6, 2, 12}).values,
            (std::vector<uint16_t>{0x201, 0x403, 0x605, 0x807}));
}

TEST(Picture, ComparisonFindsTheWorstComponent) {
  const Picture expected = {{2, 1, {10, 20}}, {2, 1, {30, 40}}};
  const Difference difference = compare({{2, 1, {11, 20}}, {2, 1, {30, 36}}}, expected);
  EXPECT_EQ(difference.peak, 4U);
  EXPECT_EQ(difference.mean_square, 8);
  EXPECT_THROW(compare({{2, 1, {10, 20}}}, expected), std::runtime_error);
  EXPECT_THROW(compare({{2, 1, {10, 20}}, {1, 2, {30, 40}}}, expected), std::runtime_error);
}

}  // namespace
}  // namespace cudaintra::bench
