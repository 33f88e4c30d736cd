// Bad JPEG XR frames: a picture or an error that names the cause, and no cost to other frames.
#include <algorithm>

#include "tests/codec/jxr/jxr_test.hpp"
#include "tests/support/corpus.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/jxrlib.hpp"
#include "tests/support/openjpeg.hpp"

namespace cudaintra::test {
namespace {

constexpr int kRgb = 9;

class JxrDamage : public JxrBackendTest {
 protected:
  std::shared_ptr<TestJob> decode_damaged(Data frame) {
    auto job = make_job(std::move(frame));
    decode_all({job});
    return job;
  }

  /// jxrlib follows a start code with 8 times the tile, plus 0 in spatial order or 1 to 4 for a
  /// band.
  static size_t find_packet(const Data& file, unsigned number) {
    auto at = file.begin() + static_cast<ptrdiff_t>(codestream_offset(file));
    const std::array<uint8_t, 4> start{0, 0, 1, static_cast<uint8_t>(number)};
    return std::search(at, file.end(), start.begin(), start.end()) - file.begin();
  }

  static std::string refusal(const Data& frame, const DecodeOptions& options = {}) {
    try {
      jxr::inspect(frame, options);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }

  Data mutated(Data frame) {
    const size_t start = codestream_offset(frame);
    // Half of the changes go to the headers, where most of the ways to fail are.
    for (unsigned changes = dice_.between(1, 3); changes > 0; --changes) {
      const size_t index = dice_.one_in(2)
                               ? start + dice_.between(8, 48)
                               : dice_.between(0, dice_.one_in(4) ? start : frame.size() - 1);
      frame.at(index) ^= 1 << dice_.between(0, 7);
    }
    if (dice_.one_in(4)) frame.resize(dice_.between(0, frame.size()));
    frame.shrink_to_fit();
    return frame;
  }

  /// Puts each mutation whose headers can be read before a good frame.
  void expect_good_frames_survive(const Data& file) {
    constexpr unsigned kMutations = 100;
    const Data good = jxrlib_encode(source_, kRgb);
    std::vector<std::shared_ptr<TestJob>> jobs;
    for (unsigned i = 0; i < kMutations; ++i) {
      try {
        jobs.push_back(make_job(mutated(file), {.max_pixels = 1 << 16}));
        jobs.push_back(make_job(good));
      } catch (const Error& error) {
        EXPECT_NE(error.fault(), Fault::device);
      }
    }
    ASSERT_GT(jobs.size(), kMutations / 2);
    decode_all(jobs);
    for (size_t i = 0; i < jobs.size(); i += 2) {
      if (jobs[i]->error) {
        ASSERT_NE(jobs[i]->error->fault(), Fault::device) << jobs[i]->error->what();
      } else {
        ASSERT_NO_THROW(raw_pixels(*jobs[i]));
      }
      ASSERT_EQ(jobs[i + 1]->damage, "");
      ASSERT_TRUE(samples_match(jobs[i + 1]->picture()[2], source_[2]));
    }
  }

  Dice dice_{1};
  const Picture source_ = make_picture({.width = 61, .height = 37}, 1);
};

TEST_F(JxrDamage, AFrameCutBetweenBandsGivesTheLowerOnes) {
  Data file = jxrlib_encode(source_, kRgb, "-q 10");
  file.resize(find_packet(file, 3));
  const auto job = decode_damaged(file);
  EXPECT_EQ(job->damage, "tile 0: the highpass packet is cut short");
  const Data pixels = raw_pixels(*job);
  EXPECT_TRUE(pixels ==
              jxrlib_decode(jxrlib_encode(source_, kRgb, "-q 10 -s 2"), kRgb, pixels.size()));
}

TEST_F(JxrDamage, ABadTileCostsNoOtherTile) {
  Data file = jxrlib_encode(source_, kRgb, "-f -l 0 -H 1");
  file[find_packet(file, 8) + 2] = 2;
  const auto job = decode_damaged(file);
  EXPECT_EQ(job->damage, "tile 1: the spatial packet has no start code");
  const Samples green = job->picture()[1];
  EXPECT_TRUE(std::equal(green.values.begin(), green.values.begin() + 16 * green.width,
                         source_[1].values.begin()));
  EXPECT_EQ(green.values.back(), 128);
}

TEST_F(JxrDamage, AFrameWithNoTileIsAnError) {
  Data file = jxrlib_encode(source_, kRgb);
  file.resize(find_packet(file, 1) + 2);
  const auto job = decode_damaged(file);
  ASSERT_TRUE(job->error);
  EXPECT_STREQ(job->error->what(), "tile 0: the DC packet is cut short");
}

TEST_F(JxrDamage, AFileCutBeforeItsAlphaIsShownOpaque) {
  const Picture source(4, make_samples(40, 30, {16}, 1));
  Data file = jxrlib_encode(source, 23);
  file.erase(std::ranges::find_end(file, std::string_view("WMPHOTO")).begin(), file.end());
  const auto job = decode_damaged(file);
  EXPECT_EQ(job->damage, "the alpha plane is left out: there is no JPEG XR codestream signature");
  ASSERT_EQ(job->picture().size(), 3);
  EXPECT_TRUE(samples_match(job->picture()[0], source[0]));
}

TEST_F(JxrDamage, OverflowIsReportedForItsFrameAlone) {
  const Data good = jxrlib_encode({make_samples(40, 30, {16}, 1)}, 3);
  // After 18 bytes of headers, each band's QP follows its one or two flags.
  const size_t first_bit = 8 * (codestream_offset(good) + 18);
  for (const size_t qp_bit : {first_bit + 1, first_bit + 11, first_bit + 21}) {
    Data bad = good;
    for (size_t bit = qp_bit; bit < qp_bit + 8; ++bit) bad[bit / 8] |= 0x80 >> bit % 8;
    const std::vector jobs{make_job(good), make_job(bad), make_job(good)};
    decode_all(jobs);
    EXPECT_EQ(jobs[0]->damage, "");
    EXPECT_EQ(jobs[1]->damage, "the coefficients are too large: arithmetic overflowed");
    EXPECT_EQ(jobs[2]->damage, "");
  }
}

TEST_F(JxrDamage, HeadersAreRefusedWithTheirCause) {
  Data file = jxrlib_encode(source_, kRgb);
  EXPECT_EQ(refusal(file, {.max_pixels = 61 * 37}), "");
  EXPECT_EQ(refusal(file, {.max_pixels = 2000}),
            "the image is 61x37, more than the limit of 2000 pixels");
  file.resize(codestream_offset(file) + 14);
  EXPECT_EQ(refusal(file), "the image header is cut short");
  file.resize(20);
  EXPECT_EQ(refusal(file), "the directory lies beyond the end of the file");
}

TEST_F(JxrDamage, ARegionIsLimitedByItsTiles) {
  const Picture source{make_samples(256, 256, {8}, 1)};
  const DecodeOptions options{.max_pixels = 64 * 48, .region = {150, 150, 10, 10}};
  const Data tiled = jxrlib_encode(source, 2, "-U 4 4");
  const auto job = make_job(tiled, options);
  decode_all({job});
  ASSERT_EQ(job->picture()[0].values.size(), 100U);
  for (uint32_t i = 0; i < 100; ++i)
    EXPECT_EQ(job->picture()[0].values[i], source[0].at(150 + i % 10, 150 + i / 10)) << i;
  EXPECT_EQ(refusal(tiled, {.max_pixels = 64 * 48, .region = {150, 150, 10, 11}}),
            "what must be decoded for the region is 64x64, more than the limit of 3072 pixels");
  EXPECT_EQ(refusal(jxrlib_encode(source, 2), options),
            "what must be decoded for the region is 256x176, more than the limit of 3072 pixels");
}

TEST_F(JxrDamage, AnyTruncationEndsInAPictureOrAnError) {
  for (const char* options : {"-q 60 -V 1", "-q 60 -f"}) {
    const Data file = jxrlib_encode(source_, kRgb, options);
    size_t pictures = 0;
    for (size_t size = 0; size < file.size() - 2; size += size < 250 ? 1 : 11) {
      try {
        const auto job = make_job({file.begin(), file.begin() + static_cast<ptrdiff_t>(size)});
        decode_all({job});
        EXPECT_EQ(job->picture()[0].values.size(), source_[0].values.size());
        EXPECT_NE(job->damage, "") << size;
        ++pictures;
      } catch (const Error& error) {
        EXPECT_EQ(error.fault(), Fault::damaged) << size << ": " << error.what();
      }
    }
    EXPECT_GT(pictures, 50);
  }
}

TEST_F(JxrDamage, MutatedFramesCostNoOtherFrame) {
  for (const char* options : {"", "-q 20 -d 1 -l 2 -V 2 -H 1", "-f -q 5 -d 2 -F 2"}) {
    expect_good_frames_survive(jxrlib_encode(source_, kRgb, options));
  }
}

/// JxrEncApp writes none of these formats, nor windows or varying quantisers.
TEST_F(JxrDamage, MutatedConformanceStreamsCostNoOtherFrame) {
  for (const char* name :
       {"jxr/t834/Alpha_Interleaved/Maui-128bppRGBAFloat_64x64_Interleaved.jxr",
        "jxr/t834/Output_Color_Format_Main/3channel16_noprof_alpha.jxr",
        "jxr/t834/Output_Color_Format_Advanced/Maui-20bppYCC420Alpha.jxr",
        "jxr/t834/Special_QP/Seattle_QPIndex0.jxr", "jxr/t834/Windowing/Windowed1.jxr"}) {
    NEED_CORPUS(name);
    expect_good_frames_survive(read_file(corpus_path(name)));
  }
}

}  // namespace
}  // namespace cudaintra::test
