// Other decoders judge what a backend writes, and its bytes must be those of the CPU's.
#include <algorithm>
#include <cmath>

#include "codec/engine/bulk_queue.hpp"
#include "codec/j2k/encode/encoding.hpp"
#include "codec/j2k/encode/transcoding.hpp"
#include "codec/j2k/syntax/codestream.hpp"
#include "tests/codec/backend_test.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/jxrlib.hpp"
#include "tests/support/openjpeg.hpp"
#include "tests/support/openjph.hpp"

namespace cudaintra::test::encoding {
namespace {

using j2k::EncodeSettings;
using Mode = EncodeSettings::Mode;
using Profile = EncodeSettings::Profile;

/// A picture's planes, with padded rows.
struct PictureJob : j2k::EncodeJob {
  PictureJob(const Picture& picture, const RawFormat& format, const EncodeSettings& settings) {
    plan = std::make_shared<j2k::EncoderPlan>(format, settings);
    for (const auto& [row_bytes, rows] : format.plane_sizes())
      planes.push_back({memory.emplace_back((row_bytes + 6) * rows, 0xA5).data(), row_bytes + 6});
    for (size_t c = 0; c < picture.size(); ++c) {
      const RawFormat::Channel& channel = format.channels[c];
      const auto [data, pitch] = planes[channel.plane];
      for (size_t i = 0; i < picture[c].values.size(); ++i) {
        const size_t x = i % picture[c].width * channel.step + channel.offset;
        const int32_t word = picture[c].values[i] * (1 << format.padding_bits);
        std::memcpy(data + i / picture[c].width * pitch + x * format.sample_bytes, &word,
                    format.sample_bytes);
      }
    }
  }

  std::vector<Data> memory;
};

RawFormat planar_format(const Picture& picture, ColorSpace color) {
  const Samples& first = picture[0];
  RawFormat format{.name = "planes",
                   .width = first.width,
                   .height = first.height,
                   .type = first.type,
                   .sample_bytes = static_cast<uint8_t>(first.type.depth > 8 ? 2 : 1),
                   .color = color};
  for (const Samples& samples : picture) {
    format.channels.push_back({.plane = static_cast<uint16_t>(format.channels.size()),
                               .dx = static_cast<uint8_t>(first.width / samples.width),
                               .dy = static_cast<uint8_t>(first.height / samples.height)});
  }
  return format;
}

Picture picture_for(const RawFormat& format, Dice& dice) {
  Picture picture;
  for (const RawFormat::Channel& channel : format.channels) {
    picture.push_back(make_samples(format.width_of(channel), format.height_of(channel), format.type,
                                   dice.between(0, 999)));
    scramble(picture.back(), dice);
  }
  return picture;
}

RawFormat any_format(Dice& dice) {
  const uint32_t width = dice.between(1, dice.pick({3U, 40U, 300U}));
  const uint32_t height = dice.between(1, dice.pick({3U, 20U, width > 99 ? 20U : 140U}));
  if (dice.one_in(3))
    return RawFormat::of(pixel_formats()[dice.between(0, pixel_formats().size() - 1)], width,
                         height);
  const SampleType type{static_cast<uint8_t>(dice.between(1, 16)), dice.one_in(3)};
  const Picture shape(dice.pick({1U, 1U, 2U, 3U, 3U, 5U}), {width, height, type, {}});
  return planar_format(shape, shape.size() == 3 ? ColorSpace::rgb : ColorSpace::unknown);
}

EncodeSettings any_settings(Dice& dice) {
  EncodeSettings settings;
  if (dice.one_in(2)) settings.levels = dice.between(0, 7);
  std::tie(settings.block_width, settings.block_height) = dice.pick<std::pair<unsigned, unsigned>>(
      {{64, 64}, {32, 32}, {128, 32}, {8, 4}, {4, 1024}, {1024, 4}});
  settings.progression = static_cast<j2k::Progression>(dice.between(0, 4));
  return settings;
}

double psnr(const Picture& actual, const Picture& expected) {
  double sum = 0, count = 0;
  for (size_t c = 0; c < expected.size(); ++c) {
    for (size_t i = 0; i < expected[c].values.size(); ++i, ++count)
      sum += std::pow(actual[c].values[i] - expected[c].values[i], 2);
  }
  return 10 * std::log10(std::pow((1 << expected[0].type.depth) - 1, 2) * count / sum);
}

Picture decode_on_cpu(const Data& frame) {
  const auto job = TestJob::make(frame);
  OrderedStream stream(j2k::make_cpu_backend({}), {});
  stream.push(job);
  stream.pop();
  EXPECT_EQ(job->damage, "");
  return job->picture();
}

class HtEncoder : public testing::Test {
 protected:
  void SetUp() override {
    NEED(gpu, why_no_backend());
    queue_ = std::make_unique<BulkQueue>(make_coder({}), Limits{});
  }

