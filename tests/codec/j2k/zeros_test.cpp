#include "codec/j2k/packets/zeros.hpp"

#include <algorithm>

#include "codec/base/error.hpp"
#include "tests/support/openjpeg.hpp"
#include "tests/support/openjph.hpp"

namespace cudaintra::test {
namespace {

using j2k::kSectorBytes;

/// One packet, so that all but its first bytes are coded data.
class ZeroedStream : public testing::Test {
 protected:
  /// The plan's verdict, once so many bytes are zeros from each of the places.
  std::string damage_with(std::initializer_list<std::pair<size_t, size_t>> runs) {
    Data frame = stream_;
    for (const auto& [begin, size] : runs) {
      std::ranges::fill(std::span(frame).subspan(begin, size), 0);
      // The coder's own zeros must not lengthen the run.
      frame[begin - 1] = frame[begin + size] = 1;
    }
    return damage_of(frame);
  }

  std::string damage_of(const Data& frame) {
    j2k::make_unsearched_plan(frame, {}, plan_);
    j2k::search_sectors(frame, {}, plan_);
    const std::string found_late = plan_.damage;
    j2k::make_plan(frame, {}, plan_);
    EXPECT_EQ(found_late, plan_.damage);
    return plan_.damage;
  }

  /// Adds a sector of padding, then an empty tile-part, so that the zeros are not the tile's tail.
  /// Returns where the coded data ends.
  size_t pad_tile_part() {
    constexpr size_t kPsotLow = 8, kTnsot = 11;
    const size_t sot =
        std::ranges::search(stream_, Data{0xFF, 0x90, 0, 10}).begin() - stream_.begin();
    const size_t coded_end = stream_.size() - kEocBytes;
    stream_[sot + kPsotLow] += kSectorBytes >> 8;
    stream_[sot + kTnsot] = 2;
    stream_.insert(stream_.end() - kEocBytes, kSectorBytes, 0);
    stream_.insert(stream_.end() - kEocBytes,
                   {0xFF, 0x90, 0, 10, 0, 0, 0, 0, 0, 14, 1, 2, 0xFF, 0x93});
    return coded_end;
  }

  static std::string sector_from(size_t begin) {
    return concat("tile 0: 4096 bytes of its coded data are zeros, from byte ", begin);
  }

  static constexpr size_t kPastHeaders = 256, kEocBytes = 2;
  Data stream_ = opj_encode(
      make_picture({.width = 128, .height = 96, .components = 1, .type = {16, false}}, 1), "-n 1");
  j2k::Plan plan_;
};

TEST_F(ZeroedStream, ASectorIsFoundWhereverItLies) {
  ASSERT_GT(stream_.size(), 3 * kSectorBytes);
  for (size_t at = kPastHeaders; at + kSectorBytes + kEocBytes < stream_.size(); ++at) {
    ASSERT_EQ(damage_with({{at, kSectorBytes}}), sector_from(at));
    ASSERT_EQ(damage_with({{at, kSectorBytes - 1}}), "") << at;
  }
}

TEST_F(ZeroedStream, AShorterRunDoesNotHideTheSectorAfterIt) {
  ASSERT_GT(stream_.size(), 4 * kSectorBytes);
  for (size_t at = kPastHeaders; at < kPastHeaders + kSectorBytes; ++at) {
    const size_t next = at + kSectorBytes;
    ASSERT_EQ(damage_with({{at, kSectorBytes - 1}, {next, kSectorBytes}}), sector_from(next));
  }
}

TEST_F(ZeroedStream, ASectorThatRunsIntoPaddingCountsIfHalfOfItWasCodedData) {
  const size_t half = pad_tile_part() - kSectorBytes / 2;
  std::ranges::fill(std::span(stream_).subspan(half, kSectorBytes / 2), 0);
  stream_[half - 1] = 1;
  EXPECT_EQ(damage_of(stream_),
            concat("tile 0: 6144 bytes of its coded data are zeros, from byte ", half));
  stream_[half] = 1;
  EXPECT_EQ(damage_of(stream_), "");
}

TEST_F(ZeroedStream, PaddingAndShortRunsCallForNoSecondPlan) {
  pad_tile_part();
  for (size_t at = kPastHeaders; at < kPastHeaders + kSectorBytes; at += 512) {
    Data frame = stream_;
    std::ranges::fill(std::span(frame).subspan(at, 1024), 0);
    j2k::make_unsearched_plan(frame, {}, plan_);
    EXPECT_FALSE(j2k::may_hold_zeroed_sector(plan_.unsearched)) << at;
  }
}

TEST_F(ZeroedStream, AnHtBlocksMagSgnMayEndInZerosAsAFlatOnesDoes) {
  NEED_OPENJPH();
  Picture flat = make_picture({.width = 64, .height = 64, .components = 1, .type = {16, false}}, 1);
  std::ranges::fill(flat[0].values, 50000);
  stream_ = ojph_encode(flat, "-reversible true -num_decomps 0");
  const size_t end = stream_.size() - kEocBytes;
  const size_t scup = stream_[end - 1] << 4 | (stream_[end - 2] & 15);
  const size_t last_sector = end - scup - kSectorBytes;
  EXPECT_EQ(damage_with({{last_sector, kSectorBytes}}), "");
  EXPECT_EQ(damage_with({{last_sector - 8, kSectorBytes}}), sector_from(last_sector - 8));
}

}  // namespace
}  // namespace cudaintra::test
