// Files play with no hand-written caps, beside the stock parser.
#include <gst/base/gsttypefindhelper.h>

#include <algorithm>

#include "tests/gst/autoplug/containers.hpp"
#include "tests/gst/autoplug/player.hpp"
#include "tests/support/openjph.hpp"

namespace cudaintra::test {
namespace {

const std::vector<std::string> kBins{"decodebin", "decodebin3", "playbin3"};

std::string type_of(const Data& file, const char* extension = nullptr) {
  const Ref<GstCaps> caps(gst_type_find_helper_for_data_with_extension(
      nullptr, file.data(), file.size(), extension, nullptr));
  return caps ? gst_structure_get_name(gst_caps_get_structure(caps.get(), 0)) : "";
}

/// The file type box of a JP2 file holds the brand, a version and one compatible brand.
Data branded(Data file, std::string_view brand, std::string_view compatible) {
  std::ranges::copy(brand, file.begin() + 20);
  std::ranges::copy(compatible, file.begin() + 28);
  return file;
}

TEST(Typefinder, KnowsHtj2k) {
  NEED_OPENJPH();
  const Data frame = make_ht_clip(1)[0].bytes;
  for (const char* extension : {"j2c", "j2k", "jhc", "h263"}) {
    // A typefinder for the extension is asked first, but is not certain.
    EXPECT_EQ(type_of(frame, extension), "image/x-jpc") << extension;
  }
}

TEST(Typefinder, KnowsEachStillBrandAndLeavesMovies) {
  const Data file = make_clip(1, {.jp2 = true})[0].bytes;
  for (const std::string_view brand : {"jp2 ", "jph ", "jpx "}) {
    EXPECT_EQ(type_of(branded(file, brand, brand)), "image/jp2") << brand;
  }
  EXPECT_EQ(type_of(branded(file, "abcd", "jpxb")), "image/jp2");
  EXPECT_NE(type_of(branded(file, "jpm ", "jp2 ")), "image/jp2");
  EXPECT_EQ(type_of(branded(file, "mjp2", "jp2 ")), "video/mj2");
}

TEST(Ranks, AreAboveTheStockElements) {
  for (const char* name : {"j2kparse", "j2kdec"}) {
    g_autoptr(GstElementFactory) factory = gst_element_factory_find(name);
    EXPECT_GT(gst_plugin_feature_get_rank(GST_PLUGIN_FEATURE(factory)), GST_RANK_PRIMARY);
  }
  g_autoptr(GstElementFactory) stock = gst_element_factory_find("jpeg2000parse");
  ASSERT_NE(stock, nullptr) << "without it these tests show nothing";
  EXPECT_EQ(gst_plugin_feature_get_rank(GST_PLUGIN_FEATURE(stock)), GST_RANK_PRIMARY);
}

class Container : public testing::TestWithParam<std::string> {
 protected:
  /// More than playbin3 queues on preroll: it may remove a decoder that has finished.
  static constexpr size_t kFrames = 8;

  /// Bare frames state no rate.
  static int rate() { return GetParam() == "j2c" ? 24 : 25; }
  static GstClockTime time_of(size_t frame) { return frame * GST_SECOND / rate(); }

