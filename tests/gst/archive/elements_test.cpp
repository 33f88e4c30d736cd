// j2kmxfdemux and framesequencesrc in pipelines.
#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <random>

#include "tests/archive/test_key.hpp"
#include "tests/gst/archive/playing.hpp"
#include "tests/gst/support/jxr_clips.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/corpus.hpp"

namespace cudaintra::test {
namespace {

constexpr const char* kSink =
    " ! appsink name=out sync=false max-buffers=2 enable-last-sample=false";

/// Links last, since decodebin3 asks at that moment whether the file can be pulled.
std::unique_ptr<Pipeline> from_file(const std::string& path, std::string elements) {
  elements.insert(std::min(elements.find(' '), elements.size()), " name=first");
  auto pipeline = std::make_unique<Pipeline>(concat("filesrc name=file ", elements, kSink));
  pipeline->set("file", "location", path);
  EXPECT_TRUE(gst_element_link(pipeline->element("file"), pipeline->element("first")));
  return pipeline;
}

/// The pipeline must give the clip's pictures at 25 frames a second.
void expect_seeks(Pipeline& pipeline, const Clip& clip) {
  ASSERT_TRUE(pipeline.pause());
  EXPECT_EQ(duration_of(pipeline), clip.size() * kFramePeriod);
  std::mt19937 random(1);
  for (int i = 0; i < 20; ++i) {
    const size_t frame = random() % clip.size();
    ASSERT_TRUE(pipeline.seek(frame * kFramePeriod + (i % 2) * (kFramePeriod - 1)));
    ASSERT_TRUE(pipeline.pause());
    EXPECT_EQ(pipeline.pull_preroll().picture(), clip[frame].picture) << frame;
  }
  for (const auto& [format, position] : {std::pair{GST_FORMAT_DEFAULT, GstClockTime{5}},
                                         std::pair{GST_FORMAT_TIME, 5 * kFramePeriod + 1000}}) {
    constexpr auto kFlags = static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_KEY_UNIT);
    ASSERT_TRUE(gst_element_seek_simple(pipeline.bin(), format, kFlags, position) &&
                pipeline.pause());
    EXPECT_EQ(pipeline.pull_preroll().pts(), 5 * kFramePeriod);
  }
  std::vector<Raster> expected = pictures_of(clip);
  ASSERT_TRUE(pipeline.seek(3 * kFramePeriod, 1, 6 * kFramePeriod));
  EXPECT_EQ(pictures_of(play_all(pipeline)),
            std::vector(expected.begin() + 3, expected.begin() + 6));

  ASSERT_TRUE(pipeline.seek(0, -1));
  const std::vector<Output> backwards = pipeline.pull_all();
  std::ranges::reverse(expected);
  ASSERT_EQ(pictures_of(backwards), expected);
  EXPECT_EQ(backwards.front().pts(), (clip.size() - 1) * kFramePeriod);
  EXPECT_EQ(pipeline.errors(), Messages{});
}

/// A queue makes the demuxer work in push mode.
std::string pushing_into(const std::string& elements) {
  // On 1.22, decodebin3 takes no pushed bytes without caps.
  constexpr bool kFindsTypes = GST_CHECK_VERSION(1, 24, 0);
  const bool needs_caps = !kFindsTypes && elements.starts_with("decodebin3");
  return (needs_caps ? "queue ! typefind ! " : "queue ! ") + elements;
}

class Demuxer : public testing::TestWithParam<bool> {
 protected:
  Pipeline& open(const Data& bytes, const std::string& elements = "j2kmxfdemux") {
    pipeline_.reset();
    write_file(path(), bytes);
    pipeline_ = from_file(path(), GetParam() ? pushing_into(elements) : elements);
    return *pipeline_;
  }

  [[nodiscard]] std::string path() const { return folder_ / "a.mxf"; }

  Output first_of(const std::vector<Data>& pictures, const MxfLayout& layout) {
    return std::move(play_all(open(write_mxf(pictures, layout).bytes)).at(0));
  }

  std::atomic<bool> is_done_ = false;

