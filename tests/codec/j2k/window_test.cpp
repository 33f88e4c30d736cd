// Small windows on large frames.
#include "codec/j2k/plan/plan.hpp"
#include "tests/codec/backend_test.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/openjpeg.hpp"
#include "tests/support/openjph.hpp"

namespace cudaintra::test {
namespace {

class Windows : public BackendTest {
 protected:
  void expect_crop(const Data& stream, const Samples& source, Region region) {
    const Samples window = decode(TestJob::make(stream, {.region = region}))[0];
    ASSERT_EQ(window.values.size(), size_t{region.width} * region.height);
    for (size_t i = 0; i < window.values.size(); ++i)
      ASSERT_EQ(window.values[i],
                source.at(region.x + i % region.width, region.y + i / region.width))
          << i;
  }
};

Samples make_noise(uint32_t side) {
  Dice dice(side);
  Samples noise{side, side, {16}, std::vector<int32_t>(size_t{side} * side)};
  for (int32_t& value : noise.values) value = static_cast<int32_t>(dice.between(1, 0xFFFF));
  return noise;
}

TEST_F(Windows, AreLimitedByTheirOwnSize) {
  const Data slide = read_case("tiled-20480.j2k");
  const Samples window = decode(TestJob::make(slide, {.region = {10000, 10000, 512, 512}}))[0];
  EXPECT_EQ(window.values, std::vector<int32_t>(size_t{512} * 512, 200));
  EXPECT_THROW(j2k::inspect(slide), Error);
  EXPECT_THROW(j2k::inspect(slide, {.max_pixels = 99, .region = {0, 0, 10, 10}}), Error);
  EXPECT_EQ(j2k::inspect(slide, {.reduce = 1}).image.width, 10240U);
}

TEST_F(Windows, TakeOnlyTheirBlocksFromALargeFrame) {
  NEED_OPENJPH();
  const Samples source = make_noise(1500);
  const Data stream =
      ojph_encode({source}, "-reversible true -tile_size {700,700} -block_size {32,32}");
  for (const Region region : {Region{0, 0, 9, 9}, {690, 690, 20, 20}, {1490, 1480, 10, 20}}) {
    j2k::Plan plan;
    j2k::make_plan(stream, {.region = region}, plan);
    EXPECT_LT(plan.codestream.size(), stream.size() / 20);
    expect_crop(stream, source, region);
  }
}

TEST_F(Windows, ReadNoOtherTileWithTlm) {
  const Samples source = make_noise(120);
  Data stream = opj_encode({source}, "-t 40,40 -n 3 -TLM");
  const std::array<uint8_t, 4> sot{0xFF, 0x90, 0, 10};
  const auto first = std::ranges::search(stream, sot).begin();
  std::ranges::fill(std::ranges::search(first + 1, stream.end(), sot.begin(), sot.end()), 0);
  expect_crop(stream, source, {90, 90, 20, 20});
  EXPECT_THROW(
      j2k::kCodec.find_damage(stream, {.region = {90, 90, 20, 20}, .reads_all_bytes = true}),
      Error);
}

TEST_F(Windows, PassOverAWrongTlm) {
  const Samples source = make_noise(120);
  Data stream = opj_encode({source}, "-t 40,40 -n 3 -TLM");
  const auto tlm = std::ranges::search(stream, std::array<uint8_t, 3>{0xFF, 0x55, 0}).begin();
  // The first two lengths still add up.
  std::swap_ranges(tlm + 7, tlm + 11, tlm + 17);
  expect_crop(stream, source, {50, 5, 20, 20});
}

TEST_F(Windows, ReadNoOtherPacketWithPlt) {
  const Samples source = make_noise(256);
  Data stream = opj_encode({source}, "-n 1 -c [64,64] -PLT");
  const auto sod = std::ranges::search(stream, std::array<uint8_t, 2>{0xFF, 0x93}).end();
  std::fill_n(sod, 64, 0x7F);
  expect_crop(stream, source, {200, 200, 20, 20});
}

}  // namespace
}  // namespace cudaintra::test
