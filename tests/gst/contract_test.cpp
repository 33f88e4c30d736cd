// What GStreamer expects of every element, asked of ours and of a stock one alike.
#include <atomic>

#include "codec/base/error.hpp"
#include "tests/archive/package_writer.hpp"
#include "tests/gst/support/jxr_clips.hpp"

namespace cudaintra::test {
namespace {

constexpr size_t kFrames = 40;

enum class Input : uint8_t { none, mxf, package, j2k_stream, jxr_stream, j2k_files, jxr_files };

struct Chain {
  const char* name;
  Input input;
  /// Starts with the source, which is named "src".
  const char* description;
  /// One that it may have to do without.
  const char* element = "identity";
  bool reverses = true;
  /// Few stock elements can.
  bool changes_rate_instantly = true;
};

void PrintTo(const Chain& chain, std::ostream* out) {
  *out << chain.name;
}

class Contract : public testing::TestWithParam<Chain> {
 protected:
  void SetUp() override {
    const std::string cause = why_unusable(GetParam().element);
    NEED(gpu, cause);
    pipeline_ = std::make_unique<Pipeline>(
        concat(GetParam().description,
               " ! appsink name=out sync=false max-buffers=1 enable-last-sample=false"));
    if (GetParam().input != Input::none) pipeline_->set("src", "location", write_input());
  }

  [[nodiscard]] std::string write_input() const {
    const Input input = GetParam().input;
    const bool is_jxr = input == Input::jxr_stream || input == Input::jxr_files;
    const Clip clip = is_jxr ? make_jxr_clip(kFrames) : make_clip(kFrames);
    std::vector<Data> frames;
    for (const Frame& frame : clip) frames.push_back(frame.bytes);
    if (input == Input::j2k_files || input == Input::jxr_files) {
      for (size_t i = 0; i < kFrames; ++i)
        write_file(folder_ / concat(i, is_jxr ? ".jxr" : ".j2c"), frames[i]);
      return folder_ / "";
    }
    const bool is_mxf = input == Input::mxf || input == Input::package;
    write_file(folder_ / "clip",
               is_mxf ? write_mxf(frames, {.sound = {{}}}).bytes : concatenate(clip));
    if (input != Input::package) return folder_ / "clip";
    const auto reel = [](unsigned first, unsigned count) {
      return dcp_asset("MainPicture", 1, kFrames, trim(first, count)) +
             dcp_asset("MainSound", 1, kFrames, trim(first, count));
    };
    write_text(folder_ / "ASSETMAP", asset_map({{1, "clip"}, {9, "cpl"}}));
    write_text(folder_ / "cpl", dcp_playlist(9, "Film", {reel(0, 17), reel(17, kFrames - 17)}));
    return folder_ / "";
  }

  void pull_frames(size_t count) {
    pipeline_->play();
    for (size_t i = 0; i < count; ++i) ASSERT_TRUE(pipeline_->pull().buffer);
  }

  bool change_rate(double rate, GstSeekFlags flags) {
    return gst_element_seek(pipeline_->bin(), rate, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_NONE, -1,
                            GST_SEEK_TYPE_NONE, -1) != 0;
  }

  /// Of the frames that are left.
  std::vector<uint64_t> pull_numbers() {
    std::vector<uint64_t> numbers;
    for (const Output& output : pipeline_->pull_all())
      numbers.push_back(output.pts() / kFramePeriod);
    return numbers;
  }

  void expect_error_if_downstream_fails_on(size_t frame) {
    pipeline_->probe("out", "sink", GST_PAD_PROBE_TYPE_BUFFER, [frame](GstPadProbeInfo* info) {
      if (GST_BUFFER_PTS(info->data) / kFramePeriod != frame) return GST_PAD_PROBE_OK;
      gst_buffer_unref(GST_PAD_PROBE_INFO_BUFFER(info));
      GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_ERROR;
      return GST_PAD_PROBE_HANDLED;
    });
    pipeline_->set("out", "max-buffers", "0");
    pipeline_->set("out", "wait-on-eos", "false");
    pipeline_->play();
    EXPECT_FALSE(pipeline_->wait_for_end());
    EXPECT_FALSE(pipeline_->errors().empty());
  }

