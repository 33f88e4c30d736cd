// j2kmxfdemux on files with sound.
#include <algorithm>

#include "tests/archive/test_key.hpp"
#include "tests/gst/archive/playing.hpp"
#include "tests/support/corpus.hpp"

namespace cudaintra::test {
namespace {

const SoundLayout kStereo{.rate = 48000, .channels = 2, .sample_bytes = 3};

MxfLayout at_ntsc_rate(MxfLayout layout) {
  layout.edit_rate = layout.sample_rate = 30000;
  layout.rate_denominator = 1001;
  return layout;
}

/// The parameter says whether the file is pushed.
class MxfSound : public testing::TestWithParam<bool> {
 protected:
  Pipeline& open(const std::string& file, const std::string& branches) {
    pipeline_.emplace(concat("filesrc name=file ! ", GetParam() ? "queue ! " : "",
                             "j2kmxfdemux name=s", branches));
    pipeline_->set("file", "location", file);
    return *pipeline_;
  }

  Pipeline& open(const Data& bytes, const std::string& branches) {
    pipeline_.reset();
    write_file(folder_ / "a.mxf", bytes);
    return open((folder_ / "a.mxf").string(), branches);
  }

  Data play(const char* pad = "audio_0") {
    pipeline_->play();
    return joined(pipeline_->pull_all(pad));
  }