  static Data run(BulkQueue& queue, j2k::CodingJob& job) {
    queue.wait(*queue.push(std::array<Job*, 1>{&job}, nullptr));
    if (job.error) throw Error(*job.error);
    return {job.bytes().begin(), job.bytes().end()};
  }

  Data code(j2k::CodingJob& job) {
    const Data frame = run(*queue_, job);
    EXPECT_TRUE(frame == run(cpu_, job)) << "the CPU writes other bytes";
    return frame;
  }

  Data encode(const Picture& picture, const RawFormat& format, const EncodeSettings& settings) {
    PictureJob job(picture, format, settings);
    return code(job);
  }

  Data transcode(const Data& classic) {
    j2k::TranscodeJob job;
    job.input = classic;
    return code(job);
  }

  std::unique_ptr<BulkQueue> queue_;
  BulkQueue cpu_{j2k::make_cpu_coder({}), {}};
};

TEST_F(HtEncoder, LosslessFramesGiveBackTheirSourceInOpenJpeg) {
  for (unsigned seed = 0; seed < 80; ++seed) {
    Dice dice(seed);
    const RawFormat format = any_format(dice);
    SCOPED_TRACE(concat("seed ", seed, ": ", format.name, ' ', format.width, 'x', format.height));
    const Picture picture = picture_for(format, dice);
    const Data frame = encode(picture, format, any_settings(dice));
    EXPECT_TRUE(matches_peer(decode_on_cpu(frame), picture, true));
    // Its program takes subsampled components for sYCC, and converts them.
    if (format.color == ColorSpace::yuv) continue;
    EXPECT_TRUE(matches_peer(opj_decode(frame), picture, true));
  }
}

TEST_F(HtEncoder, TheWorstPicturesOverflowNoSubband) {
  // The signs of the 5/3 filters' responses make the largest coefficients.
  for (const unsigned period : {1U, 2U, 4U, 8U, 16U, 32U}) {
    for (const uint8_t depth : {1, 16}) {
      Picture picture = make_picture({.width = 96, .height = 96, .type = {depth}}, 1);
      for (size_t c = 0; c < 3; ++c) {
        for (size_t i = 0; i < picture[c].values.size(); ++i) {
          const size_t parity = (i % 96 + period / 2) / period + (i / 96 + period / 2) / period + c;
          picture[c].values[i] = parity % 2 == 0 ? (1 << depth) - 1 : 0;
        }
      }
      const RawFormat format = planar_format(picture, ColorSpace::rgb);
      EXPECT_TRUE(matches_peer(opj_decode(encode(picture, format, {})), picture, true));
      if (depth == 1) continue;
      const Data lossy = encode(picture, format, {.mode = Mode::quality, .quality = 100});
      EXPECT_GT(psnr(opj_decode(lossy), picture), 80) << period;
    }
  }
}

TEST_F(HtEncoder, OpenJphAndFfmpegReadLosslessFrames) {
  NEED_RECENT_OPENJPH();
  NEED_PROGRAM("ffmpeg");
  const TempFolder folder;
  for (unsigned seed = 0; seed < 8; ++seed) {
    Dice dice(seed);
    const RawFormat format = planar_format(
        Picture(3, {dice.between(1, 150), dice.between(1, 70), {8}, {}}), ColorSpace::rgb);
    const Picture picture = picture_for(format, dice);
    const Data expected = interleave(picture);
    write_file(folder / "a.j2c",
               encode(picture, format, {.profile = static_cast<Profile>(seed % 3)}));
    run_tool({"ojph_expand", "-i", folder / "a.j2c", "-o", folder / "a.ppm"}, "");
    run_tool({"ffmpeg", "-y", "-i", folder / "a.j2c", folder / "b.ppm"}, "");
    for (const char* name : {"a.ppm", "b.ppm"})
      EXPECT_TRUE(std::equal(expected.rbegin(), expected.rend(), read_file(folder / name).rbegin()))
          << name << seed;
  }
}

TEST_F(HtEncoder, SizeAndErrorAreOpenJphs) {
  NEED(tools, has_program("ojph_compress") &&
                      run_program({"ojph_compress"}).out.find("-qfactor") != std::string::npos
                  ? ""
                  : "ojph_compress has no Q-factor");
  const Picture picture = make_picture({.width = 200, .height = 150, .type = {10}}, 1);
  const RawFormat format = planar_format(picture, ColorSpace::rgb);
  EXPECT_LT(encode(picture, format, {}).size(), 1.01 * ojph_encode(picture).size());
  for (const unsigned quality : {30U, 80U, 98U}) {
    const Data ours = encode(picture, format, {.mode = Mode::quality, .quality = quality});
    const Data theirs = ojph_encode(picture, concat("-qfactor ", quality));
    EXPECT_NEAR(1.0 * ours.size() / theirs.size(), 1, 0.01) << quality;
    EXPECT_NEAR(psnr(opj_decode(ours), picture), psnr(opj_decode(theirs), picture), 0.05);
  }
  // Between two of its steps, at our size.
  const Data ours =
      encode(picture, format,
             {.mode = Mode::size, .frame_bytes = ojph_encode(picture, "-qstep 0.02").size()});
  const Data finer = ojph_encode(picture, "-qstep 0.02"),
             coarser = ojph_encode(picture, "-qstep 0.025");
  const double share = 1.0 * (ours.size() - coarser.size()) / (finer.size() - coarser.size());
  EXPECT_GT(psnr(opj_decode(ours), picture) + 0.2,
            std::lerp(psnr(opj_decode(coarser), picture), psnr(opj_decode(finer), picture), share));
}

TEST_F(HtEncoder, LossyFramesOfAnyShapeAreCloseToTheirSource) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Dice dice(seed);
    const RawFormat format = any_format(dice);
    const Picture picture = picture_for(format, dice);
    EncodeSettings settings = any_settings(dice);
    settings.mode = Mode::quality;
    settings.quality = 100;
    const Picture decoded = decode_on_cpu(encode(picture, format, settings));
    for (size_t c = 0; c < picture.size(); ++c)
      EXPECT_TRUE(samples_match(decoded[c], picture[c], 3, 2.5)) << seed;
  }
}

