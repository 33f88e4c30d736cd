// Streams from OpenJPEG's encoder, against their source or OpenJPEG's decoder.
#include <algorithm>
#include <bit>

#include "codec/j2k/j2k.hpp"
#include "tests/backend/backend_test.hpp"
#include "tests/backend/dice.hpp"
#include "tests/support/openjpeg.hpp"
#include "tests/support/openjph.hpp"

namespace cudaintra::test {
namespace {

/// Draws a shape and encoder options that suit each other.
class Recipe : Dice {
 public:
  explicit Recipe(unsigned seed) : Dice(seed) {
    choose_shape();
    choose_tiles();
    choose_blocks();
    choose_packets();
    choose_quality();
    reduce = one_in(4) ? between(0, levels_) : 0;
  }

  Shape shape;
  std::string options;
  unsigned reduce = 0;
  bool reversible = true;
  /// True if decoding must give the source back.
  bool lossless = true;

 private:
  template <typename... Parts>
  void add(const Parts&... parts) {
    options += concat(" ", parts...);
  }

  void choose_shape() {
    shape.components = pick({1U, 1U, 2U, 3U, 3U, 3U, 4U, 5U});
    shape.type = {pick<uint8_t>({1, 4, 8, 8, 10, 12, 14, 16}), false};
    shape.type.is_signed = shape.type.depth >= 8 && one_in(4);
    if (shape.components == 3 && one_in(3)) {
      shape.chroma_dx = pick({2U, 4U});
      shape.chroma_dy = between(1, 2);
    }
    shape.width =
        shape.chroma_dx * (one_in(6) ? between(1, 9) : between(10, 290 / shape.chroma_dx));
    shape.height =
        shape.chroma_dy * (one_in(6) ? between(1, 9) : between(10, 150 / shape.chroma_dy));
    if (shape.components >= 3 && shape.chroma_dx == 1) add("-mct ", between(0, 1));
  }

  void choose_tiles() {
    unsigned side = std::min(shape.width, shape.height);
    if (shape.chroma_dx == 1 && one_in(3)) add("-d ", between(0, 20), ",", between(0, 20));
    if (one_in(3)) {
      const unsigned width = between(40, 130);
      const unsigned height = between(40, 130);
      add("-t ", width, ",", height);
      side = std::min({side, width, height});
    }
    levels_ = between(0, std::bit_width(side) - 1);
    add("-n ", levels_ + 1);
  }

  void choose_blocks() {
    const unsigned log_width = one_in(2) ? between(5, 6) : between(2, 10);
    add("-b ", 1 << log_width, ",", 1 << between(2, 12 - log_width));
    if (one_in(2)) add("-M ", between(1, 63));
    if (one_in(3))
      add("-c [", 1 << between(levels_ + 1, 8), ",", 1 << between(levels_ + 1, 8), "]");
  }

  void choose_packets() {
    const std::string order = pick({"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"});
    // Split by resolution, other orders can need more tile-parts than a tile may have.
    add("-p ", order, order[0] == 'R' && one_in(2) ? " -TP R" : "");
    for (const char* flag : {"-SOP", "-EPH", "-PLT", "-TLM"}) {
      if (one_in(4)) add(flag);
    }
  }

  void choose_quality() {
    reversible = !one_in(3);
    const std::string rates =
        pick({"", "", "-r 20,5,1", "-r 9,8,7,6,5,4,3,2,1", "-r 4", "-r 12,3"});
    add(rates, reversible ? "" : " -I");
    lossless = reversible && (rates.empty() || rates.ends_with(",1"));
  }

  unsigned levels_ = 0;
};

/// OpenJPEG's encoder refuses some recipes, and for a few writes what its own decoder cannot read
/// back. Those are drawn again.
struct Case {
  explicit Case(unsigned seed) : recipe(seed) {
    constexpr unsigned kTries = 5;
    for (unsigned tries = 1; !encode(seed); ++tries) {
      if (tries == kTries) throw std::runtime_error("OpenJPEG encodes none of the recipes");
      recipe = Recipe(seed + 1000 * tries);
    }
  }

  bool encode(unsigned seed) {
    const Picture source = make_picture(recipe.shape, seed);
    try {
      stream = opj_encode(source, recipe.options);
      expected = opj_decode(stream, concat("-r ", recipe.reduce));
      return !recipe.lossless ||
             std::ranges::equal(recipe.reduce == 0 ? expected : opj_decode(stream), source, {},
                                &Samples::values, &Samples::values);
    } catch (const std::runtime_error&) {
      return false;
    }
  }

  Recipe recipe;
  Data stream;
  Picture expected;
};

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
  scheduler_ =
      std::make_unique<Scheduler>(j2k::make_cpu_backend({.threads = 1}), Limits{.threads = 1});
  const Picture on_cpu = decode(TestJob::make(stream));
  for (size_t i = 0; i < 3; ++i) EXPECT_TRUE(samples_match(picture[i], on_cpu[i]));
}

}  // namespace
}  // namespace cudaintra::test
