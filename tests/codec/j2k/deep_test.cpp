// Samples of up to 32 bits, and floats, from OpenJPH's encoder.
#include <cmath>

#include "codec/pixels/floats.hpp"
#include "tests/codec/backend_test.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/openjph.hpp"

namespace cudaintra::test {
namespace {

class DeepStreams : public BackendTest {};

/// Noise, runs of either extreme, and flat areas that leave blocks empty.
Samples make_deep(Dice& dice, uint8_t depth) {
  Samples samples{dice.between(1, 150), dice.between(1, 90), {depth}, {}};
  const uint32_t top = ~0U >> (32 - depth), flat = dice.between(0, samples.height);
  for (uint32_t i = 0; i < samples.width * samples.height; ++i) {
    const uint32_t noise = (dice.between(0, 0xFFFF) << 16 | dice.between(0, 0xFFFF)) & top;
    const uint32_t value = i / samples.width < flat ? top / 3 : dice.pick({noise, noise, 1U, top});
    samples.values.push_back(static_cast<int32_t>(std::max(value, 1U)));
  }
  return samples;
}

TEST_F(DeepStreams, GiveBackTheirSource) {
  NEED_OPENJPH();
  NEED_RECENT_OPENJPH();
  for (unsigned seed = 0; seed < 8; ++seed) {
    Dice dice(seed);
    const Samples source = make_deep(dice, dice.pick<uint8_t>({32, 32, 31, 28}));
    const std::string options =
        concat("-reversible true -num_decomps ", dice.between(0, 4), " -block_size {32,",
               dice.pick({8, 32}), "}", dice.one_in(3) ? " -tile_size {70,50}" : "");
    SCOPED_TRACE(
        concat(source.width, 'x', source.height, ", ", +source.type.depth, " bits ", options));
    const Data stream = ojph_encode({source}, options);
    EXPECT_EQ(decode(TestJob::make(stream))[0].values, source.values);
    const Region corner{source.width / 2, source.height / 2, 1, 1};
    EXPECT_EQ(decode(TestJob::make(stream, {.region = corner}))[0].values[0],
              source.at(corner.x, corner.y));
  }
}

TEST_F(DeepStreams, AreOnlyDamagedByAnyChange) {
  Dice dice(1);
  std::vector<std::shared_ptr<TestJob>> jobs;
  for (int i = 0; i < 12; ++i) {
    Data stream = read_case("exr-float.j2c");
    for (int change = 0; change < 20; ++change)
      stream[dice.between(300, stream.size() - 1)] = dice.between(0, 255);
    jobs.push_back(TestJob::make(stream));
  }
  const auto intact = jobs.emplace_back(TestJob::make(read_case("exr-float.j2c")));
  decode_all(jobs);
  EXPECT_GT(std::ranges::count_if(
                jobs, [](const auto& job) { return job->error || !job->damage.empty(); }),
            0);
  EXPECT_TRUE(matches_peer(intact->picture(), decode(TestJob::make(intact->frame)), true));
}

// tests/python compares such chunks with OpenEXR's and OpenJPH's samples.
TEST_F(DeepStreams, WithNltAreFloats) {
  const auto halves = TestJob::make(read_case("exr-half.j2c")),
             singles = TestJob::make(read_case("exr-float.j2c"));
  EXPECT_EQ(halves->output->image.components[2].type.encoding, Encoding::half);
  EXPECT_EQ(singles->output->image.components[2].type.encoding, Encoding::single);
  EXPECT_EQ(decode(TestJob::make(read_case("exr-float.j2c"), {.reduce = 1}, ""))[0].width, 32U);
}

TEST(Halves, RoundAsIeee754Says) {
  for (uint32_t code = 0; code < 0x7C00; ++code) {
    const float value = float_of_half(code),
                next = code < 0x7BFF ? float_of_half(code + 1) : 0x1p16F;
    const float middle = (value + next) / 2;
    ASSERT_EQ(half_of(-value), code | 0x8000);
    ASSERT_EQ(half_of(middle), code + code % 2);
    ASSERT_EQ(half_of(std::nextafter(middle, 0.0F)), code);
    ASSERT_EQ(half_of(std::nextafter(middle, next)), code + 1);
  }
  EXPECT_EQ(float_of_half(0x3C00), 1);
  EXPECT_EQ(float_of_half(1), 0x1p-24F);
  EXPECT_EQ(half_of(1e30F), 0x7C00U);
  EXPECT_TRUE(std::isnan(float_of_half(0x7E01)));
}

}  // namespace
}  // namespace cudaintra::test
