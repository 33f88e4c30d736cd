#include "tests/gst/pipeline.hpp"

namespace cudaintra::test {
namespace {

std::vector<Data> bytes_of(const std::vector<Output>& outputs) {
  std::vector<Data> all;
  all.reserve(outputs.size());
  for (const Output& output : outputs) all.push_back(output.bytes());
  return all;
}

std::vector<Data> bytes_of(const Clip& clip) {
  std::vector<Data> all;
  for (const Frame& frame : clip) all.push_back(frame.bytes);
  return all;
}

std::string media_type(const Output& output) {
  return gst_structure_get_name(gst_caps_get_structure(output.caps.get(), 0));
}

TEST(Parser, FindsFramesCutAnywhere) {
  for (const bool jp2 : {false, true}) {
    for (const size_t chunk_size : {1, 777, 1000000}) {
      const Clip clip = make_clip(3, {.jp2 = jp2});
      Pipeline pipeline(between_app_elements("j2kparse"));
      pipeline.set("in", "format", "bytes");
      pipeline.play();
      pipeline.push_chunks(concatenate(clip), chunk_size);
      pipeline.end();
      const std::vector<Output> outputs = pipeline.pull_all();
      ASSERT_EQ(bytes_of(outputs), bytes_of(clip));
      EXPECT_EQ(outputs[2].pts(), 2 * kFramePeriod);
      EXPECT_EQ(media_type(outputs[0]), jp2 ? "image/jp2" : "image/x-jpc");
    }
  }
}

TEST(Parser, ReadsAFileOfLargeFrames) {
  const Clip clip = make_clip(3, {.width = 400, .height = 300, .depth = 12});
  ASSERT_GT(clip[0].bytes.size(), 64 << 10);  // What the base class reads at first.
  const TemporaryFile file(concatenate(clip));
  for (const std::string mode : {"", "queue ! "}) {
    Pipeline pipeline("filesrc name=file ! " + mode + "j2kparse ! appsink name=out sync=false");
    pipeline.set("file", "location", file.path());
    pipeline.play();
    const std::vector<Output> outputs = pipeline.pull_all();
    ASSERT_TRUE(bytes_of(outputs) == bytes_of(clip));
    EXPECT_EQ(outputs[0].field("framerate"), "24/1");
    EXPECT_EQ(outputs[1].pts(), GST_SECOND / 24);
  }
}

TEST(Parser, DescribesTheFrameAndKeepsTheContainersFields) {
  Pipeline pipeline(between_app_elements("j2kparse"));
  pipeline.set("in", "caps",
               "image/x-j2c, width=1, framerate=25/1, pixel-aspect-ratio=4/3, colorspace=sRGB");
  Clip clip = make_clip(1, {.depth = 10, .chroma_dx = 2});
  clip.push_back(make_clip(1, {.components = 1})[0]);
  const std::vector<Output> outputs = pipeline.run(clip);
  ASSERT_EQ(outputs.size(), 2);
  const Ref<GstCaps> expected(gst_caps_from_string(
      "image/x-jpc, width=52, height=34, framerate=25/1, pixel-aspect-ratio=4/3, colorspace=sYUV,"
      "sampling=YCbCr-4:2:2, num-components=3, bit-depth=10, profile=0, alignment=frame,"
      "parsed=true"));
  EXPECT_TRUE(gst_caps_is_equal(outputs[0].caps.get(), expected.get()));
  EXPECT_EQ(outputs[1].field("sampling"), "GRAYSCALE");
  EXPECT_EQ(GST_BUFFER_DURATION(outputs[1].buffer.get()), kFramePeriod);
}

TEST(Parser, WrapsFramesAsDownstreamWants) {
  const Clip files = make_clip(2, {.jp2 = true});
  Pipeline stripping(between_app_elements("j2kparse ! image/x-jpc"));
  const std::vector<Output> stripped = stripping.run(files);
  ASSERT_EQ(stripped.size(), 2);
  EXPECT_EQ(decode_with_openjpeg(stripped[1].bytes()), files[1].picture);
  EXPECT_EQ(stripped[1].pts(), kFramePeriod);

  const Clip clip = make_clip(1);
  Pipeline boxing(between_app_elements("j2kparse ! image/x-j2c"));
  Data box{0, 0, 0, 0, 'j', 'p', '2', 'c'};
  box.insert(box.end(), clip[0].bytes.begin(), clip[0].bytes.end());
  GST_WRITE_UINT32_BE(box.data(), box.size());
  EXPECT_EQ(bytes_of(boxing.run(clip)), std::vector<Data>{box});
}

TEST(Parser, WarnsOfBytesBetweenFrames) {
  const Clip clip = make_clip(2);
  Pipeline pipeline(between_app_elements("j2kparse"));
  pipeline.play();
  pipeline.push_chunks(concatenate({clip[0], {Data(300, 'x'), {}}, clip[1]}), 100);
  pipeline.end();
  EXPECT_EQ(bytes_of(pipeline.pull_all()), bytes_of(clip));
  EXPECT_TRUE(is_one_message_with(pipeline.warnings(), "Skipped 300 bytes"));
}

TEST(Parser, FeedsRtpAndTheStockParser) {
  for (const std::string link : {"rtpj2kpay ! rtpj2kdepay", "jpeg2000parse"}) {
    const Clip clip = make_clip(3, {.depth = 10, .chroma_dx = 2});
    Pipeline pipeline(between_app_elements("j2kparse ! " + link + " ! j2kdec"));
    EXPECT_EQ(pictures_of(pipeline.run(clip)), pictures_of(clip)) << link;
  }
}

}  // namespace
}  // namespace cudaintra::test
