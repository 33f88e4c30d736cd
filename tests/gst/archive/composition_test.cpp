// compositionsrc and compositiondemux in pipelines.
#include <algorithm>
#include <atomic>

#include "samples/start_decodebin.hpp"
#include "tests/archive/test_key.hpp"
#include "tests/gst/archive/playing.hpp"
#include "tests/support/corpus.hpp"

namespace cudaintra::test {
namespace {

constexpr unsigned kReelFrames = 10, kFrameSamples = 1920;

SoundLayout reel_sound(unsigned reel) {
  return {.rate = 48000, .channels = 6, .sample_bytes = 3, .seed = reel};
}

/// Three reels, of the pictures 2 to 6, 10 to 19 and 27 to 29. The second is encrypted.
class Composition : public testing::Test {
 protected:
  Composition() {
    std::map<unsigned, std::string> paths{{9, "cpl.xml"}};
    std::vector<std::string> reels;
    for (const auto& [entry, frames] : {std::pair{2U, 5U}, {0, 10}, {7, 3}}) {
      const auto reel = static_cast<unsigned>(reels.size());
      write_reel(reel, paths);
      const std::string cut = trim(entry, frames) + (reel == 1 ? tag("KeyId", kKeyId) : "");
      const std::string marker = tag("Marker", tag("Label", "FFEC") + tag("Offset", "8"));
      reels.push_back(
          dcp_asset("MainSound", 20 + reel, kReelFrames, cut + tag("Language", "de")) +
          dcp_asset("MainPicture", 10 + reel, kReelFrames, cut) +
          dcp_asset("MainSubtitle", 30 + reel, kReelFrames, cut) +
          (reel == 2 ? dcp_asset("MainMarkers", 8, kReelFrames, cut + tag("MarkerList", marker))
                     : ""));
      for (unsigned i = 0; i < frames; ++i)
        pictures_.push_back(clip_[reel * kReelFrames + entry + i]);
      append(sound_, reel_sound(reel).pcm(entry * kFrameSamples, frames * kFrameSamples));
    }
    write_text(path("ASSETMAP.xml"), asset_map(paths));
    write_text(path("cpl.xml"), dcp_playlist(9, "100%s &lt;b&gt;", reels));
    write_text(keys(), concat(kKeyId, ' ', kKeyDigits));
  }

  void write_reel(unsigned reel, std::map<unsigned, std::string>& paths) {
    const auto write = [&](unsigned asset, const Data& bytes) {
      write_text(path(paths[asset] = concat(asset, ".mxf")), {bytes.begin(), bytes.end()});
    };
    const auto first = clip_.begin() + reel * kReelFrames;
    write(10 + reel,
          write_mxf(bytes_of(Clip(first, first + kReelFrames)), {.is_encrypted = reel == 1}).bytes);
    write(20 + reel, write_mxf({}, {.sound = {reel_sound(reel)},
                                    .is_encrypted = reel == 1,
                                    .sound_units = kReelFrames})
                         .bytes);
    const std::string text =
        tag("Language", "fr") +
        cinema_subtitle("00:010", "00:040", concat("&lt;i&gt;", reel, " &amp; %s"));
    write(30 + reel,
          write_mxf({}, {.is_encrypted = reel == 1, .document = tag("DCSubtitle", text)}).bytes);
  }

  [[nodiscard]] std::string path(const std::string& name = "") const {
    return root_ / "a film %s" / name;
  }
  [[nodiscard]] std::string keys() const { return root_ / "keys"; }

  Pipeline& open(const std::string& branches, const std::string& location = "") {
    pipeline_.emplace("compositionsrc name=s" + branches);
    pipeline_->set("s", "location", location.empty() ? path() : location);
    pipeline_->set("s", "keys", keys());
    return *pipeline_;
  }