  TempFolder folder_;
  std::atomic<double> multiplier_ = 0;
  std::atomic<bool> has_changed_ = false;
  std::unique_ptr<Pipeline> pipeline_;
};

#define J2K_FILE "filesrc name=src ! image/x-jpc,framerate=25/1 ! "
#define JXR_FILE "filesrc name=src ! image/jxr,framerate=25/1 ! "
#define FOLDER "framesequencesrc name=src framerate=25/1"

INSTANTIATE_TEST_SUITE_P(
    , Contract,
    testing::Values(
        Chain{
            .name = "stock",
            .input = Input::none,
            .description = "videotestsrc name=src ! video/x-raw,framerate=25/1,width=16,height=16",
            .changes_rate_instantly = false},
        Chain{"j2kmxfdemux", Input::mxf, "filesrc name=src ! j2kmxfdemux"},
        Chain{"pushed_j2kmxfdemux", Input::mxf, "filesrc name=src ! queue ! j2kmxfdemux"},
        Chain{"compositionsrc", Input::package, "compositionsrc name=src"},
        Chain{"framesequencesrc", Input::j2k_files, FOLDER},
        Chain{"j2kparse", Input::j2k_stream, J2K_FILE "j2kparse"},
        Chain{"pushed_j2kparse", Input::j2k_stream, J2K_FILE "queue ! j2kparse", "identity", false},
        Chain{"j2kparse_after_demuxer", Input::mxf, "filesrc name=src ! j2kmxfdemux ! j2kparse"},
        Chain{"jxrparse", Input::jxr_stream, JXR_FILE "jxrparse"},
        Chain{"pushed_jxrparse", Input::jxr_stream, JXR_FILE "queue ! jxrparse", "identity", false},
        Chain{"j2kdec", Input::mxf,
              "filesrc name=src ! j2kmxfdemux ! j2kdec max-frames-in-flight=32"},
        Chain{"jxrdec", Input::jxr_files, FOLDER " ! jxrdec max-frames-in-flight=32"},
        Chain{"cudaj2kdec", Input::j2k_stream, J2K_FILE "j2kparse ! cudaj2kdec", "cudaj2kdec"},
        Chain{"cudajxrdec", Input::jxr_files, FOLDER " ! cudajxrdec", "cudajxrdec"}),
    [](const auto& test) { return std::string(test.param.name); });

TEST_P(Contract, ASilentFailureDownstreamEndsInAnError) {
  expect_error_if_downstream_fails_on(3);
}

TEST_P(Contract, SoDoesOneOnTheLastFrame) {
  expect_error_if_downstream_fails_on(kFrames - 1);
}

TEST_P(Contract, AFlushingRateChangeCarriesOn) {
  pull_frames(15);
  ASSERT_TRUE(change_rate(2, GST_SEEK_FLAG_FLUSH));
  // The sink had taken one more, and was being given another.
  const uint64_t next = pipeline_->pull().pts() / kFramePeriod;
  EXPECT_NEAR(next, 15.5, 1.5);
  if (!GetParam().reverses) return;
  pull_frames(5);
  ASSERT_TRUE(change_rate(-1, GST_SEEK_FLAG_FLUSH));
  const std::vector<uint64_t> numbers = pull_numbers();
  ASSERT_FALSE(numbers.empty());
  EXPECT_NEAR(numbers.front(), 21.5, 4);
  EXPECT_EQ(numbers.back(), 0U);
}

TEST_P(Contract, AnInstantRateChangeLosesNoFrame) {
  if (!GetParam().changes_rate_instantly) GTEST_SKIP() << "the stock source cannot";
  pipeline_->probe(
      "out", "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, [this](GstPadProbeInfo* info) {
        if (double rate = 0; GST_EVENT_TYPE(info->data) == GST_EVENT_INSTANT_RATE_CHANGE) {
          gst_event_parse_instant_rate_change(GST_EVENT(info->data), &rate, nullptr);
          multiplier_ = rate;
        }
        return GST_PAD_PROBE_OK;
      });
  // A sink that waited for room, or at the end, would hold the lock that the change needs.
  pipeline_->set("out", "max-buffers", "0");
  pipeline_->probe("out", "sink", GST_PAD_PROBE_TYPE_BUFFER, [this](GstPadProbeInfo* info) {
    const size_t frame = GST_BUFFER_PTS(info->data) / kFramePeriod;
    if (frame == 15) eventually([this] { return has_changed_.load(); });
    return GST_PAD_PROBE_OK;
  });
  pull_frames(15);
  EXPECT_FALSE(change_rate(-2, GST_SEEK_FLAG_INSTANT_RATE_CHANGE));
  ASSERT_TRUE(change_rate(2, GST_SEEK_FLAG_INSTANT_RATE_CHANGE));
  has_changed_ = true;
  const std::vector<uint64_t> numbers = pull_numbers();
  ASSERT_EQ(numbers.size(), kFrames - 15);
  EXPECT_EQ(numbers.front(), 15U);
  EXPECT_EQ(multiplier_, 2);
}

}  // namespace
}  // namespace cudaintra::test
