// Streams from OpenJPEG's encoder, against their source or OpenJPEG's decoder.
#include <algorithm>

#include "codec/j2k/j2k.hpp"
#include "tests/codec/backend_test.hpp"
#include "tests/codec/j2k/recipe.hpp"
#include "tests/support/openjph.hpp"

namespace cudaintra::test {
namespace {

class Matrix : public BackendTest, public testing::WithParamInterface<unsigned> {};

TEST_P(Matrix, MatchesOpenJpeg) {
  const auto [recipe, stream, expected] = Case(GetParam());
  const Shape& shape = recipe.shape;
  SCOPED_TRACE(concat(shape.width, "x", shape.height, "x", shape.components, ", ", shape.type.depth,
                      " bits, reduce ", recipe.reduce, recipe.options));
  const Picture actual = decode(TestJob::make(stream, {.reduce = recipe.reduce}));
  EXPECT_TRUE(matches_peer(actual, expected, recipe.reversible));
}

INSTANTIATE_TEST_SUITE_P(Seeds, Matrix, testing::Range(0U, 160U));

class Streams : public BackendTest {};

TEST_F(Streams, DeepSamplesAreExact) {
  for (const SampleType type : {SampleType{17, false}, {20, true}, {24, false}, {24, true}}) {
    const Samples samples = make_samples(75, 41, type, 1);
    const Picture picture = decode(TestJob::make(opj_encode({samples}, "-n 3")));
    EXPECT_EQ(picture[0].type, type);
    EXPECT_TRUE(samples_match(picture[0], samples));
  }
}

TEST_F(Streams, ProgressionChangesAreFollowed) {
  const Picture source = make_picture({.width = 97, .height = 65}, 2);
  const Picture picture = decode(
      TestJob::make(opj_encode(source, "-n 4 -r 10,1 -POC T1=0,0,2,2,3,CPRL/T1=2,0,2,4,3,RLCP")));
  for (size_t i = 0; i < 3; ++i) EXPECT_TRUE(samples_match(picture[i], source[i]));
}

/// An RGN added to a stream moves every coefficient up into the region, and decoding moves it back.
TEST_F(Streams, ARegionOfInterestMayNeedMoreThan32Bits) {
  const Picture source = make_picture({.components = 1, .type = {16}}, 5);
  Data stream = opj_encode(source, "-n 3");
  const auto sot = std::ranges::search(stream, std::array<uint8_t, 2>{0xFF, 0x90}).begin();
  stream.insert(sot, {0xFF, 0x5E, 0, 5, 0, 0, 37});
  EXPECT_TRUE(samples_match(decode(TestJob::make(stream))[0], source[0]));
}

TEST_F(Streams, TheLargestBlocksAreExact) {
  for (const auto& [options, shape] : {std::pair{"-n 1 -b 1024,4", Shape{1100, 9, 1, {16}}},
                                       {"-n 1 -b 4,1024", Shape{9, 1100, 1, {16}}},
                                       {"-n 1 -b 128,32 -M 9", Shape{200, 70, 1, {16}}}}) {
    const Picture source = make_picture(shape, 3);
    EXPECT_TRUE(samples_match(decode(TestJob::make(opj_encode(source, options)))[0], source[0]))
        << options;
  }
}

TEST_F(Streams, AFrameIsTheSameAloneAndAmongOthers) {
  NEED_OPENJPH();
  std::vector<Data> streams(14);
  for (unsigned seed = 0; seed < 12; ++seed) streams[seed] = Case(seed).stream;
  streams[12] = ojph_encode(make_picture({}, 1));
  streams[13] = ojph_encode(make_picture({150, 70, 1, {12}}, 2), "-block_size {128,32}");
  std::vector<Picture> alone(streams.size());
  for (size_t i = 0; i < alone.size(); ++i) alone[i] = decode(TestJob::make(streams[i]));
  std::vector<std::shared_ptr<TestJob>> jobs(8 * streams.size());
  for (size_t i = 0; i < jobs.size(); ++i) jobs[i] = TestJob::make(streams[i % streams.size()]);
  decode_all(jobs);
  for (size_t i = 0; i < jobs.size(); ++i) {
    const Picture picture = jobs[i]->picture();
    for (size_t c = 0; c < picture.size(); ++c) {
      ASSERT_TRUE(samples_match(picture[c], alone[i % streams.size()][c])) << "frame " << i;
    }
  }
}

TEST_F(Streams, IrreversibleSamplesEqualThoseOfTheCpuBackend) {
  const Data stream = opj_encode(make_picture({257, 131, 3, {16}}, 4), "-I -r 3");
  const Picture picture = decode(TestJob::make(stream));
  stream_ =
      std::make_unique<OrderedStream>(j2k::make_cpu_backend({.threads = 1}), Limits{.threads = 1});
  const Picture on_cpu = decode(TestJob::make(stream));
  for (size_t i = 0; i < 3; ++i) EXPECT_TRUE(samples_match(picture[i], on_cpu[i]));
}

}  // namespace
}  // namespace cudaintra::test
