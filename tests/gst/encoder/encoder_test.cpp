#include <algorithm>

#include "codec/base/error.hpp"
#include "codec/pixels/pixel_format.hpp"
#include "tests/gst/support/harness.hpp"

namespace cudaintra::test {
namespace {

class EncoderElement : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override { NEED(gpu, why_unusable(GetParam())); }

  static std::string encoder(const std::string& properties = "") {
    return concat(GetParam(), " name=enc ", properties);
  }

  static std::string bars(const std::string& fields, unsigned frames = 1) {
    return concat("videotestsrc num-buffers=", frames, " ! video/x-raw, width=50, height=34, ",
                  fields);
  }

  static std::vector<Output> run(const std::string& description) {
    Pipeline pipeline(description + " ! appsink name=out sync=false");
    pipeline.play();
    std::vector<Output> outputs = pipeline.pull_all();
    EXPECT_EQ(pipeline.errors(), std::vector<std::string>{}) << description;
    return outputs;
  }

  static Harness grey_harness() {
    return make_harness(GetParam(),
                        "video/x-raw, format=GRAY8, width=16, height=8, framerate=25/1");
  }

  static Ref<GstBuffer> grey(uint8_t value, size_t samples = 128) {
    return to_sample(Data(samples, value), value);
  }
};
INSTANTIATE_TEST_SUITE_P(, EncoderElement, testing::Values("htj2kenc", "cudahtj2kenc"),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(EncoderElement, EveryFormatComesBackAsItWas) {
  for (const PixelFormat& format : pixel_formats()) {
    const std::string name(format.name), type = format.depth == 8 ? "image/x-jpc" : "image/jph";
    if (gst_video_format_from_string(name.c_str()) == GST_VIDEO_FORMAT_UNKNOWN) continue;
    const auto source = run(bars("format=" + name));
    const auto decoded = run(concat(bars("format=" + name), " ! ", encoder(), " ! ", type,
                                    " ! j2kdec ! video/x-raw, format=", name));
    ASSERT_EQ(decoded.size(), 1U) << name;
    EXPECT_EQ(decoded[0].picture(), source[0].picture()) << name;
  }
}

TEST_P(EncoderElement, CapsAreFullAndAFileCarriesTheLabels) {
  const std::string source =
      bars("format=I422_10LE, colorimetry=bt2100-pq, framerate=50/1, pixel-aspect-ratio=4/3") +
      " ! " + encoder();
  const auto bare = run(source);
  for (const auto& [name, value] : {std::pair{"width", "50"},
                                    {"framerate", "50/1"},
                                    {"pixel-aspect-ratio", "4/3"},
                                    {"colorspace", "sYUV"},
                                    {"colorimetry", "bt2100-pq"},
                                    {"num-components", "3"},
                                    {"alignment", "frame"},
                                    {"profile", "0"}})
    EXPECT_EQ(bare.at(0).field(name), value);
  EXPECT_FALSE(bare[0].has_flag(GST_BUFFER_FLAG_DELTA_UNIT));

  const Data file = run(source + " ! image/jph").at(0).bytes();
  EXPECT_EQ(std::string(&file[16], &file[24]), "ftypjph ");
  Pipeline reader(between_app_elements("j2kdec color-conversion=none"));
  reader.play();
  reader.push(to_sample(file, 0));
  EXPECT_EQ(reader.pull().field("colorimetry"), "bt2100-pq");
}

TEST_P(EncoderElement, MuxersTakeItsFramesAndGiveThemBack) {
  const std::string source = bars("format=Y42B, framerate=25/1", 3);
  const TempFolder folder;
  for (const std::string muxer : {"mxfmux", "mj2mux", "mpegtsmux"}) {
    Pipeline writer(concat(source, " ! ", encoder(), " ! ", muxer, " ! filesink name=file"));
    writer.set("file", "location", folder / muxer);
    writer.play();
    ASSERT_TRUE(writer.wait_for_end()) << muxer;
    gst_element_set_state(writer.bin(), GST_STATE_NULL);
    EXPECT_EQ(first_frame(folder / muxer, "decodebin ! video/x-raw").picture(),
              run(source)[0].picture())
        << muxer;
  }
}

TEST_P(EncoderElement, PropertiesReachTheFrames) {
  const auto bytes = [](const std::string& properties) {
    return run(bars("format=RGB") + " ! " + encoder(properties)).at(0).bytes();
  };
  EXPECT_LT(bytes("mode=quality quality=20").size(), bytes("mode=quality quality=95").size());
  EXPECT_NEAR(bytes("mode=size frame-bytes=1000").size(), 975, 25);
  const Data frame = bytes("levels=2 block-size=\" 128 X 32\" progression=cprl");
  const Data cod{0xFF, 0x52, 0, 12, 0, 4, 0, 1, 1, 2, 5, 3, 0x40, 1};
  EXPECT_FALSE(std::ranges::search(frame, cod).empty());
}

TEST_P(EncoderElement, WhatCannotBeDoneIsNamed) {
  for (const auto& [properties, cause] : {std::pair{"profile=imf", "the imf profile forbids NV12"},
                                          {"block-size=big", "\"big\" is not WIDTHxHEIGHT"},
                                          {"mode=size", "needs a number of frame bytes"},
                                          {"mode=size frame-bytes=20", "its headers take"}}) {
    Pipeline pipeline(concat(bars("format=NV12"), " ! ", encoder(properties), " ! fakesink"));
    gst_element_set_state(pipeline.bin(), GST_STATE_PLAYING);
    EXPECT_FALSE(pipeline.wait_for_end());
    EXPECT_NE(pipeline.errors().at(0).find(cause), std::string::npos) << pipeline.errors()[0];
  }
}

TEST_P(EncoderElement, AFrameLeavesWithoutWaitingForAnotherAndTheLatencyIsTold) {
  const Harness harness = grey_harness();
  push(harness, grey(3));
  const Output output = pull(harness);
  EXPECT_EQ(output.pts(), 3 * kFramePeriod);
  EXPECT_EQ(gst_harness_query_latency(harness.get()), kFramePeriod);
  // The harness is live, so the guess of a frame's period gives way to what is measured.
  for (uint8_t i = 4; i < 44; ++i) push(harness, grey(i)), pull(harness);
  EXPECT_NE(gst_harness_query_latency(harness.get()), kFramePeriod);
}

TEST_P(EncoderElement, OrderHoldsThroughAFlushANewSizeAndAShortBuffer) {
  const Harness harness = grey_harness();
  for (uint8_t i = 0; i < 9; ++i) push(harness, grey(i));
  start_segment(harness, 1, 0, GST_CLOCK_TIME_NONE);
  for (uint8_t i = 10; i < 20; ++i) push(harness, grey(i, i == 15 ? 100 : 128));
  gst_harness_set_src_caps_str(harness.get(),
                               "video/x-raw, format=GRAY8, width=8, height=8, framerate=25/1");
  push(harness, grey(20, 64));
  std::vector<GstClockTime> times;
  for (const Output& output : finish(harness)) {
    times.push_back(output.pts() / kFramePeriod);
    EXPECT_EQ(output.bytes().at(11), times.back() < 20 ? 16 : 8);
  }
  EXPECT_EQ(times, (std::vector<GstClockTime>{10, 11, 12, 13, 14, 16, 17, 18, 19, 20}));
}

TEST_P(EncoderElement, StopsWhileDownstreamHoldsItBack) {
  Pipeline pipeline(concat(bars("format=RGB", 500), " ! ", encoder(), " ! appsink name=out"));
  for (int i = 0; i < 2; ++i) {
    ASSERT_TRUE(pipeline.pause());
    pipeline.stop(GST_STATE_READY);
  }
  EXPECT_EQ(pipeline.errors(), std::vector<std::string>{});
}

TEST_P(EncoderElement, TakesTheDecodersFramesWhereTheyAre) {
  const bool on_gpu = std::string_view(GetParam()).starts_with("cuda");
  const Clip clip = make_clip(6, {.depth = 10, .chroma_dx = 2});
  Pipeline pipeline(between_app_elements(concat(on_gpu ? "cudaj2kdec handoff=early" : "j2kdec",
                                                " name=dec ! ", encoder(), " ! j2kdec")));
  pipeline.set("in", "caps", "image/x-jpc, framerate=25/1, colorspace=sYUV");
  EXPECT_EQ(pictures_of(pipeline.run(clip)), pictures_of(clip));
  EXPECT_EQ(stat_of(pipeline.element("enc"), "frames"), 6U);
#ifdef HAVE_CUDA_MEMORY
  // Only the frames' statuses.
  EXPECT_LT(pipeline.stat("downloaded-bytes"), 100U);
#endif
}

}  // namespace
}  // namespace cudaintra::test