  /// Each of its sinks is an appsink, named as the property that takes it.
  Pipeline& open_in_playbin() {
    pipeline_.emplace("playbin3 name=bin flags=video+audio+text+native-video+native-audio");
    GstElement* playbin = pipeline_->bin();
    for (const char* property : {"video-sink", "audio-sink", "text-sink"}) {
      GstElement* sink = gst_element_factory_make_full("appsink", "name", property, "sync", FALSE,
                                                       "wait-on-eos", FALSE, nullptr);
      g_object_set(playbin, property, sink, nullptr);
    }
    g_autofree char* location = g_uri_escape_string(path().c_str(), "/", FALSE);
    g_object_set(playbin, "uri", concat("dcp://", location, "?keys=", keys()).c_str(), nullptr);
    start_decodebin_first(playbin);
    return *pipeline_;
  }

  std::string error_of(Pipeline& pipeline) {
    pipeline.play();
    EXPECT_EQ(pipeline.pull_all("video").size(), 0U);
    EXPECT_EQ(pipeline.errors().size(), 1U);
    return pipeline.errors().at(0);
  }

  [[nodiscard]] Data sound_between(size_t first_ms, size_t end_ms) const {
    return {&sound_[first_ms * 48 * 18], &sound_[end_ms * 48 * 18 - 1] + 1};
  }