TEST_F(HtEncoder, AFrameFillsItsSizeAndNoMore) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    Dice dice(seed);
    Picture picture =
        make_picture({.width = 160, .height = 64, .components = 1, .type = {12}}, seed);
    // A chequerboard's coefficients all change at once.
    for (size_t i = 0; seed % 3 == 0 && i < picture[0].values.size(); ++i)
      picture[0].values[i] = (i + i / 160) % 2 * 4095;
    const RawFormat format = planar_format(picture, ColorSpace::grey);
    EncodeSettings settings{
        .mode = Mode::quality, .quality = 100, .wrapping = static_cast<j2k::Wrapping>(seed % 3)};
    // The smallest are so many that the search starts with a survey.
    settings.block_width = settings.block_height = seed % 4 == 1 ? 4 : 8;
    const Data finest = encode(picture, format, settings);
    settings.mode = Mode::size;
    settings.frame_bytes = dice.between(400, finest.size());
    const Data frame = encode(picture, format, settings);
    EXPECT_LE(frame.size(), settings.frame_bytes) << seed;
    EXPECT_GE(frame.size(), 0.95 * settings.frame_bytes) << seed;
    decode_on_cpu(frame);
    settings.frame_bytes = 9 * finest.size();
    EXPECT_TRUE(encode(picture, format, settings) == finest) << seed;
  }
}

TEST_F(HtEncoder, TheSmallestSizeIsMetAndASmallerOneRefused) {
  const Picture picture = make_picture({}, 1);
  const RawFormat format = planar_format(picture, ColorSpace::rgb);
  const size_t least =
      j2k::EncoderPlan(format, {.mode = Mode::size, .frame_bytes = 9999}).empty_frame().size();
  const Data frame = encode(picture, format, {.mode = Mode::size, .frame_bytes = least});
  EXPECT_LE(frame.size(), least);
  EXPECT_EQ(opj_decode(frame).size(), 3U);
  EXPECT_THROW(j2k::EncoderPlan(format, {.mode = Mode::size, .frame_bytes = least - 1}), Error);
}

TEST_F(HtEncoder, AFramesBytesDoNotDependOnItsBatch) {
  Dice dice(5);
  const Data classic = opj_encode(make_picture({}, 1), "-I -r 6");
  std::vector<std::unique_ptr<j2k::CodingJob>> owned;
  std::vector<Job*> jobs;
  for (unsigned i = 0; i < 40; ++i) {
    if (i % 4 == 3) {
      auto job = std::make_unique<j2k::TranscodeJob>();
      job->input = Bytes(classic).first(i == 7 ? 300 : classic.size());
      owned.push_back(std::move(job));
    } else {
      const RawFormat format = any_format(dice);
      const EncodeSettings settings{.mode = static_cast<Mode>(i % 4), .frame_bytes = 900};
      owned.push_back(std::make_unique<PictureJob>(picture_for(format, dice), format, settings));
    }
    jobs.push_back(owned.back().get());
  }
  queue_->wait(*queue_->push(jobs, nullptr));
  for (size_t i = 0; i < owned.size(); ++i) {
    ASSERT_EQ(owned[i]->error.has_value(), i == 7);
    const Data together(owned[i]->bytes().begin(), owned[i]->bytes().end());
    EXPECT_TRUE(i == 7 || together == run(cpu_, *owned[i])) << i;
  }
}

