// What the decoders do with bad frames.
#include "tests/gst/pipeline.hpp"

namespace cudaintra::test {
namespace {

class Damage : public DecoderTest {};
INSTANTIATE_FOR_BOTH_DECODERS(Damage);

/// Makes the first component 128 bits deep.
void break_header(Frame& frame) {
  constexpr size_t kFirstSsiz = 42;
  frame.bytes.at(kFirstSsiz) = 0x7F;
}

std::vector<Raster> pictures_without(Clip clip, size_t index) {
  clip.erase(clip.begin() + static_cast<ptrdiff_t>(index));
  return pictures_of(clip);
}

TEST_P(Damage, CostsOnlyItsFrame) {
  const std::vector<std::function<void(Frame&)>> injuries{
      break_header,
      [](Frame& frame) { frame.bytes[1] = 0; },
      [](Frame& frame) { frame.bytes.clear(); },
  };
  for (const auto& injure : injuries) {
    for (const size_t bad : {0, 3}) {
      Clip clip = make_clip(6);
      injure(clip[bad]);
      Pipeline pipeline(between_app_elements(decoder()));
      const std::vector<Output> outputs = pipeline.run(clip);
      ASSERT_EQ(pictures_of(outputs), pictures_without(clip, bad));
      EXPECT_EQ(outputs[bad].pts(), (bad + 1) * kFramePeriod);
      EXPECT_TRUE(is_one_message_with(pipeline.warnings(), "Frame " + std::to_string(bad) + " "));
      EXPECT_TRUE(pipeline.errors().empty());
    }
  }
}

TEST_P(Damage, OfACutFrameIsFlagged) {
  for (const char* parser : {"", "j2kparse ! "}) {
    Clip clip = make_clip(6);
    clip[2].bytes.resize(clip[2].bytes.size() / 2);
    Pipeline pipeline(between_app_elements(parser + decoder()));
    const std::vector<Output> outputs = pipeline.run(clip);
    ASSERT_EQ(outputs.size(), clip.size());
    for (size_t i = 0; i < clip.size(); ++i) {
      EXPECT_EQ(GST_BUFFER_FLAG_IS_SET(outputs[i].buffer.get(), GST_BUFFER_FLAG_CORRUPTED), i == 2);
      EXPECT_EQ(outputs[i].picture() == clip[i].picture, i != 2);
      EXPECT_EQ(outputs[i].pts(), i * kFramePeriod);
    }
    EXPECT_TRUE(
        is_one_message_with(pipeline.warnings(), "Frame 2 at 0:00:00.080000000 is damaged"));
  }
}

TEST_P(Damage, IsNotPadding) {
  for (const char* parser : {"", "j2kparse ! "}) {
    Clip clip = make_clip(3);
    for (Frame& frame : clip) frame.bytes.resize(frame.bytes.size() + 500);
    Pipeline pipeline(between_app_elements(parser + decoder()));
    EXPECT_EQ(pictures_of(pipeline.run(clip)), pictures_of(clip));
    EXPECT_TRUE(pipeline.warnings().empty());
  }
}

TEST_P(Damage, ToEveryFrameIsAnError) {
  Clip clip = make_clip(3);
  for (Frame& frame : clip) break_header(frame);
  Pipeline pipeline(between_app_elements(decoder()));
  EXPECT_TRUE(pipeline.run(clip).empty());
  EXPECT_EQ(pipeline.warnings().size(), 3);
  EXPECT_TRUE(is_one_message_with(pipeline.errors(), "no JPEG 2000 frame"));
}

TEST_P(Damage, InAFileOfAnotherKindIsAnError) {
  const TemporaryFile file(Data(10000, 'x'));
  Pipeline pipeline("filesrc name=file ! " + decoder() + " ! fakesink");
  pipeline.set("file", "location", file.path());
  pipeline.play();
  EXPECT_FALSE(pipeline.wait_for_end());
  EXPECT_TRUE(is_one_message_with(pipeline.warnings(), "Skipped 10000 bytes"));
  EXPECT_NE(pipeline.errors().at(0).find("no JPEG 2000 frame"), std::string::npos);
}

TEST_P(Damage, BeyondMaxErrorsIsFatal) {
  Clip clip = make_clip(6);
  break_header(clip[2]);
  Pipeline pipeline(between_app_elements(decoder() + " max-errors=0"));
  EXPECT_EQ(pipeline.run(clip).size(), 2);
  EXPECT_FALSE(pipeline.errors().empty());
}

TEST_P(Damage, IncludesAFrameOverMaxPixels) {
  Clip clip = make_clip(3);
  clip[1] = make_clip(1, {.height = 576, .chroma_dx = 2})[0];
  Pipeline pipeline(between_app_elements(decoder() + " max-pixels=2000"));
  EXPECT_EQ(pictures_of(pipeline.run(clip)), pictures_without(clip, 1));
  EXPECT_TRUE(is_one_message_with(pipeline.warnings(), "is over a limit"));
}

TEST_P(Damage, IncludesASecondCodestreamInAFrame) {
  for (const char* parser : {"", "j2kparse ! "}) {
    Clip clip = make_clip(3);
    for (Frame& frame : clip) frame.bytes = concatenate({frame, frame});
    Pipeline pipeline(between_app_elements(parser + decoder()));
    pipeline.set("in", "caps", "image/x-jpc, framerate=25/1, interlaced=true");
    EXPECT_EQ(pictures_of(pipeline.run(clip)), pictures_of(clip));
    EXPECT_TRUE(is_one_message_with(pipeline.warnings(), "Frame 0 holds 2 codestreams"));
  }
}

}  // namespace
}  // namespace cudaintra::test