 private:
  TempFolder folder_;
  std::unique_ptr<Pipeline> pipeline_;
};

INSTANTIATE_TEST_SUITE_P(, Demuxer, testing::Bool(),
                         [](const auto& test) { return test.param ? "pushed" : "pulled"; });

TEST_P(Demuxer, GivesABufferForEachFrameOfEveryLayout) {
  for (const NamedLayout& named : mxf_layouts()) {
    if (named.name.ends_with("stereo")) continue;
    SCOPED_TRACE(named.name);
    const std::vector<Data> elements = named.elements(9);
    Pipeline& pipeline = open(write_mxf(elements, named.layout).bytes);
    const std::vector<Output> outputs = play_all(pipeline);
    ASSERT_TRUE(bytes_of(outputs) == (elements.size() > 9 ? in_pairs(elements) : elements));
    const bool has_fields = named.codestreams_per_element * named.elements_per_frame == 2;
    EXPECT_EQ(outputs[8].pts(), 8 * kFramePeriod);
    EXPECT_EQ(outputs[0].field("fields"), has_fields ? "2" : "1");
    EXPECT_EQ(outputs[0].field("height"), has_fields ? "68" : "34");
    EXPECT_EQ(outputs[0].field("field-order"), has_fields ? "top-field-first" : "");
    EXPECT_EQ(pipeline.warnings(), Messages{});
  }
}

TEST_P(Demuxer, AClipsPicturesMayHoldHeadersInTheirComments) {
  std::vector<Data> frames = bytes_of(make_clip(5));
  for (Data& frame : frames)
    frame = with_tile_comments(frame, Data(frame.begin(), frame.begin() + 60));
  const MxfFile file = write_mxf(frames, {.wrapping = 2, .is_clip = true});
  EXPECT_EQ(bytes_of(play_all(open(file.bytes))), frames);
}

TEST_P(Demuxer, PlaysEitherEye) {
  const std::vector<Data> eyes = numbered_codestreams(4);
  const Data file = write_mxf(eyes, {.elements_per_unit = 2, .sample_rate = 50}).bytes;
  EXPECT_TRUE(bytes_of(play_all(open(file))) == (std::vector{eyes[0], eyes[2]}));
  EXPECT_TRUE(bytes_of(play_all(open(file, "j2kmxfdemux eye=right"))) ==
              (std::vector{eyes[1], eyes[3]}));
}

TEST_P(Demuxer, PutsTheDescriptorIntoCaps) {
  const Output hdr = first_of(bytes_of(make_clip(1, {.depth = 10, .chroma_dx = 2})),
                              {.aspect_width = 104,
                               .aspect_height = 51,
                               .is_rgba = false,
                               .properties = {{0x3210, "060e2b340401010d04010101010a0000"},
                                              {0x3219, "060e2b340401010d0401010103040000"},
                                              {0x321A, "060e2b340401010d0401010102060000"},
                                              {0x3304, "00000040"},
                                              {0x8001, "21349baa199608fc8a483908"},
                                              {0x8002, "3d134042"},
                                              {0x8003, "00989680"},
                                              {0x8004, "00000032"},
                                              {0x8005, "03e8"},
                                              {0x8006, "0190"}}});
  EXPECT_EQ(hdr.field("colorimetry"), "bt2100-pq");
  EXPECT_EQ(hdr.field("mastering-display-info"),
            "35400:14600:8500:39850:6550:2300:15635:16450:10000000:50");
  EXPECT_EQ(hdr.field("content-light-level"), "1000:400");
  EXPECT_EQ(hdr.field("pixel-aspect-ratio"), "4/3");
  EXPECT_EQ(hdr.field("colorspace") + hdr.field("sampling"), "sYUVYCbCr-4:2:2");

  const std::vector<Data> pictures = numbered_codestreams(2);
  EXPECT_EQ(first_of(pictures, {}).field("colorimetry"), "");
  GstVideoColorimetry color{};
  gst_video_colorimetry_from_string(
      &color,
      first_of(pictures, {.properties = {{0x3401, "d80cd90cda0c"}}}).field("colorimetry").c_str());
  EXPECT_EQ(color.primaries, GST_VIDEO_COLOR_PRIMARIES_SMPTEST428);
  for (const auto& [tag, value] : std::map<uint16_t, std::string>{
           {0x3212, "02"}, {0x320D, "0000000200000004000000150000011b"}}) {
    EXPECT_EQ(first_of(in_pairs(pictures), {.properties = {{tag, value}}}).field("field-order"),
              "bottom-field-first");
  }
}

TEST_P(Demuxer, SeeksAndReverses) {
  const Clip clip = make_clip(30);
  std::vector<Data> padded = bytes_of(clip);
  // So that most seeks leave what push mode has kept.
  for (Data& frame : padded) frame.resize(200000);
  const Data file = write_mxf(padded, {.units_per_partition = 7}).bytes;
  expect_seeks(open(file, "j2kmxfdemux ! j2kdec"), clip);
  expect_seeks(open(file, "decodebin3 ! video/x-raw"), clip);
}

TEST_P(Demuxer, PlaysACutFileAsFarAsItGoesAndBack) {
  const std::vector<Data> pictures = numbered_codestreams(9);
  MxfFile file = write_mxf(pictures);
  file.bytes.resize(file.pictures[5].end() + 7);
  Pipeline& pipeline = open(file.bytes);
  EXPECT_TRUE(bytes_of(play_all(pipeline)) == std::vector(pictures.begin(), pictures.begin() + 6));
  EXPECT_TRUE(is_one_message_with(pipeline.warnings(), "cut short: it holds 6 of its 9 frames"));

  Pipeline& backwards = open(file.bytes);
  ASSERT_TRUE(backwards.pause() && backwards.seek(0, -1));
  EXPECT_TRUE(bytes_of(play_all(backwards)) == std::vector(pictures.rbegin() + 3, pictures.rend()));
}

TEST_P(Demuxer, PlaysOnInAFileThatGrows) {
  const std::vector<Data> frames = numbered_codestreams(40);
  const MxfFile file = write_mxf(frames, {.states_duration = false});
  const auto part = [&](size_t frame) {
    return Data(file.bytes.begin(),
                file.bytes.begin() + static_cast<ptrdiff_t>(file.pictures[frame].offset + 9));
  };
  Pipeline& pipeline = open(part(10));
  ASSERT_TRUE(pipeline.pause());
  grow_file(path(), part(30));
  ASSERT_EQ(play_all(pipeline).size(), 31U);
  grow_file(path(), file.bytes);
  ASSERT_TRUE(pipeline.seek(0));
  EXPECT_EQ(bytes_of(pipeline.pull_all()), frames);
}

TEST_P(Demuxer, SaysSoIfTheFileShrinks) {
  const MxfFile file = write_mxf(numbered_codestreams(200));
  Pipeline& pipeline = open(file.bytes);
  ASSERT_TRUE(pipeline.pause());
  std::filesystem::resize_file(path(), file.pictures[100].offset + 9);
  const size_t frames = play_all(pipeline).size();
  // A queue may hold all of the file already.
  EXPECT_TRUE(frames == 200 ? GetParam()
                            : !pipeline.errors().empty() || !pipeline.warnings().empty())
      << frames;
}

TEST_P(Demuxer, ALostFrameKeepsItsPlaceAndIsNamed) {
  const std::vector<Data> pictures = numbered_codestreams(5);
  MxfFile file = write_mxf(pictures);
  std::fill(&file.bytes[file.pictures[1].end()], &file.bytes[file.pictures[2].end()], 0);
  Pipeline& pipeline = open(file.bytes);
  const std::vector<Output> outputs = play_all(pipeline);
  ASSERT_EQ(outputs.size(), 5U);
  EXPECT_TRUE(GST_BUFFER_FLAG_IS_SET(outputs[2].buffer.get(), GST_BUFFER_FLAG_CORRUPTED));
  EXPECT_TRUE(outputs[1].bytes() == pictures[1] && outputs[3].bytes() == pictures[3]);
  EXPECT_TRUE(is_one_message_with(pipeline.warnings(), "Frame 2: the file has lost"));
}

TEST_P(Demuxer, AnEncryptedFileGetsOneError) {
  const Data file = write_mxf(numbered_codestreams(30), {.is_encrypted = true}).bytes;
  for (const char* elements : {"j2kmxfdemux", "decodebin", "decodebin3"}) {
    Pipeline& pipeline = open(file, elements);
    gst_element_set_state(pipeline.bin(), GST_STATE_PLAYING);
    EXPECT_FALSE(pipeline.wait_for_end());
    gst_element_set_state(pipeline.bin(), GST_STATE_NULL);
    EXPECT_TRUE(is_one_message_with(pipeline.errors(), "encrypted")) << elements;
  }
}

TEST_P(Demuxer, DecryptsAndNamesAFrameWithAWrongIntegrityCode) {
  const std::vector<Data> pictures = numbered_codestreams(40);
  MxfFile file = write_mxf(pictures, {.is_encrypted = true});
  file.bytes[file.pictures[7].end() - 1] ^= 1;
  write_text(path() + ".keys", concat(kKeyId, ' ', kKeyDigits));
  Pipeline& pipeline = open(file.bytes, concat("j2kmxfdemux keys=", std::quoted(path() + ".keys")));
  EXPECT_TRUE(bytes_of(play_all(pipeline)) == pictures);
  EXPECT_TRUE(is_one_message_with(pipeline.warnings(), "Frame 7: its integrity code is wrong"));
}

TEST_P(Demuxer, GetsOnlyFilesThatItCanPlay) {
  const auto type_of = [this](const MxfLayout& layout) {
    const auto outputs =
        play_all(open(write_mxf(numbered_codestreams(30), layout).bytes, "typefind"));
    return std::string(gst_structure_get_name(gst_caps_get_structure(outputs.at(0).caps.get(), 0)));
  };
  EXPECT_EQ(type_of({}), "application/x-j2k-mxf");
  EXPECT_EQ(type_of({.sound = {{}, {}}}), "application/x-j2k-mxf");
  EXPECT_EQ(type_of({.sound = {{.sample_bytes = 8}}}), "application/mxf");
  EXPECT_EQ(type_of({.properties = {{0x3004, "060e2b34040101020d01030102046001"}}}),
            "application/mxf");
}

TEST_P(Demuxer, FeedsMxfmuxAndReadsWhatThatWrites) {
  const Clip clip = make_clip(12);
  const TemporaryFile rewrapped;
  {
    const TemporaryFile original(write_mxf(bytes_of(clip)).bytes);
    Pipeline pipeline("filesrc name=file ! j2kmxfdemux ! mxfmux ! filesink name=copy");
    pipeline.set("file", "location", original.path());
    pipeline.set("copy", "location", rewrapped.path());
    pipeline.play();
    ASSERT_TRUE(pipeline.wait_for_end());
  }
  Pipeline& pipeline = open(read_file(rewrapped.path()), "j2kmxfdemux ! j2kdec");
  expect_seeks(pipeline, clip);
  EXPECT_EQ(pipeline.warnings(), Messages{});
}

TEST_P(Demuxer, StopsAtAnyMomentAndStartsAgain) {
  std::vector<Data> pictures = numbered_codestreams(200);
  for (Data& picture : pictures) picture.resize(10000);  // Push mode holds upstream back.
  Pipeline& pipeline = open(write_mxf(pictures).bytes);
  for (int i = 0; i < 60; ++i) {
    if (i % 3 == 0) {
      pipeline.play();
    } else {
      if (i % 10 == 1) {
        ASSERT_TRUE(pipeline.pause());
        g_usleep(20000);
      }
      ASSERT_TRUE(pipeline.pause() && (i % 3 == 1 || pipeline.seek(150 * kFramePeriod)));
    }
    gst_element_set_state(pipeline.bin(), GST_STATE_READY);
  }
  ASSERT_TRUE(pipeline.pause() && pipeline.seek(0));  // The sink has kept old buffers.
  EXPECT_TRUE(bytes_of(play_all(pipeline)) == pictures);
  EXPECT_EQ(pipeline.errors(), Messages{});
}

TEST_P(Demuxer, LoopsBySegmentSeeks) {
  const std::vector<Data> f = numbered_codestreams(9);
  Pipeline& pipeline = open(write_mxf(f).bytes);
  const auto seek = [&pipeline](int flags, size_t first, size_t end) {
    return gst_element_seek(pipeline.bin(), 1, GST_FORMAT_TIME, static_cast<GstSeekFlags>(flags),
                            GST_SEEK_TYPE_SET, first * kFramePeriod, GST_SEEK_TYPE_SET,
                            end * kFramePeriod);
  };
  pipeline.probe("out", "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, [this](GstPadProbeInfo* info) {
    if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) == GST_EVENT_SEGMENT_DONE) is_done_ = true;
    return GST_PAD_PROBE_OK;
  });
  ASSERT_TRUE(pipeline.pause() && seek(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_SEGMENT, 6, 8));
  pipeline.play();
  ASSERT_TRUE(eventually([this] { return is_done_.load(); }));
  ASSERT_TRUE(seek(GST_SEEK_FLAG_NONE, 1, 3));
  EXPECT_TRUE(bytes_of(pipeline.pull_all()) == (std::vector{f[6], f[7], f[1], f[2]}));
}