  TempFolder folder_;
  std::optional<Pipeline> pipeline_;
};

INSTANTIATE_TEST_SUITE_P(, MxfSound, testing::Bool(),
                         [](const auto& test) { return test.param ? "pushed" : "pulled"; });

TEST_P(MxfSound, EveryLayoutGivesEverySampleOfEachTrack) {
  const SoundLayout second{.rate = 44100, .seed = 1},
      clip{.rate = 48000, .is_clip = true, .seed = 2};
  for (NamedLayout named : mxf_layouts()) {
    if (named.layout.is_clip) continue;
    for (const bool sound_comes_first : {false, true}) {
      SCOPED_TRACE(concat(named.name, sound_comes_first ? ", sound first" : ""));
      named.layout.sound = {kStereo, second, clip};
      named.layout.sound_comes_first = sound_comes_first;
      Pipeline& pipeline =
          open(write_mxf(named.elements(10), named.layout).bytes,
               branch("src") + branch("audio_0") + branch("audio_1") + branch("audio_2"));
      EXPECT_EQ(play(), kStereo.pcm(0, 19200));
      EXPECT_EQ(play("audio_1"), second.pcm(0, 17640));
      EXPECT_EQ(play("audio_2"), clip.pcm(0, 19200));
      EXPECT_EQ(pipeline.pull_all("src").size(), 10U);
      EXPECT_EQ(pipeline.warnings(), Messages{});
    }
  }
}

TEST_P(MxfSound, SeeksAreExactToTheSampleInAnyCadence) {
  for (const std::vector<unsigned>& cadence :
       {std::vector{1602U, 1601U, 1602U, 1601U, 1602U}, {1600, 1602, 1602, 1602, 1602}}) {
    for (const size_t pictures : {30, 0}) {
      SoundLayout sound = kStereo;
      sound.cadence = cadence;
      Pipeline& pipeline = open(write_mxf(numbered_codestreams(pictures),
                                          at_ntsc_rate({.sound = {sound}, .sound_units = 30}))
                                    .bytes,
                                branch("audio_0"));
      ASSERT_TRUE(pipeline.pause());
      EXPECT_EQ(duration_of(pipeline), 1001 * GST_MSECOND);
      ASSERT_TRUE(pipeline.seek(780 * GST_MSECOND, 1, 890 * GST_MSECOND));
      EXPECT_EQ(play(), sound.pcm(780 * 48, 110 * 48));

      ASSERT_TRUE(pipeline.seek(10 * GST_MSECOND, -1, 500 * GST_MSECOND));
      std::vector<Output> backwards = pipeline.pull_all("audio_0");
      for (const Output& output : backwards) EXPECT_TRUE(output.has_flag(GST_BUFFER_FLAG_DISCONT));
      std::ranges::reverse(backwards);
      EXPECT_EQ(joined(backwards), sound.pcm(10 * 48, 490 * 48));
    }
  }
}

TEST_P(MxfSound, AStepMovesThePictureAndLosesNoSound) {
  Pipeline& pipeline = open(write_mxf(numbered_codestreams(10), {.sound = {kStereo}}).bytes,
                            " s.src ! queue ! appsink name=out sync=false" + branch("audio_0"));
  ASSERT_TRUE(pipeline.pause());
  ASSERT_TRUE(gst_element_send_event(pipeline.element("out"),
                                     gst_event_new_step(GST_FORMAT_BUFFERS, 4, 1, TRUE, FALSE)));
  ASSERT_TRUE(pipeline.pause());
  EXPECT_EQ(pipeline.pull_preroll().pts(), 4 * kFramePeriod);
  EXPECT_EQ(play(), kStereo.pcm(0, 19200));
}

TEST_P(MxfSound, ChannelsArePlacedByTheBestEvidence) {
  struct Case {
    SoundLayout sound;
    /// Of each pad.
    std::vector<std::vector<unsigned>> channels;
    const char* mask;
  };
  const std::vector<Case> cases{
      {{.channels = 6}, {{0, 1, 2, 3, 4, 5}}, "3f"},
      {{.channels = 16}, {{0, 1, 2, 3, 10, 11, 4, 5}, {6}, {7}, {8, 9, 12, 13, 14, 15}}, "c3f"},
      {{.channels = 10, .assignment = 5}, {{0, 1, 2, 3, 6, 7, 4, 5}, {8}, {9}}, "c3f"},
      {{.channels = 8, .assignment = 3}, {{0, 1, 2, 3, 4, 5, 6, 7}}, "ff"},
      {{.channels = 8, .assignment = 4}, {{0, 1, 2, 3, 4, 5}, {6}, {7}}, "3f"},
      {{.channels = 6, .labels = {"VIN", "R", "C", "L", "L"}, .assignment = 1},
       {{3, 1, 2}, {0}, {4, 5}},
       "7"}};
  for (const auto& [sound, channels, mask] : cases) {
    std::string branches;
    for (size_t pad = 0; pad < channels.size(); ++pad) branches += branch(concat("audio_", pad));
    Pipeline& pipeline =
        open(write_mxf(numbered_codestreams(2), {.sound = {sound}}).bytes, branches);
    pipeline.play();
    for (size_t pad = 0; pad < channels.size(); ++pad) {
      const std::vector<Output> outputs = pipeline.pull_all(concat("audio_", pad).c_str());
      EXPECT_EQ(joined(outputs), sound.pcm(0, 96, channels[pad])) << mask << ", pad " << pad;
      if (pad > 0) continue;
      EXPECT_EQ(std::stoul(outputs.at(0).field("channel-mask"), nullptr, 16),
                std::stoul(mask, nullptr, 16));
    }
    EXPECT_EQ(pipeline.element("s")->numsrcpads, channels.size() + 1);
    open((folder_ / "a.mxf").string(), branch("audio_0", "audioconvert ! audio/x-raw,channels=2"));
    EXPECT_EQ(play().size(), 96U * 2 * 2);
  }
}

TEST_P(MxfSound, DamageSilencesOnlyItsOwnFrame) {
  write_text(folder_ / "keys", concat(kKeyId, ' ', kKeyDigits));
  for (const bool is_encrypted : {false, true}) {
    for (const size_t pictures : {6, 0}) {
      SCOPED_TRACE(concat(pictures, " pictures", is_encrypted ? ", encrypted" : ""));
      MxfFile file =
          write_mxf(numbered_codestreams(pictures),
                    {.sound = {kStereo}, .is_encrypted = is_encrypted, .sound_units = 6});
      file.bytes[is_encrypted ? file.sound[3].offset + 500 : file.sound[3].offset - 20] ^= 0x55;
      Pipeline& pipeline = open(file.bytes, branch("audio_0"));
      pipeline.set("s", "keys", folder_ / "keys");
      Data expected = kStereo.pcm(0, 6 * 1920);
      std::fill_n(&expected[size_t{3} * 1920 * 6], 1920 * 6, 0);
      EXPECT_EQ(play(), expected);
      EXPECT_EQ(std::ranges::count_if(
                    pipeline.warnings(),
                    [](auto& text) { return text.starts_with("Frame 3: the sound of audio_0"); }),
                1);
    }
  }
}

TEST_P(MxfSound, AFileOfSoundAloneNamesWhatItLacks) {
  const Data file =
      write_mxf({}, {.sound = {kStereo}, .is_encrypted = true, .sound_units = 3}).bytes;
  write_text(folder_ / "keys", concat(kKeyId, ' ', std::string(32, '1')));
  for (const bool has_key : {false, true}) {
    Pipeline& pipeline = open(file, branch("audio_0"));
    if (has_key) pipeline.set("s", "keys", folder_ / "keys");
    EXPECT_EQ(play(), Data{});
    EXPECT_TRUE(is_one_message_with(pipeline.errors(),
                                    has_key ? concat(kKeyId, " is wrong")
                                            : concat("no key was given for the key id ", kKeyId)));
  }
  open(write_mxf({}, {.sound = {kStereo}, .sound_units = 3}).bytes, branch("src"));
  EXPECT_EQ(play("src"), Data{});
  EXPECT_TRUE(is_one_message_with(pipeline_->errors(), "has no picture track"));
}

TEST_P(MxfSound, AutoplugsWithItsPictureOrAlone) {
  for (const size_t pictures : {50, 0}) {
    pipeline_.reset();
    write_file(
        folder_ / "a.mxf",
        write_mxf(numbered_codestreams(pictures), {.sound = {kStereo}, .sound_units = 50}).bytes);
    for (const char* bin : {"decodebin", "parsebin"}) {
      pipeline_.emplace(concat("filesrc name=file ! ", GetParam() ? "queue ! " : "", bin,
                               " ! audio/x-raw ! appsink name=out sync=false"));
      pipeline_->set("file", "location", folder_ / "a.mxf");
      EXPECT_EQ(play("out"), kStereo.pcm(0, 96000)) << bin;
    }
  }
}

TEST_P(MxfSound, RealTracksHaveFfmpegsChecksums) {
  NEED_CORPUS("packages");
  for (const auto& [name, sum] :
       {std::pair{"imf-tracks/sound_51.mxf", "3d645d5181c368318d74d5e1d2864760"},
        {"imf-htj2k/AUDIO_b285d8f3-0294-4207-8ea8-4f0b72314213.mxf",
         "6e24a2e8387852d3d404d030ca8d3a1a"},
        {"encrypted-tracks/interop_sound.mxf", "ce2a99924bedb1211d0c8577f77ccacb"},
        {"encrypted-tracks/smpte_sound.mxf", "ce2a99924bedb1211d0c8577f77ccacb"}}) {
    Pipeline& pipeline = open((corpus_path("packages") / name).string(), branch("audio_0"));
    pipeline.set("s", "keys", corpus_path("packages/encrypted-tracks/keys.txt"));
    EXPECT_EQ(md5_of(play()), sum) << name;
    EXPECT_EQ(pipeline.warnings(), Messages{});
  }
}

TEST_P(MxfSound, FfmpegsMasterHasItsSoundAndItsDropFrameTimecode) {
  NEED_PROGRAM("ffmpeg");
  const std::string master = folder_ / "master.mxf", raw = folder_ / "sound.raw";
  run_tool({"ffmpeg",
            "-f",
            "lavfi",
            "-i",
            "testsrc2=s=64x48:r=30000/1001:d=0.4004",
            "-f",
            "lavfi",
            "-i",
            "sine=440:r=48000:d=0.4004",
            "-f",
            "lavfi",
            "-i",
            "anoisesrc=r=48000:d=0.4004:seed=1",
            "-map",
            "0",
            "-map",
            "1",
            "-map",
            "2",
            "-c:v",
            "jpeg2000",
            "-c:a",
            "pcm_s24le",
            "-timecode",
            "01:00:59;28",
            master},
           "");
  Pipeline& pipeline =
      open(master, branch("src", "j2kdec") + branch("audio_0") + branch("audio_1"));
  for (const std::string track : {"0", "1"}) {
    run_tool({"ffmpeg", "-y", "-i", master, "-map", "0:a:" + track, "-f", "s24le", raw}, "");
    EXPECT_EQ(play(("audio_" + track).c_str()), read_file(raw));
  }
  const std::vector<Output> frames = pipeline.pull_all("src");
  EXPECT_EQ(timecode_of(frames.at(1)), "01:00:59;29");
  EXPECT_EQ(timecode_of(frames.at(2)), "01:01:00;02");
}

TEST(PipedMxfSound, PlaysWithItsPictureOrAlone) {
  for (const auto& [pictures, is_clip] : {std::pair{10, false}, {0, false}, {0, true}}) {
    SoundLayout sound = kStereo;
    sound.is_clip = is_clip;
    Pipeline pipeline("appsrc name=in ! j2kmxfdemux name=s" + branch("audio_0"));
    pipeline.play();
    pipeline.push_chunks(write_mxf(numbered_codestreams(pictures),
                                   at_ntsc_rate({.sound = {sound}, .sound_units = 10}))
                             .bytes,
                         999);
    pipeline.end();
    EXPECT_EQ(joined(pipeline.pull_all("audio_0")), sound.pcm(0, 16016));
    EXPECT_EQ(pipeline.errors(), Messages{});
  }
}

}  // namespace
}  // namespace cudaintra::test
