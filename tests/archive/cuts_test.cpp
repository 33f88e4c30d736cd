#include "archive/package/cuts.hpp"

#include <gtest/gtest.h>

#include <utility>

#include "tests/support/dice.hpp"

namespace cudaintra::test {
namespace {

constexpr archive::Ratio kNtscRate{30000, 1001}, kSampleRate{48000, 1};

TEST(Cuts, ThreeHoursOfReelsAtA1001RateLeaveNoGapAndDoNotDrift) {
  Dice dice(1);
  archive::Composition film{.id = {}, .title = {}, .edit_rate = kNtscRate};
  archive::VirtualTrack sound{.name = {}};
  while (film.frames() < 3 * 3600 * 30) {
    film.reels.push_back(dice.between(1, 2000));
    sound.resources.push_back(
        {{}, static_cast<unsigned>(film.reels.size()), 5, film.reels.back(), 1, kNtscRate});
  }
  const archive::Cuts cuts(film, sound, kSampleRate);
  uint64_t sample = 0, frame = 0;
  for (const archive::Resource& resource : sound.resources) {
    const archive::Cuts::Cut cut = cuts.at(sample);
    ASSERT_EQ(cut.resource, &resource);
    frame += resource.duration;
    EXPECT_EQ(cut.begin, std::exchange(sample, cut.end));
    EXPECT_EQ(cut.entry, 8008U);
    EXPECT_EQ(cut.end, (frame * 16016 + 5) / 10);
  }
  EXPECT_EQ(cuts.at(sample).resource, nullptr);
}

TEST(Cuts, RepeatsKeepTheirFractionsAndTakeNoMemory) {
  constexpr uint64_t kRepeats = 4000000000;
  const archive::Composition film{
      .id = {}, .title = {}, .edit_rate = kNtscRate, .reels = {kRepeats}};
  const archive::VirtualTrack sound{.name = {}, .resources = {{{}, 1, 0, 1, kRepeats, kNtscRate}}};
  const archive::Cuts::Cut cut =
      archive::Cuts(film, sound, kSampleRate).at(uint64_t{8008} * 700000000 + 3203);
  EXPECT_EQ(cut.begin % 8008, 3203U);
  EXPECT_EQ(cut.end % 8008, 4805U);
}

TEST(Cuts, SoundThatIsTooLongOrAbsentMovesNoLaterReel) {
  constexpr archive::Ratio kRate{24, 1};
  const archive::Composition film{.id = {}, .title = {}, .edit_rate = kRate, .reels = {10, 10, 10}};
  const archive::VirtualTrack sound{
      .name = {}, .resources = {{{}, 1, 0, 15, 1, kRate}, {{}, 3, 0, 5, 1, kRate}}};
  const archive::Cuts cuts(film, sound, kSampleRate);
  EXPECT_EQ(cuts.at(0).end, 20000U);
  EXPECT_EQ(cuts.at(20000).resource, nullptr);
  EXPECT_EQ(cuts.at(20000).end, 40000U);
  EXPECT_EQ(cuts.at(40000).end, 50000U);
}

}  // namespace
}  // namespace cudaintra::test