TEST(PipedMxf, PlaysInAnyChunksButCannotSeek) {
  const std::vector<Data> pictures = numbered_codestreams(8);
  MxfFile file = write_mxf(pictures, {.units_per_partition = 3, .has_system_items = true});
  file.bytes[file.pictures[4].offset - 2] ^= 0x10;
  for (const size_t chunk : {1, 61, 100000}) {
    Pipeline pipeline(concat("appsrc name=in ! j2kmxfdemux", kSink));
    pipeline.play();
    pipeline.push_chunks(file.bytes, chunk);
    pipeline.end();
    EXPECT_TRUE(bytes_of(pipeline.pull_all()) == pictures) << chunk;
    EXPECT_TRUE(is_one_message_with(pipeline.warnings(), "Frame 4: its key or a length"));
    EXPECT_FALSE(pipeline.seek(0));
  }
}

class SequenceSource : public testing::Test {
 protected:
  [[nodiscard]] std::filesystem::path file(size_t number) const {
    return folder_ / concat("é 5% ", number, number % 2 == 0 ? ".j2c" : ".J2C");
  }

  void write(const Clip& clip) const {
    for (size_t i = 0; i < clip.size(); ++i) write_file(file(kFirst + i), clip[i].bytes);
    for (const char* stray : {"._é 5% 98.j2c", "é 5% 98.j2c.md5"})
      write_file(folder_ / stray, Data{1});
  }