  TempFolder root_;
  Clip clip_ = make_clip(size_t{3} * kReelFrames), pictures_;
  Data sound_;
  std::atomic<int> events_ = 0;
  std::optional<Pipeline> pipeline_;
};

/// Such as "40-160 text", in milliseconds.
Messages captions_of(const std::vector<Output>& outputs) {
  Messages captions;
  for (const Output& output : outputs) {
    const Data text = output.bytes();
    captions.push_back(
        concat(output.pts() / GST_MSECOND, '-',
               (output.pts() + GST_BUFFER_DURATION(output.buffer.get())) / GST_MSECOND, ' ',
               std::string(text.begin(), text.end())));
  }
  return captions;
}

TEST_F(Composition, ReelsPlayAsOneTimeline) {
  Pipeline& pipeline =
      open(branch("video", "j2kdec name=dec") + branch("audio_0") + branch("subtitle_0"));
  pipeline.probe(
      "s", "video",
      GstPadProbeType(GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH),
      [this](GstPadProbeInfo* info) {
        const GstEventType type = GST_EVENT_TYPE(info->data);
        events_ += type != GST_EVENT_TAG && type != GST_EVENT_TOC &&
                   type != GST_EVENT_STREAM_COLLECTION && type != GST_EVENT_EOS;
        return GST_PAD_PROBE_OK;
      });
  pipeline.play();
  const std::vector<Output> frames = pipeline.pull_all("video"),
                            sound = pipeline.pull_all("audio_0");
  ASSERT_EQ(pictures_of(frames), pictures_of(pictures_));
  EXPECT_EQ(joined(sound), sound_);
  for (size_t i = 0; i < frames.size(); ++i) {
    EXPECT_EQ(frames[i].pts(), i * kFramePeriod);
    EXPECT_EQ(sound.at(i).pts(), i * kFramePeriod);
    EXPECT_EQ(sound[i].has_flag(GST_BUFFER_FLAG_DISCONT), i == 0);
  }
  EXPECT_EQ(timecode_of(frames.back()), "00:00:00:17");
  EXPECT_EQ(events_, 3) << "only one start, one caps and one segment";
  EXPECT_EQ(captions_of(pipeline.pull_all("subtitle_0")),
            (Messages{"0-80 &lt;i&gt;0 &amp; %s", "240-360 &lt;i&gt;1 &amp; %s"}));
  EXPECT_EQ(duration_of(pipeline), 18 * kFramePeriod);
  EXPECT_EQ(pipeline.warnings(), Messages{});
}

TEST_F(Composition, SeeksAndReversesAcrossReels) {
  Pipeline& pipeline = open(branch("video") + branch("audio_0") + branch("subtitle_0"));
  const std::vector<Data> all = bytes_of(pictures_);
  for (const double rate : {1, -1}) {
    ASSERT_TRUE(pipeline.pause());
    ASSERT_TRUE(pipeline.seek(50 * GST_MSECOND, rate, 650 * GST_MSECOND));
    pipeline.play();
    const auto in_order = [&](const char* pad) {
      std::vector<Output> outputs = pipeline.pull_all(pad);
      if (rate < 0) std::ranges::reverse(outputs);
      return outputs;
    };
    EXPECT_EQ(bytes_of(in_order("video")), std::vector(all.begin() + 1, all.begin() + 17));
    EXPECT_EQ(joined(in_order("audio_0")), sound_between(50, 650));
    EXPECT_EQ(captions_of(in_order("subtitle_0")),
              (Messages{"50-80 &lt;i&gt;0 &amp; %s", "240-360 &lt;i&gt;1 &amp; %s"}));
  }
}

TEST_F(Composition, AnyOnePadPlaysAloneAndAgain) {
  for (const auto& [pad, buffers] : {std::pair{"video", 18U}, {"audio_0", 18}, {"subtitle_0", 2}}) {
    Pipeline& pipeline = open(branch(pad, "identity"));
    pipeline.play();
    EXPECT_EQ(pipeline.pull_all(pad).size(), buffers);
    gst_element_set_state(pipeline.bin(), GST_STATE_READY);
    EXPECT_EQ(pipeline.element("s")->numsrcpads, 1);
    EXPECT_EQ(pipeline.errors(), Messages{});
  }
  Pipeline& pipeline = open(" s.video ! queue ! appsink name=out sync=false");
  for (int round = 0; round < 30; ++round) {
    pipeline.play();
    g_usleep(round * 100UL);
    pipeline.stop(GST_STATE_READY);
  }
  EXPECT_EQ(play_all(pipeline).size(), 18U);
}

std::string tag_of(const GstTagList* tags, const char* name) {
  g_autofree char* text = nullptr;
  return tags != nullptr && gst_tag_list_get_string(tags, name, &text) ? text : "";
}

void list_entries(GList* entries, Messages& listed) {
  for (; entries != nullptr; entries = entries->next) {
    const auto* entry = static_cast<GstTocEntry*>(entries->data);
    gint64 start = 0, stop = 0;
    gst_toc_entry_get_start_stop_times(entry, &start, &stop);
    listed.push_back(concat(tag_of(gst_toc_entry_get_tags(entry), GST_TAG_TITLE), ' ',
                            start / kFramePeriod, '-', stop / kFramePeriod));
    list_entries(gst_toc_entry_get_sub_entries(entry), listed);
  }
}

TEST_F(Composition, AnnouncesItsStreamsReelsAndMarkers) {
  Pipeline& pipeline = open(branch("video"));
  ASSERT_TRUE(pipeline.pause());
  const Ref<GstPad> pad(gst_element_get_static_pad(pipeline.element("s"), "video"));
  const auto sticky = [&](GstEventType type) {
    return Ref<GstEvent>(gst_pad_get_sticky_event(pad.get(), type, 0));
  };
  g_autoptr(GstStreamCollection) streams = nullptr;
  gst_event_parse_stream_collection(sticky(GST_EVENT_STREAM_COLLECTION).get(), &streams);
  Messages languages, contents;
  for (unsigned i = 0; i < gst_stream_collection_get_size(streams); ++i) {
    GstStream* stream = gst_stream_collection_get_stream(streams, i);
    languages.push_back(
        concat(gst_stream_type_get_name(gst_stream_get_stream_type(stream)), ' ',
               tag_of(Ref<GstTagList>(gst_stream_get_tags(stream)).get(), GST_TAG_LANGUAGE_CODE)));
  }
  EXPECT_EQ(languages, (Messages{"video ", "audio de", "text fr"}));
  g_autoptr(GstToc) toc = nullptr;
  gst_event_parse_toc(sticky(GST_EVENT_TOC).get(), &toc, nullptr);
  list_entries(gst_toc_get_entries(toc), contents);
  EXPECT_EQ(contents,
            (Messages{" 0-18", "Reel 1 0-5", "Reel 2 5-15", "Reel 3 15-18", "FFEC 16-16"}));
}

TEST_F(Composition, WhatIsMissingIsNamedBeforeAnythingPlays) {
  Pipeline& locked = open(branch("video"));
  locked.set("s", "keys", "");
  EXPECT_TRUE(is_one_message_with({error_of(locked)}, concat("no key was given for the key id ",
                                                             kKeyId, " of reel 2's MainPicture")));
  std::filesystem::create_directory(root_ / "more");
  std::filesystem::rename(path("22.mxf"), root_ / "more/22.mxf");
  EXPECT_TRUE(
      is_one_message_with({error_of(open(branch("video")))},
                          "reel 3 of '100%s <b>' lacks its MainSound " + urn(22).substr(9)));
  write_text(root_ / "more/ASSETMAP", asset_map({{22, "22.mxf"}}));
  Pipeline& whole = open(branch("audio_0"));
  whole.set("s", "with", root_ / "more");
  whole.play();
  EXPECT_EQ(joined(whole.pull_all("audio_0")), sound_);
}

TEST_F(Composition, AWrongKeyGivesAnErrorAndNoNoise) {
  write_text(keys(), concat(kKeyId, ' ', std::string(32, '1')));
  Pipeline& pipeline = open(branch("audio_0"));
  pipeline.play();
  const Data heard = joined(pipeline.pull_all("audio_0"));
  EXPECT_TRUE(std::equal(heard.begin(), heard.end(), sound_.begin()));
  EXPECT_TRUE(is_one_message_with(
      pipeline.errors(),
      concat("reel 2's MainPicture: the key given for the key id ", kKeyId, " is wrong")));
}

TEST_F(Composition, ABrokenReelCostsNoOther) {
  for (const char* name : {"10.mxf", "20.mxf", "30.mxf"}) write_text(path(name), "not a track");
  Pipeline& pipeline = open(branch("video") + branch("audio_0") + branch("subtitle_0"));
  pipeline.play();
  const std::vector<Output> frames = pipeline.pull_all("video");
  ASSERT_EQ(frames.size(), 18U);
  EXPECT_TRUE(frames[4].is_corrupted());
  EXPECT_EQ(frames[5].bytes(), pictures_[5].bytes);
  std::fill_n(sound_.begin(), 5 * kFrameSamples * 18, 0);
  EXPECT_EQ(joined(pipeline.pull_all("audio_0")), sound_);
  EXPECT_EQ(pipeline.pull_all("subtitle_0").size(), 1U);
  EXPECT_EQ(pipeline.warnings().size(), 5U + 1 + 1);
}

TEST_F(Composition, OtherDataIsPassedOverAndOtherCodecsAreNamed) {
  write_text(path("30.mxf"),
             tag("DCSubtitle",
                 "<Subtitle TimeIn='0:0:0:0' TimeOut='0:0:1:0'><Image>a.png</Image></Subtitle>"));
  write_text(path("cpl.xml"),
             dcp_playlist(9, "Film",
                          {dcp_asset("MainPicture", 10, 10) + dcp_asset("MainSubtitle", 30, 10) +
                           dcp_asset("AuxData", 77, 10)}));
  Pipeline& pipeline = open(branch("video"));
  pipeline.play();
  EXPECT_EQ(pipeline.pull_all("video").size(), 10U);
  EXPECT_TRUE(
      is_one_message_with(pipeline.warnings(), "passed over: AuxData; the images of MainSubtitle"));
  write_file(
      path("10.mxf"),
      write_mxf(bytes_of(clip_), {.properties = {{0x3004, "060e2b340401010d0d010301021c0100"}}})
          .bytes);
  EXPECT_TRUE(is_one_message_with({error_of(open(branch("video")))}, "not JPEG 2000, but ProRes"));
}

TEST_F(Composition, AUriGivesBackAnyText) {
  const std::string uri = "imf:///a%20b?cpl=%22x%5C%26%3D&with=%2Fa%3A%2Fb&eye=right";
  g_autoptr(GstElement) source = GST_ELEMENT(
      gst_object_ref_sink(gst_element_make_from_uri(GST_URI_SRC, uri.c_str(), nullptr, nullptr)));
  g_autofree char* title = nullptr;
  g_object_get(source, "cpl", &title, nullptr);
  EXPECT_STREQ(title, "\"x\\&=");
  g_autofree char* back = gst_uri_handler_get_uri(GST_URI_HANDLER(source));
  EXPECT_STREQ(back, "imf:///a%20b?cpl=%22x%5C%26%3D&with=/a%3A/b&eye=right");
  for (const char* bad : {"dcp://host/a", "dcp:///a?name=x", "dcp:///a?eye=third"})
    EXPECT_FALSE(gst_uri_handler_set_uri(GST_URI_HANDLER(source), bad, nullptr)) << bad;
}

TEST_F(Composition, PlaybinPlaysItsUriWithSoundAndSubtitles) {
  Pipeline& pipeline = open_in_playbin();
  ASSERT_TRUE(pipeline.pause());
  pipeline.play();
  EXPECT_EQ(pictures_of(pipeline.pull_all("video-sink")), pictures_of(pictures_));
  EXPECT_EQ(joined(pipeline.pull_all("audio-sink")), sound_);
  EXPECT_EQ(pipeline.pull_all("text-sink").size(), 2U);
}

/// Asks a player for the picture and one sound track, by their places in the source's collection.
void choose_sound(const Pipeline& pipeline, unsigned track) {
  g_autoptr(GstIterator) sources =
      gst_bin_iterate_all_by_element_factory_name(GST_BIN(pipeline.bin()), "compositionsrc");
  g_auto(GValue) found = G_VALUE_INIT;
  ASSERT_EQ(gst_iterator_next(sources, &found), GST_ITERATOR_OK);
  const Ref<GstPad> pad(
      gst_element_get_static_pad(GST_ELEMENT(g_value_get_object(&found)), "video"));
  const Ref<GstEvent> event(gst_pad_get_sticky_event(pad.get(), GST_EVENT_STREAM_COLLECTION, 0));
  g_autoptr(GstStreamCollection) streams = nullptr;
  gst_event_parse_stream_collection(event.get(), &streams);
  g_autoptr(GList) ids = nullptr;
  for (const unsigned index : {0U, 1 + track}) {
    const char* id = gst_stream_get_stream_id(gst_stream_collection_get_stream(streams, index));
    ids = g_list_append(ids, const_cast<char*>(id));
  }
  EXPECT_TRUE(gst_element_send_event(pipeline.bin(), gst_event_new_select_streams(ids)));
}

TEST_F(Composition, PlaybinChangesTheSoundTrackAsItPlays) {
  const std::string repeats = tag("RepeatCount", "300");
  const auto sound = [&](unsigned asset) {
    const std::string more = tag("EditRate", "48000 1") + repeats;
    return imf_sequence("MainAudioSequence", asset,
                        imf_resource(asset, kReelFrames * kFrameSamples, more));
  };
  const std::string picture =
      imf_sequence("MainImageSequence", 10, imf_resource(10, kReelFrames, repeats));
  write_text(path("cpl.xml"), imf_playlist_of({picture + sound(20) + sound(22)}, "25 1"));
  Pipeline& pipeline = open_in_playbin();
  g_autoptr(GstElement) sink = nullptr;
  g_object_get(pipeline.bin(), "audio-sink", &sink, nullptr);
  g_object_set(sink, "max-buffers", 1, nullptr);  // so that the film waits for the test
  ASSERT_TRUE(pipeline.pause());
  pipeline.play();
  const auto is_of = [](const Output& output, unsigned track) {
    const uint64_t frame = output.pts() / kFramePeriod % kReelFrames;
    return output.bytes() == reel_sound(2 * track).pcm(frame * kFrameSamples, kFrameSamples);
  };
  for (unsigned track = 0, turn = 0; turn < 3; ++turn) {
    for (int i = 0; i < 10; ++i) {
      const Output output = pipeline.pull("audio-sink");
      ASSERT_TRUE(output.buffer && is_of(output, track)) << "turn " << turn;
    }
    choose_sound(pipeline, 1 - track);
    Output output = pipeline.pull("audio-sink");
    while (output.buffer && is_of(output, track)) output = pipeline.pull("audio-sink");
    track = 1 - track;
    ASSERT_TRUE(output.buffer && is_of(output, track)) << "turn " << turn;
  }
  EXPECT_EQ(pipeline.errors(), Messages{});
}

TEST_F(Composition, APlaylistAutoplugsAsAFile) {
  NEED_CORPUS("packages");
  for (const char* bin : {"decodebin", "queue ! decodebin", "parsebin"}) {
    Pipeline pipeline(concat("filesrc name=file ! ", bin,
                             " name=s s. ! audio/x-raw ! appsink name=out sync=false"));
    pipeline.set("file", "location",
                 corpus_path("packages/dcp-smpte/cpl_6affb8ee-0020-4dff-a53c-17652f6358ab.xml"));
    EXPECT_EQ(joined(play_all(pipeline)), Data(size_t{48000} * 18)) << bin;
  }
}

TEST_F(Composition, RealPackagesPlayWhole) {
  NEED_CORPUS("packages");
  for (const auto& [name, frames, bytes] : {std::tuple{"dcp-smpte", 24U, 48000U * 18},
                                            {"dcp-interop", 24, 48000 * 18},
                                            {"dcp-3d", 24, 48000 * 3},
                                            {"imf-htj2k", 80, 64064 * 6}}) {
    Pipeline& pipeline = open(branch("video") + branch("audio_0"), corpus_path("packages") / name);
    pipeline.play();
    EXPECT_EQ(pipeline.pull_all("video").size(), frames) << name;
    EXPECT_EQ(joined(pipeline.pull_all("audio_0")).size(), bytes) << name;
    EXPECT_EQ(pipeline.warnings(), Messages{}) << name;
  }
}

TEST_F(Composition, AnImfEditOfRealFilesIsFfmpegs) {
  NEED_CORPUS("packages");
  NEED_PROGRAM("ffmpeg");
  const std::filesystem::path real = corpus_path("packages/imf-htj2k");
  write_file(path("v.mxf"), read_file(real / "VIDEO_6ed567b7-c030-46d6-9c1c-0f09bab4b962.mxf"));
  write_file(path("a.mxf"), read_file(real / "AUDIO_b285d8f3-0294-4207-8ea8-4f0b72314213.mxf"));
  const auto cut = [](uint64_t entry, uint64_t duration, unsigned repeats) {
    return trim(entry, duration, "SourceDuration") + tag("RepeatCount", concat(repeats));
  };
  const auto segment = [](const std::string& picture, const std::string& sound) {
    return imf_sequence("MainImageSequence", 3, picture) +
           imf_sequence("MainAudioSequence", 4, sound);
  };
  const std::string samples = tag("EditRate", "48000 1");
  const std::string timecode =
      tag("CompositionTimecode", tag("TimecodeDropFrame", "true") + tag("TimecodeRate", "60") +
                                     tag("TimecodeStartAddress", "00:00:59;58"));
  write_text(path("ASSETMAP.xml"), asset_map({{1, "v.mxf"}, {2, "a.mxf"}, {9, "cpl.xml"}}));
  write_text(path("cpl.xml"),
             imf_playlist_of(
                 {segment(imf_resource(1, 80, cut(70, 4, 1)) + imf_resource(1, 80, cut(5, 2, 3)),
                          imf_resource(2, 64064, samples + cut(0, 1001, 8))),
                  segment(imf_resource(1, 80, cut(30, 5, 1)),
                          imf_resource(2, 64064, samples + cut(0, 4004, 1)))},
                 "60000 1001", 9, timecode));
  run_tool({"ffmpeg", "-f", "imf", "-i", path("cpl.xml"), "-map", "0:v", "-c", "copy", "-f",
            "rawvideo", path("v.raw"), "-map", "0:a", "-c", "copy", "-f", "s24le", path("a.raw")},
           "");

  Pipeline& pipeline = open(branch("video") + branch("audio_0"));
  pipeline.play();
  const std::vector<Output> frames = pipeline.pull_all("video");
  EXPECT_EQ(md5_of(joined(frames)), md5_of(read_file(path("v.raw"))));
  EXPECT_EQ(md5_of(joined(pipeline.pull_all("audio_0"))), md5_of(read_file(path("a.raw"))));
  EXPECT_EQ(timecode_of(frames.at(2)), "00:01:00;04");
}

}  // namespace
}  // namespace cudaintra::test
