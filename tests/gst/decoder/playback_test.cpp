// What a player asks of the decoders: keeping up, moving about, and changing its mind.
#include <atomic>
#include <set>
#include <thread>

#include "gst/common/latency.hpp"
#include "tests/gst/support/clip_source.hpp"
#include "tests/gst/support/harness.hpp"
#include "tests/gst/support/jxr_clips.hpp"
#include "tests/support/openjpeg.hpp"

namespace cudaintra::test {
namespace {

uint64_t decoded_frames(const Harness& harness) {
  return stat_of(harness->element, "frames");
}

guint queued(const Pipeline& pipeline) {
  guint buffers = 0;
  g_object_get(pipeline.element("queue"), "current-level-buffers", &buffers, nullptr);
  return buffers;
}

class Playback : public DecoderTest {};
INSTANTIATE_FOR_BOTH_DECODERS(Playback);

TEST_P(Playback, CarriesAspectDurationsAndHdrMetadataToTheSink) {
  constexpr const char* kDisplay = "35400:14600:8500:39850:6550:2300:15635:16450:10000000:1";
  const Clip clip = make_clip(3, {.depth = 10, .chroma_dx = 2});
  for (const std::string parser : {"", "j2kparse ! "}) {
    Pipeline pipeline(between_app_elements(parser + decoder()));
    pipeline.set("in", "caps",
                 std::string("image/x-jpc, framerate=0/1, pixel-aspect-ratio=16/11, "
                             "colorimetry=bt2100-pq, content-light-level=(string)1000:400, "
                             "mastering-display-info=(string)") +
                     kDisplay);
    pipeline.play();
    for (size_t i = 0; i < clip.size(); ++i) {
      Ref<GstBuffer> buffer = to_sample(clip[i].bytes, i);
      GST_BUFFER_DURATION(buffer.get()) = (i + 1) * GST_MSECOND;
      pipeline.push(std::move(buffer));
    }
    pipeline.end();
    const std::vector<Output> outputs = pipeline.pull_all();
    ASSERT_EQ(outputs.size(), clip.size());
    for (size_t i = 0; i < clip.size(); ++i) {
      EXPECT_EQ(GST_BUFFER_DURATION(outputs[i].buffer.get()), (i + 1) * GST_MSECOND) << parser;
    }
    EXPECT_EQ(outputs[0].field("pixel-aspect-ratio"), "16/11");
    EXPECT_EQ(outputs[0].field("colorimetry"), "bt2100-pq");
    EXPECT_EQ(outputs[0].field("mastering-display-info"), kDisplay);
    EXPECT_EQ(outputs[0].field("content-light-level"), "1000:400");
  }
}

TEST_P(Playback, DropsLateFramesWithoutDecodingThem) {
  const Clip clip = make_clip(20);
  for (const bool follows_qos : {true, false}) {
    const Harness harness = make_harness(GetParam());
    g_object_set(harness->element, "qos", gboolean{follows_qos}, nullptr);
    push(harness, Clip{clip[0]});
    pull(harness);
    // The base class expects the delay to double.
    gst_harness_push_upstream_event(
        harness.get(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 5 * kFramePeriod + 1, 0));
    push(harness, clip, 1);
    const Clip shown(clip.begin() + (follows_qos ? 11 : 1), clip.end());
    EXPECT_EQ(pictures_of(finish(harness)), pictures_of(shown));
    EXPECT_EQ(decoded_frames(harness), 1 + shown.size());
  }
}

TEST_P(Playback, DoesNotDecodeItsWayToTheStartOfASegment) {
  const Clip clip = make_clip(30);
  const Harness harness = make_harness(GetParam());
  start_segment(harness, 1, 25 * kFramePeriod + 1, GST_CLOCK_TIME_NONE);
  push(harness, clip);
  EXPECT_EQ(pictures_of(finish(harness)), pictures_of(Clip(clip.begin() + 25, clip.end())));
  EXPECT_EQ(decoded_frames(harness), 6);
}

TEST_P(Playback, OfALiveSourceReportsTheMeasuredLatency) {
  // So slow a rate that the guess, one period, cannot pass for a measurement.
  const Harness harness = make_harness(GetParam(), "image/x-jpc, framerate=1/1");
  GstClockTime longest = 0;
  const Clip clip = make_clip(gst::Latency::kWarmUpFrames + 4);
  for (size_t i = 0; i < clip.size(); ++i) {
    const GstClockTime start = gst_util_get_timestamp();
    push(harness, to_sample(clip[i].bytes, i));
    ASSERT_TRUE(pull(harness).buffer);  // It waits for no other frame.
    longest = std::max(longest, gst_util_get_timestamp() - start);
  }
  EXPECT_GT(gst_harness_query_latency(harness.get()), GST_MSECOND);
  EXPECT_LE(gst_harness_query_latency(harness.get()), longest * 5 / 4 + GST_MSECOND);
}

TEST(Latency, RisesAtOnceAndFallsReluctantly) {
  constexpr GstClockTime kMs = GST_MSECOND;
  gst::Latency latency;
  latency.set_live(true);
  EXPECT_TRUE(latency.update(40 * kMs, 0, 0));
  EXPECT_FALSE(latency.update(40 * kMs, 32, 300 * kMs));
  EXPECT_TRUE(latency.update(40 * kMs, 33, 8 * kMs));
  EXPECT_EQ(latency.value(), 11 * kMs);
  EXPECT_FALSE(latency.update(40 * kMs, 34, 10 * kMs));
  EXPECT_TRUE(latency.update(40 * kMs, 35, 80 * kMs));
  EXPECT_EQ(latency.value(), 101 * kMs);
  EXPECT_FALSE(latency.update(40 * kMs, 200, 8 * kMs));
  EXPECT_TRUE(latency.update(40 * kMs, 300, 8 * kMs));
  EXPECT_EQ(latency.value(), 11 * kMs);
}

TEST_P(Playback, StepsFrameByFrame) {
  const Clip clip = make_clip(7);
  Pipeline pipeline(between_app_elements(decoder()));
  loop_clip(pipeline, clip, 100);
  ASSERT_TRUE(pipeline.pause());
  size_t index = 0;
  for (const size_t amount : {1, 1, 1, 5, 1, 12, 1}) {
    ASSERT_EQ(pipeline.pull_preroll().pts(), index * kFramePeriod);
    ASSERT_TRUE(gst_element_send_event(
        pipeline.element("out"), gst_event_new_step(GST_FORMAT_BUFFERS, amount, 1, TRUE, FALSE)));
    index += amount;
    ASSERT_TRUE(pipeline.pause());
  }
  EXPECT_EQ(pipeline.pull_preroll().picture(), clip[index % clip.size()].picture);
  EXPECT_LE(pipeline.stat("peak-in-flight"), 2);
}

TEST_P(Playback, OnAClockHoldsOnlyWhatKeepsUp) {
  // One frame a minute needs no depth, however fast downstream takes them for now.
  const Harness harness = make_harness(GetParam(), "image/x-jpc, framerate=1/60");
  const Clip clip = make_clip(80);
  for (size_t i = 0; i < clip.size(); ++i) {
    gst_harness_push_upstream_event(harness.get(),
                                    gst_event_new_qos(GST_QOS_TYPE_OVERFLOW, 1, 0, 0));
    push(harness, to_sample(clip[i].bytes, i));
  }
  EXPECT_EQ(finish(harness).size(), clip.size());
  EXPECT_LE(stat_of(harness->element, "peak-in-flight"), 3);
}

TEST_P(Playback, ScrubsWithoutGrowingTheDepth) {
  const Clip clip = make_clip(7);
  // As in playbin.
  Pipeline pipeline(between_app_elements(decoder() + " ! queue name=queue max-size-buffers=3"));
  loop_clip(pipeline, clip, 1000);
  pipeline.set("out", "max-buffers", "1");
  ASSERT_TRUE(pipeline.pause());
  pipeline.play();
  for (size_t seek = 1; seek < 40; ++seek) {
    const size_t index = seek * 331 % 900;
    ASSERT_TRUE(pipeline.seek(index * kFramePeriod));
    const Output output = pipeline.pull();
    ASSERT_EQ(output.pts(), index * kFramePeriod);
    ASSERT_EQ(output.picture(), clip[index % clip.size()].picture);
    // Every other seek finds the queue full.
    ASSERT_TRUE(seek % 2 == 1 || eventually([&] { return queued(pipeline) == 3; }));
  }
  // Frames that a seek has overtaken count until they finish.
  EXPECT_LE(pipeline.stat("peak-in-flight"), 10);
}

TEST_P(Playback, InReverseHoldsOnePictureWhateverTheFlags) {
  const Clip clip = make_clip(24);
  const Harness harness = make_harness(GetParam());
  start_segment(harness, -1, 0, clip.size() * kFramePeriod);
  size_t next = clip.size();
  std::set<const GstBuffer*> buffers;
  const auto on_buffer = [&](GstBuffer* buffer) {
    EXPECT_EQ(GST_BUFFER_PTS(buffer), --next * kFramePeriod);
    buffers.insert(buffer);
  };
  const auto probe = [](GstPad* /*pad*/, GstPadProbeInfo* info, void* function) {
    (*static_cast<decltype(&on_buffer)>(function))(GST_PAD_PROBE_INFO_BUFFER(info));
    return GST_PAD_PROBE_DROP;
  };
  gst_pad_add_probe(harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, probe,
                    const_cast<void*>(static_cast<const void*>(&on_buffer)), nullptr);
  // Runs of eight, with neither key frames nor discontinuities marked.
  for (const size_t run : {16, 8, 0}) {
    for (size_t i = run; i < run + 8; ++i) {
      Ref<GstBuffer> buffer = to_sample(clip[i].bytes, i);
      GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DELTA_UNIT);
      push(harness, std::move(buffer));
    }
    EXPECT_EQ(next, std::min(run + 8, clip.size()));
  }
  finish(harness);
  EXPECT_EQ(next, 0);
  EXPECT_EQ(buffers.size(), 1);
}

Raster crop(const Raster& picture, const Region& region) {
  Raster part{region.width, region.height, {}};
  for (const std::vector<int32_t>& samples : picture.components) {
    std::vector<int32_t>& kept = part.components.emplace_back();
    for (size_t y = region.y; y < region.y + region.height; ++y) {
      const auto row = samples.begin() + static_cast<ptrdiff_t>(y * picture.width + region.x);
      kept.insert(kept.end(), row, row + region.width);
    }
  }
  return part;
}

/// The `reduce` and `region` properties.
class View : public DecoderTest {
 protected:
  static bool is_jxr() { return std::string_view(GetParam()).ends_with("jxrdec"); }