  Pipeline& open(const std::string& after) {
    pipeline_ =
        std::make_unique<Pipeline>("framesequencesrc name=src framerate=25/1 " + after + kSink);
    pipeline_->set("src", "location", folder_ / "");
    return *pipeline_;
  }

  static constexpr size_t kFirst = 96;
  TempFolder folder_;
  std::unique_ptr<Pipeline> pipeline_;
};

TEST_F(SequenceSource, SeeksAndReversesJpeg2000) {
  const Clip clip = make_clip(30, {.depth = 10, .chroma_dx = 2});
  write(clip);
  expect_seeks(open("! j2kdec"), clip);
  EXPECT_EQ(duration_of(*pipeline_, GST_FORMAT_DEFAULT), 30);
  EXPECT_EQ(pipeline_->warnings(), Messages{});
}

TEST_F(SequenceSource, PlaysBothCodecsFromAUri) {
  for (const Clip& clip : {make_jxr_clip(8), make_clip(8, {.jp2 = true})}) {
    write(clip);
    g_autofree char* escaped = g_uri_escape_string((folder_ / "é 5% ").c_str(), "/", FALSE);
    for (const std::string& path : {(folder_ / "").string(), concat(escaped, "%03d.j2c")}) {
      Pipeline pipeline(concat("uridecodebin3 name=src ! video/x-raw", kSink));
      pipeline.set("src", "uri", concat("frames://", path, "?framerate=25/1"));
      expect_seeks(pipeline, clip);
    }
  }
}