TEST_F(HtEncoder, ProfilesKeepTheirRules) {
  const Picture picture = make_picture({.width = 300, .height = 140, .type = {12}}, 1);
  const RawFormat format = planar_format(picture, ColorSpace::rgb);
  // Photon's bounds on B, for 12 bits with a component transform.
  for (const auto& [mode, bound] : {std::pair{Mode::lossless, 16}, {Mode::quality, 14}}) {
    const Data frame =
        encode(picture, format, {.mode = mode, .quality = 100, .profile = Profile::imf});
    const j2k::MainHeader header = j2k::read_main_header(frame);
    EXPECT_EQ(header.segments[1].body.back() % 32 + 8, bound);
    const auto& precincts = header.coding.components[0].coding.precinct_sizes;
    EXPECT_EQ(Data(precincts.begin(), precincts.begin() + 3), (Data{0x77, 0x88, 0x88}));
    // TLM has each resolution's tile-part, and they add up to the frame.
    const Bytes tlm = header.segments.back().body.subspan(2);
    size_t length = 2;
    for (size_t at = 2; at < tlm.size(); at += 6)
      length += __builtin_bswap32(load<uint32_t>(&tlm[at]));
    EXPECT_EQ(tlm.size(), 6U * 6);
    EXPECT_EQ(length, header.tile_parts.size());
  }
}

TEST(HtEncoderSettings, WhatAProfileForbidsIsRefusedByName) {
  const auto refusal = [](std::string_view name, const EncodeSettings& settings) -> std::string {
    try {
      const auto format = std::ranges::find(pixel_formats(), name, &PixelFormat::name);
      return concat(j2k::EncoderPlan(RawFormat::of(*format, 5000, 4200), settings).levels());
    } catch (const Error& error) {
      return error.what();
    }
  };
  EXPECT_EQ(refusal("NV12", {.profile = Profile::imf}),
            "the imf profile forbids NV12 at 5000x4200: it takes only 4:4:4 and 4:2:2");
  EXPECT_NE(refusal("RGBA", {.profile = Profile::dicom}).find("forbids RGBA"), std::string::npos);
  EXPECT_NE(refusal("RGB", {.profile = Profile::imf, .levels = 8}).find("1 to 7 levels"),
            std::string::npos);
  EXPECT_NE(refusal("RGB", {.block_width = 128}).find("not 128x64"), std::string::npos);
  // 4200 / 64 is still above 64.
  EXPECT_EQ(refusal("GRAY16_LE", {.profile = Profile::dicom}), "7");
}

TEST_F(HtEncoder, TranscodedFramesKeepTheirSamplesInOpenJpeg) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    const bool is_tiny = dice.one_in(5);
    Shape shape{.width = 2 * dice.between(is_tiny ? 0 : 8, is_tiny ? 2 : 45) + 1,
                .height = 4 * dice.between(is_tiny ? 1 : 4, is_tiny ? 2 : 22),
                .components = dice.pick({1U, 3U}),
                .type = {static_cast<uint8_t>(dice.between(1, 16)), dice.one_in(4)}};
    // The encoder refuses a shape whose numbers all have a bit in common.
    if (shape.components == 1 && shape.type.depth % 2 == 0) shape.height -= dice.between(0, 3);
    Picture picture = make_picture(shape, seed);
    for (Samples& component : picture) scramble(component, dice);
    const std::string options =
        is_tiny
            ? "-n 1"
            : concat("-n ", dice.between(1, 4), dice.pick({"", " -I"}),
                     dice.pick({"", " -r 3", " -r 9", " -r 20,10,4"}), " -M ", dice.between(0, 63),
                     " -b ", dice.pick({"8,8", "16,8", "32,32", "64,64", "4,256"}), " -p ",
                     dice.pick({"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"}),
                     dice.pick({"", " -c [32,32]", " -t 32,32 -TP R -TLM -PLT", " -SOP -EPH"}));
    SCOPED_TRACE(concat("seed ", seed, ": ", options));
    const Data source = opj_encode(picture, options);
    EXPECT_TRUE(matches_peer(opj_decode(transcode(source)), opj_decode(source), true));
  }
}

TEST_F(HtEncoder, ADamagedBlockIsNotTranscoded) {
  // One block, whose segmentation symbols alone can tell.
  Data classic = opj_encode(make_picture({.components = 1}, 1), "-n 1 -M 32");
  classic[300] ^= 0x15;
  EXPECT_THROW(transcode(classic), Error);
}

}  // namespace
}  // namespace cudaintra::test::encoding