  void SetUp() override {
    DecoderTest::SetUp();
    if (IsSkipped()) return;
    frame_ = (is_jxr() ? make_jxr_clip(1) : make_clip(1))[0];
    pipeline_ = std::make_unique<Pipeline>(between_app_elements(decoder()));
    if (is_jxr()) pipeline_->set("in", "caps", kJxrCaps);
  }

  Output decode_with(const char* property, const std::string& value) {
    pipeline_->set("dec", property, value);
    pipeline_->play();
    pipeline_->push(Clip{frame_});
    return pipeline_->pull();
  }

  Frame frame_;
  std::unique_ptr<Pipeline> pipeline_;
};
INSTANTIATE_TEST_SUITE_P(, View, testing::Values("j2kdec", "cudaj2kdec", "jxrdec", "cudajxrdec"),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(View, ARegionIsTheCropAndChangesWhilePlaying) {
  for (const Region& region : {Region{3, 5, 20, 11}, Region{0, 0, 1, 1}, Region{17, 2, 35, 32}}) {
    EXPECT_EQ(decode_with("region", to_string(region)).picture(), crop(frame_.picture, region));
  }
  EXPECT_EQ(decode_with("region", "40,30,999,999").picture(),
            crop(frame_.picture, {40, 30, 12, 4}));
  EXPECT_EQ(decode_with("region", "").picture(), frame_.picture);
  EXPECT_EQ(pipeline_->warnings(), std::vector<std::string>{});
}

TEST_P(View, ARegionPansInOnePool) {
  std::vector<Output> outputs;
  for (uint32_t step = 0; step < 6; ++step) {
    const Region region{5 * step, 3 * step, 21, 16};
    outputs.push_back(decode_with("region", to_string(region)));
    EXPECT_EQ(outputs.back().picture(), crop(frame_.picture, region));
    EXPECT_EQ(outputs.back().buffer->pool, outputs[0].buffer->pool);
  }
}

TEST_P(View, ReductionChangesWhilePlaying) {
  for (const unsigned reduce : {1, 2, 0, 5}) {
    const Raster picture = decode_with("reduce", std::to_string(reduce)).picture();
    EXPECT_EQ(picture.width, (51 >> reduce) + 1);
    EXPECT_EQ(picture.height, (33 >> reduce) + 1);
    if (is_jxr() || reduce > 2) continue;
    EXPECT_EQ(picture, to_raster(opj_decode(frame_.bytes, "-r " + std::to_string(reduce))));
  }
  const Raster half = decode_with("reduce", "1").picture();
  EXPECT_EQ(decode_with("region", "8,4,20,10").picture(), crop(half, {4, 2, 10, 5}));
}

TEST_P(View, ABadRegionIsNamed) {
  pipeline_->set("dec", "region", "1,2,%s");
  EXPECT_FALSE(pipeline_->pause());
  EXPECT_NE(pipeline_->errors().at(0).find("the region \"1,2,%s\" is not"), std::string::npos);
}

TEST_P(View, ABadRegionWhilePlayingLeavesThePicture) {
  const Raster part = decode_with("region", "1,2,3,4").picture();
  EXPECT_EQ(decode_with("region", "1,2,0,4").picture(), part);
  EXPECT_TRUE(is_one_message_with(pipeline_->warnings(), "the region \"1,2,0,4\" is not"));
  EXPECT_EQ(decode_with("region", "52,2,3,4").picture(), part);
  EXPECT_EQ(pipeline_->bad_frames(), (std::vector<BadFrame>{{2, "unsupported"}}));
}

TEST_P(Playback, ARegionOfFieldsKeepsThemOnTheirLines) {
  const Clip clip = make_field_pairs(1, {}, true);
  Pipeline pipeline(between_app_elements(decoder() + " region=\"3,7,20,11\""));
  pipeline.set("in", "caps", "image/x-jpc, fields=2, field-order=bottom-field-first");
  EXPECT_EQ(pipeline.run(clip).at(0).picture(), crop(clip[0].picture, {3, 6, 20, 12}));
}

/// A pipeline whose sink has stopped taking frames while the decoder has all it may hold.
class LifeCycle : public DecoderTest {
 protected:
  static constexpr size_t kFrames = 60, kTaken = 30;

  void fill(Pipeline& pipeline) {
    pipeline.set("out", "max-buffers", "1");
    loop_clip(pipeline, clip_, kFrames);
    pipeline.play();
    expect_frames(pipeline, 0, kTaken);
    ASSERT_TRUE(eventually([&] { return pipeline.stat("frames") > kTaken + 2; }));
  }

  void expect_frames(Pipeline& pipeline, size_t first, size_t end) const {
    for (size_t i = first; i < end; ++i) {
      const Output output = pipeline.pull();
      ASSERT_EQ(output.picture(), clip_[i % clip_.size()].picture) << i;
      ASSERT_EQ(output.pts(), i * kFramePeriod);
    }
  }

  Clip clip_ = make_clip(7);
};
INSTANTIATE_FOR_BOTH_DECODERS(LifeCycle);

TEST_P(LifeCycle, StopsAndStartsAgainWithFramesInFlight) {
  Pipeline pipeline(between_app_elements(decoder()));
  for (const GstState state : {GST_STATE_READY, GST_STATE_NULL, GST_STATE_READY}) {
    fill(pipeline);
    pipeline.stop(state);
  }
  EXPECT_TRUE(pipeline.errors().empty());
}

TEST_P(LifeCycle, SeeksWithFramesInFlight) {
  Pipeline pipeline(between_app_elements(decoder()));
  fill(pipeline);
  ASSERT_TRUE(pipeline.seek(50 * kFramePeriod));
  expect_frames(pipeline, 50, kFrames);
  EXPECT_TRUE(pipeline.wait_for_end());
}

TEST_P(LifeCycle, StopsInTheMiddleOfAFlush) {
  for (int round = 0; round < 20; ++round) {
    const Harness harness = make_harness(GetParam());
    push(harness, clip_);
    const std::jthread seeker([&] {
      for (int seek = 0; seek < 3; ++seek) {
        start_segment(harness, 1, 0, GST_CLOCK_TIME_NONE);
        gst_harness_push(harness.get(), to_sample(clip_[0].bytes, 0).release());
      }
    });
    EXPECT_EQ(gst_element_set_state(harness->element, GST_STATE_READY), GST_STATE_CHANGE_SUCCESS);
  }
}

TEST_P(LifeCycle, IsRelinkedToAnotherFormatWithFramesInFlight) {
  Pipeline pipeline(between_app_elements(decoder()) +
                    " capsfilter name=filter caps=video/x-raw,format=BGR"
                    " ! appsink name=other sync=false async=false");
  pipeline.set("out", "async", "false");
  loop_clip(pipeline, clip_, kFrames);
  std::atomic<size_t> arrived = 0;
  pipeline.probe("out", "sink", GST_PAD_PROBE_TYPE_BUFFER, [&](GstPadProbeInfo* /*info*/) {
    if (++arrived < kTaken) return GST_PAD_PROBE_OK;
    EXPECT_TRUE(eventually([&] { return pipeline.stat("frames") > kTaken; }));
    gst_element_unlink(pipeline.element("dec"), pipeline.element("out"));
    EXPECT_TRUE(gst_element_link(pipeline.element("dec"), pipeline.element("filter")));
    return GST_PAD_PROBE_OK;
  });
  pipeline.play();
  const std::vector<Output> outputs = pipeline.pull_all("other");
  const Clip whole = make_clip(kFrames);
  ASSERT_EQ(pictures_of(outputs), pictures_of(Clip(whole.begin() + kTaken, whole.end())));
  EXPECT_EQ(outputs[0].field("format"), "BGR");
}

TEST_P(LifeCycle, RenegotiatesAmongBadFramesAndFields) {
  Clip clip = make_field_pairs(5, {}, false);
  clip[3] = {{}, clip[2].picture};
  Pipeline pipeline(between_app_elements(decoder() + " ! capsfilter name=filter"));
  pipeline.set("in", "caps", std::string(kFramedCaps) + ", fields=2");
  size_t arrived = 0;
  pipeline.probe("out", "sink", GST_PAD_PROBE_TYPE_BUFFER, [&](GstPadProbeInfo* /*info*/) {
    pipeline.set("filter", "caps",
                 ++arrived / 2 % 2 == 0 ? "video/x-raw,format=GBR" : "video/x-raw,format=RGB");
    return GST_PAD_PROBE_OK;
  });
  clip_ = clip;
  loop_clip(pipeline, clip_, 30);
  pipeline.play();
  expect_frames(pipeline, 0, 30);
  EXPECT_TRUE(pipeline.wait_for_end());
  EXPECT_EQ(pipeline.bad_frames().size(), 6);
}

}  // namespace
}  // namespace cudaintra::test