TEST_F(SequenceSource, AFileOfTwoFieldsIsOneInterlacedFrame) {
  write_file(file(1), concatenate(make_clip(2)));
  const std::vector<Output> outputs = play_all(open("! j2kdec"));
  ASSERT_EQ(outputs.size(), 1U);
  EXPECT_EQ(outputs[0].field("height"), "68");
  EXPECT_EQ(outputs[0].field("interlace-mode"), "interleaved");
}

TEST_F(SequenceSource, RefusesBadUris) {
  GstURIHandler* handler = GST_URI_HANDLER(open("").element("src"));
  for (const char* uri : {"frames://host/a", "frames:///a?framerate=0/1", "frames:///a?name=b"}) {
    EXPECT_FALSE(gst_uri_handler_set_uri(handler, uri, nullptr)) << uri;
  }
  ASSERT_TRUE(gst_uri_handler_set_uri(handler, "frames:///a%20b/%06d.j2c?on-gap=skip", nullptr));
  g_autofree char* uri = gst_uri_handler_get_uri(handler);
  EXPECT_STREQ(uri, "frames:///a%20b/%2506d.j2c?framerate=25/1&on-gap=skip");
  EXPECT_FALSE(gst_uri_handler_set_uri(handler, "frames:///b?on-gap=error&framerate=x", nullptr));
  g_autofree char* unchanged = gst_uri_handler_get_uri(handler);
  EXPECT_STREQ(unchanged, uri);
}