  static void expect_exact(const Clip& frames) {
    const Clip clip = long_enough_for(GetParam(), frames);
    const TemporaryFile file(mux(GetParam(), clip));
    for (const std::string& bin : kBins) {
      SCOPED_TRACE(bin);
      Player player(bin, file.path());
      EXPECT_EQ(parsers_and_decoders(player.bin()), our_parser_and_decoder());
      const std::vector<Output> outputs = player.play_to_end();
      ASSERT_EQ(pictures_of(outputs), pictures_of(clip));
      EXPECT_EQ(outputs[0].field("format"), "I422_10LE");
      EXPECT_EQ(outputs[0].field("framerate"), std::to_string(rate()) + "/1");
      EXPECT_EQ(outputs[2].pts() - outputs[0].pts(), time_of(2));
      EXPECT_EQ(GST_BUFFER_DURATION(outputs[0].buffer.get()), time_of(1));
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, Container,
                         testing::Values("mxf", "mxf_with_sound", "mov", "mp4", "mj2", "ts", "mkv",
                                         "avi", "j2c"),
                         [](const auto& test) { return test.param; });

TEST_P(Container, RoundTripsTenBit422) {
  Clip clip = make_clip(5, kTenBit422);
  // The stock parser would end the frame in this comment.
  replace_bytes(clip[1].bytes, "Created", "\xFF\xD9");
  expect_exact(clip);
}

TEST_P(Container, RoundTripsHtj2k) {
  NEED_OPENJPH();
  expect_exact(make_ht_clip(kFrames));
}

TEST_P(Container, MayHoldJp2Files) {
  expect_exact(make_clip(kFrames, {.depth = 10, .chroma_dx = 2, .jp2 = true}));
}

TEST_P(Container, SeeksAndSteps) {
  if (GetParam() == "ts") GTEST_SKIP() << "tsdemux only estimates where a time is";
  const Clip clip = long_enough_for(GetParam(), make_clip(20, kTenBit422));
  const TemporaryFile file(mux(GetParam(), clip));
  Player player("playbin3", file.path());
  for (const size_t index : {13, 2, 17}) {
    ASSERT_TRUE(player.seek(time_of(index)));
    EXPECT_EQ(player.pull_preroll().picture(), clip[index].picture);
  }
  gst_element_send_event(player.element("out"),
                         gst_event_new_step(GST_FORMAT_BUFFERS, 2, 1, TRUE, FALSE));
  EXPECT_EQ(player.pull_preroll().picture(), clip[19].picture);
}

TEST_P(Container, PlaysBackwards) {
  if (GetParam() == "ts") GTEST_SKIP() << "the stock demuxer cannot";
  const Clip clip = make_clip(12, kTenBit422);
  const TemporaryFile file(mux(GetParam(), clip));
  Player player("playbin3", file.path());
  ASSERT_TRUE(player.seek(time_of(2), -1, time_of(10)));
  EXPECT_EQ(pictures_of(player.play_to_end()),
            pictures_of(Clip(clip.rend() - 10, clip.rend() - 2)));
}

TEST_P(Container, IsRemuxedThroughParsebin) {
  const Clip clip = make_clip(3, {.depth = 10, .chroma_dx = 2, .jp2 = GetParam() == "mov"});
  const TemporaryFile file(mux(GetParam(), clip));
  for (const std::string muxer : {"mxfmux", "mpegtsmux"}) {
    const TemporaryFile copy;
    Pipeline writer("filesrc name=file ! parsebin ! " + muxer + " ! filesink name=copy");
    writer.set("file", "location", file.path());
    writer.set("copy", "location", copy.path());
    writer.play();
    ASSERT_TRUE(writer.wait_for_end()) << muxer << testing::PrintToString(writer.errors());
    EXPECT_EQ(pictures_of(Player("decodebin3", copy.path()).play_to_end()), pictures_of(clip));
  }
  Pipeline sender(
      "filesrc name=file ! parsebin ! rtpj2kpay ! rtpj2kdepay ! j2kdec ! appsink name=out "
      "sync=false");
  sender.set("file", "location", file.path());
  sender.play();
  EXPECT_EQ(pictures_of(sender.pull_all()), pictures_of(clip));
}

TEST_P(Container, IsDiscovered) {
  NEED_PROGRAM("gst-discoverer-1.0");
  const TemporaryFile file(mux(GetParam(), make_clip(5, kTenBit422)));
  const ProgramResult result = run_program({"gst-discoverer-1.0", file.path()});
  for (const char* fact : {": JPEG 2000", "Width: 52", "Height: 34"}) {
    EXPECT_NE(result.out.find(fact), std::string::npos) << result.out << result.err;
  }
  EXPECT_EQ(result.out.find("Missing plugins"), std::string::npos) << result.out;
}

TEST(Rtp, RoundTripsTenBit422) {
  const Clip clip = make_clip(5, kTenBit422);
  const std::vector<Output> packets =
      Pipeline(between_app_elements("j2kparse ! rtpj2kpay")).run(clip);
  const auto feed = +[](GstElement* /*bin*/, GstElement* source, const std::vector<Output>* all) {
    g_object_set(source, "caps", all->at(0).caps.get(), "format", GST_FORMAT_TIME, nullptr);
    for (const Output& packet : *all) {
      gst_app_src_push_buffer(GST_APP_SRC(source), gst_buffer_ref(packet.buffer.get()));
    }
  };
  for (const std::string& bin : kBins) {
    SCOPED_TRACE(bin);
    const bool is_playbin = bin == "playbin3";
    Pipeline pipeline(is_playbin
                          ? describe_playbin() + " uri=appsrc://"
                          : "appsrc name=source ! " + bin + " ! appsink name=out sync=false");
    if (is_playbin) {
      g_signal_connect(pipeline.bin(), "source-setup", G_CALLBACK(feed),
                       const_cast<std::vector<Output>*>(&packets));
    } else {
      feed(nullptr, pipeline.element("source"), &packets);
    }
    ASSERT_TRUE(pipeline.pause()) << testing::PrintToString(pipeline.errors());
    EXPECT_EQ(parsers_and_decoders(pipeline.bin()), our_parser_and_decoder());
    pipeline.play();
    for (const Frame& frame : clip) EXPECT_EQ(pipeline.pull().picture(), frame.picture);
  }
}

TEST(Autoplug, PlaysJphAndJpxFiles) {
  const Frame frame = make_clip(1, {.depth = 10, .chroma_dx = 2, .jp2 = true})[0];
  for (const std::string_view brand : {"jph ", "jpx "}) {
    const TemporaryFile file(branded(frame.bytes, brand, brand));
    for (const std::string& bin : kBins) {
      EXPECT_EQ(pictures_of(Player(bin, file.path()).play_to_end()), pictures_of(Clip{frame}));
    }
  }
}

TEST(Autoplug, PlaysAFolderAndNamesItsDamagedFile) {
  Clip clip = make_clip(3, kTenBit422);
  clip[2].bytes.resize(500);
  const TempFolder folder;
  for (size_t i = 0; i < clip.size(); ++i) {
    write_file(folder / ("scan" + std::to_string(i) + ".j2c"), clip[i].bytes);
  }
  Pipeline pipeline(describe_playbin());
  g_object_set(pipeline.bin(), "uri", ("frames://" + (folder / "").string()).c_str(), nullptr);
  ASSERT_TRUE(pipeline.pause());
  EXPECT_EQ(parsers_and_decoders(pipeline.bin()), our_parser_and_decoder());
  pipeline.play();
  EXPECT_EQ(pipeline.pull_all().at(1).picture(), clip[1].picture);
  ASSERT_FALSE(pipeline.warnings().empty());
  EXPECT_NE(pipeline.warnings().back().find("scan2.j2c"), std::string::npos);
}

TEST(Autoplug, KeepsAnAnamorphicAspectRatio) {
  for (const char* container : {"mxf", "mxf_with_sound", "mov"}) {
    const Clip clip = long_enough_for(container, make_clip(2, kTenBit422));
    const TemporaryFile file(mux(container, clip, ", pixel-aspect-ratio=4/3"));
    for (const std::string& bin : kBins) {
      EXPECT_EQ(Player(bin, file.path()).pull_preroll().field("pixel-aspect-ratio"), "4/3")
          << container << " in " << bin;
    }
  }
}

TEST(Autoplug, KeepsColorimetryAndHdrFields) {
  for (const std::string bin : {"decodebin", "decodebin3"}) {
    for (const std::string parsed : {"", ", parsed=true, alignment=frame"}) {
      Pipeline pipeline(between_app_elements(bin));
      const char* display = "35400:14600:8500:39850:6550:2300:15635:16450:10000000:50";
      pipeline.set("in", "caps",
                   kFramedCaps + parsed + ", colorimetry=bt2100-pq, " +
                       "content-light-level=(string)1000:400, mastering-display-info=(string)" +
                       display);
      const std::vector<Output> outputs = pipeline.run(make_clip(1, kTenBit422));
      ASSERT_EQ(outputs.size(), 1);
      EXPECT_EQ(parsers_and_decoders(pipeline.bin()), our_parser_and_decoder());
      EXPECT_EQ(outputs[0].field("colorimetry"), "bt2100-pq");
      EXPECT_EQ(outputs[0].field("content-light-level"), "1000:400");
      EXPECT_EQ(outputs[0].field("mastering-display-info"), display);
    }
  }
}

TEST(Autoplug, WeavesPairsThatTheContainerDoesNotLabel) {
  const Clip pairs = make_field_pairs(3, {.height = 36, .depth = 10, .chroma_dx = 2}, false);
  for (const char* container : {"mxf_with_sound", "mov", "mj2", "mkv"}) {
    const Clip clip = long_enough_for(container, pairs);
    const TemporaryFile file(mux(container, clip));
    for (const std::string& bin : kBins) {
      EXPECT_EQ(pictures_of(Player(bin, file.path()).play_to_end()), pictures_of(clip))
          << container << " in " << bin;
    }
  }
}

TEST(Autoplug, WeavesFieldsThatComeInTwoBuffers) {
  const Clip clip = make_field_pairs(3, {.height = 36, .depth = 10, .chroma_dx = 2}, true);
  for (const GstClockTime step : {GstClockTime{0}, kFramePeriod / 2, GST_CLOCK_TIME_NONE}) {
    Pipeline pipeline(between_app_elements("decodebin3"));
    pipeline.set("in", "caps",
                 "image/x-jpc, framerate=25/1, interlaced=true, field-order=bottom-field-first");
    pipeline.play();
    for (size_t i = 0; i < clip.size(); ++i) {
      const Bytes pair(clip[i].bytes);
      const size_t middle =
          std::ranges::find_end(pair, Data{0xFF, 0x4F, 0xFF, 0x51}).begin() - pair.begin();
      pipeline.push(to_sample(pair.first(middle), i));
      Ref<GstBuffer> second = to_buffer(pair.subspan(middle));
      if (GST_CLOCK_TIME_IS_VALID(step)) GST_BUFFER_PTS(second.get()) = i * kFramePeriod + step;
      pipeline.push(std::move(second));
    }
    pipeline.end();
    const std::vector<Output> outputs = pipeline.pull_all();
    ASSERT_EQ(pictures_of(outputs), pictures_of(clip)) << step;
    EXPECT_EQ(outputs[2].pts(), 2 * kFramePeriod);
    EXPECT_EQ(outputs[2].field("framerate"), "25/1");
  }
}

TEST(Autoplug, LosesOnlyADamagedFrame) {
  const std::vector<std::function<void(Data&)>> injuries{
      [](Data& frame) { frame.resize(frame.size() / 2); },
      [](Data& frame) { frame[1] = 0; },
      [](Data& frame) { frame[42] = 0x7F; },
      [](Data& frame) { std::fill_n(frame.begin() + 8, 8, 0x7F); },
  };
  for (const char* container : {"mov", "j2c"}) {
    for (size_t injury = 0; injury < injuries.size(); ++injury) {
      SCOPED_TRACE(container + std::to_string(injury));
      Clip clip = make_clip(5, kTenBit422);
      injuries[injury](clip[2].bytes);
      const TemporaryFile file(mux(container, clip));
      Player player("decodebin3", file.path());
      std::vector<Raster> pictures = pictures_of(player.play_to_end());
      if (pictures.size() == clip.size()) pictures.erase(pictures.begin() + 2);
      clip.erase(clip.begin() + 2);
      EXPECT_EQ(pictures, pictures_of(clip));
      EXPECT_TRUE(is_one_message_with(player.warnings(), "Frame 2 "));
    }
  }
}

}  // namespace
}  // namespace cudaintra::test