TEST_F(SequenceSource, AUriGivesBackAnyNameAndItsOptions) {
  std::mt19937 random(1);
  const std::string letters = "%?&=#/. 016diuA\x01\x06\t\n\r\x1f\x7f\xe9";
  const Pipeline pair(
      "framesequencesrc name=a framerate=30000/1001 on-gap=error read-threads=7 framesequencesrc "
      "name=b");
  for (int i = 0; i < 2000; ++i) {
    std::string name = "/";
    while (random() % 8 != 0) name.push_back(letters[random() % letters.size()]);
    g_object_set(pair.element("a"), "location", name.c_str(), nullptr);
    g_autofree char* uri = gst_uri_handler_get_uri(GST_URI_HANDLER(pair.element("a")));
    ASSERT_TRUE(gst_uri_handler_set_uri(GST_URI_HANDLER(pair.element("b")), uri, nullptr)) << uri;
    g_autofree char* location = nullptr;
    g_object_get(pair.element("b"), "location", &location, nullptr);
    ASSERT_EQ(location, name) << uri;
    g_autofree char* again = gst_uri_handler_get_uri(GST_URI_HANDLER(pair.element("b")));
    ASSERT_TRUE(
        std::string_view(again).ends_with("?framerate=30000/1001&on-gap=error&read-threads=7"))
        << again;
  }
}

TEST_F(SequenceSource, RepeatsSkipsOrRefusesGaps) {
  const Clip clip = make_clip(7);
  const std::vector<Data> f = bytes_of(clip);
  write(clip);
  for (const size_t number : {98, 99, 101}) std::filesystem::remove(file(number));

  std::vector<Output> outputs = play_all(open(""));
  EXPECT_TRUE(bytes_of(outputs) == (std::vector{f[0], f[1], f[1], f[1], f[4], f[4], f[6]}));
  EXPECT_TRUE(is_one_message_with(pipeline_->warnings(), "lacks frames 98-99, 101"));

  outputs = play_all(open("on-gap=skip"));
  ASSERT_TRUE(bytes_of(outputs) == (std::vector{f[0], f[1], f[4], f[6]}));
  EXPECT_EQ(outputs[3].pts(), 3 * kFramePeriod);
  EXPECT_TRUE(is_one_message_with(pipeline_->warnings(), "lacks frames 98-99, 101"));

  EXPECT_FALSE(open("on-gap=error").pause());
  EXPECT_TRUE(is_one_message_with(pipeline_->errors(), "lacks frames 98-99, 101"));
}

TEST_F(SequenceSource, AnEmptyOrUnreadableFileCostsOneFrame) {
  const Clip clip = make_clip(6);
  const std::vector<Data> f = bytes_of(clip);
  write(clip);
  write_file(file(96), Data{});
  std::filesystem::remove(file(99));
  std::filesystem::create_symlink("absent", file(99));
  const std::vector<Output> outputs = play_all(open(""));
  ASSERT_TRUE(bytes_of(outputs) == (std::vector{f[1], f[2], f[2], f[4], f[5]}));
  EXPECT_EQ(outputs[0].pts(), kFramePeriod);
  const Messages warnings = pipeline_->warnings();
  ASSERT_EQ(warnings.size(), 2U);
  EXPECT_NE(warnings[0].find("96.j2c: the file is empty"), std::string::npos);
  EXPECT_NE(warnings[1].find("99.J2C: the file cannot be read"), std::string::npos);
}

TEST_F(SequenceSource, TheDecoderNamesADamagedFile) {
  Clip clip = make_clip(4);
  clip[2].bytes.resize(clip[2].bytes.size() / 2);
  write(clip);
  for (const char* decoder : {"! j2kdec", "! decodebin3 ! video/x-raw"}) {
    EXPECT_EQ(play_all(open(decoder)).size(), 4U);
    EXPECT_TRUE(is_one_message_with(pipeline_->warnings(), "5% 98.j2c")) << decoder;
  }
}

TEST_F(SequenceSource, NamesSeveralSequences) {
  write(make_clip(2));
  for (const char* name : {"b\xFF_1.jxr", "b\xFF_2.jxr"}) write_file(folder_ / name, Data{1});
  EXPECT_FALSE(open("").pause());
  EXPECT_NE(pipeline_->errors().at(0).find("_%d.jxr (2 files), é 5%% %02d.j2c (2 files)"),
            std::string::npos);
}

struct Container {
  const char* name;
  size_t frames;
  /// How far two decoders of the 9/7 wavelet may differ.
  int tolerance;
  size_t eyes = 1;
};

/// By their lengths alone, so that the expected pixels owe nothing to the demuxers.
std::vector<Data> codestreams_in(const Data& file) {
  constexpr std::array<uint8_t, 4> kSocSiz{0xFF, 0x4F, 0xFF, 0x51};
  std::vector<Data> codestreams;
  for (auto start = file.begin();
       (start = std::search(start, file.end(), kSocSiz.begin(), kSocSiz.end())) != file.end();) {
    auto at = start + 2;
    while (at[1] != 0xD9) {
      at += at[1] == 0x90 ? GST_READ_UINT32_BE(&at[6]) : 2 + GST_READ_UINT16_BE(&at[2]);
    }
    codestreams.emplace_back(start, at + 2);
    start = at;
  }
  return codestreams;
}

class Containers : public testing::TestWithParam<Container> {};

INSTANTIATE_TEST_SUITE_P(, Containers,
                         testing::Values(Container{"imf_htj2k_1080p5994.mxf", 80, 1},
                                         Container{"imf_422_10bit_1frame.mxf", 1, 0},
                                         Container{"imf_rgb_10bit_1frame.mxf", 1, 1},
                                         Container{"dcp_2k_xyz.mxf", 24, 1},
                                         Container{"dcp_2k_stereo.mxf", 24, 1, 2},
                                         Container{"quicktime_rgba.mov", 25, 0}),
                         [](const auto& test) {
                           return std::filesystem::path(test.param.name).stem().string();
                         });

// OpenJPEG is slow, so of the large frames it decodes every 16th, unless CUDAINTRA_EVERY_FRAME is
// set.
TEST_P(Containers, PlayThroughDecodebin3AsOpenJpegDecodesThem) {
  const Container container = GetParam();
  const std::string name = concat("containers/", container.name);
  NEED_CORPUS(name);
  const std::vector<Data> codestreams = codestreams_in(read_file(corpus_path(name)));
  ASSERT_EQ(codestreams.size(), container.frames * container.eyes);
  const size_t step =
      name.ends_with(".mov") || g_getenv("CUDAINTRA_EVERY_FRAME") != nullptr ? 1 : 16;

  const auto owner = from_file(corpus_path(name), "decodebin3 ! video/x-raw");
  Pipeline& pipeline = *owner;
  const auto keep_code_values = +[](GstBin*, GstBin*, GstElement* element, void*) {
    if (GST_IS_VIDEO_DECODER(element)) {
      gst_util_set_object_arg(G_OBJECT(element), "color-conversion", "none");
    }
  };
  g_signal_connect(pipeline.bin(), "deep-element-added", G_CALLBACK(keep_code_values), nullptr);
  pipeline.play();
  size_t frame = 0;
  std::pair<Data, Raster> reference;
  for (Output output = pipeline.pull(); output.buffer; output = pipeline.pull(), ++frame) {
    if (frame % step != 0 && frame + 1 != container.frames) continue;
    const Data& codestream = codestreams.at(frame * container.eyes);
    if (codestream != reference.first) reference = {codestream, decode_with_openjpeg(codestream)};
    EXPECT_LE(largest_difference(output.picture(), reference.second), container.tolerance) << frame;
  }
  EXPECT_EQ(frame, container.frames);
  EXPECT_EQ(pipeline.warnings(), Messages{});
  EXPECT_EQ(pipeline.errors(), Messages{});
}

}  // namespace
}  // namespace cudaintra::test
