// The MXF reader, without GStreamer.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "archive/limits.hpp"
#include "archive/mxf/reader.hpp"
#include "tests/archive/mxf_writer.hpp"
#include "tests/archive/refusal.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace cudaintra::test {
namespace {

using namespace archive;

constexpr size_t kFrames = 12, kKlBytes = 20;

class CountingSource final : public MemorySource {
 public:
  explicit CountingSource(Bytes bytes, bool can_seek = true)
      : MemorySource(bytes), can_seek_(can_seek) {}

  Bytes read(uint64_t offset, std::span<uint8_t> into) override {
    const Bytes got = MemorySource::read(offset, into);
    ++reads;
    bytes_read += got.size();
    return got;
  }
  std::optional<uint64_t> size() override {
    return can_seek_ ? MemorySource::size() : std::nullopt;
  }

  uint64_t reads = 0, bytes_read = 0;

 private:
  bool can_seek_;
};

/// Everything that playing a file from start to end gives.
struct Played {
  explicit Played(const Data& file, bool can_seek = true) {
    CountingSource source(file, can_seek);
    MxfReader reader(source);
    for (; const auto frame = reader.frame(frames); ++frames) {
      if (!frame->damage.empty()) damaged.push_back(frames);
      for (const Extent& extent : frame->elements) {
        elements.emplace_back(file.data() + extent.offset, file.data() + extent.end());
      }
    }
    track = reader.track();
    header_damage = reader.header_damage();
    shortfall = reader.shortfall();
    bytes_read = source.bytes_read;
  }

  MxfTrack track;
  uint64_t frames = 0, bytes_read = 0;
  std::vector<Data> elements;
  std::vector<uint64_t> damaged;
  std::string header_damage, shortfall;
};

class Layouts : public testing::TestWithParam<size_t> {
 protected:
  [[nodiscard]] bool is_clip() const { return named_.layout.is_clip; }
  [[nodiscard]] bool has_index() const { return named_.layout.index != MxfLayout::Index::none; }
  /// The first element of a frame.
  [[nodiscard]] size_t element_of(size_t frame) const { return frame * named_.elements_per_frame; }

  NamedLayout named_ = mxf_layouts()[GetParam()];
  std::vector<Data> elements_ = named_.elements(kFrames);
  MxfFile file_ = write_mxf(elements_, named_.layout);
};

INSTANTIATE_TEST_SUITE_P(, Layouts, testing::Range<size_t>(0, mxf_layouts().size()),
                         [](const auto& test) { return mxf_layouts()[test.param].name; });

TEST_P(Layouts, PlayFromAFileAndFromAStream) {
  const bool is_stereo = named_.name.ends_with("stereo");
  const bool has_fields = !is_stereo && elements_.size() * named_.codestreams_per_element > kFrames;
  for (const bool can_seek : {true, false}) {
    const Played played(file_.bytes, can_seek);
    EXPECT_EQ(played.frames, kFrames);
    EXPECT_TRUE(played.elements == elements_);
    EXPECT_TRUE(played.damaged.empty());
    EXPECT_EQ(played.header_damage + played.shortfall, "");
    EXPECT_EQ(played.track.frame_rate, (Ratio{25, 1}));
    EXPECT_EQ(played.track.pixel_aspect_ratio, (Ratio{1, 1}));
    EXPECT_EQ(played.track.height, has_fields ? 68U : 34U);
    EXPECT_EQ(played.track.has_field_codestreams(), has_fields);
    EXPECT_EQ(played.track.structure == FrameStructure::stereo, is_stereo);
  }
}

TEST_P(Layouts, GiveFramesInAnyOrderWhateverTheIndexSays) {
  std::mt19937 random(1);
  for (const bool is_index_zeroed : {false, true}) {
    if (is_index_zeroed) {
      std::fill_n(&file_.bytes[file_.last_index.offset + file_.last_index.size / 2],
                  file_.last_index.size / 2, 0);
    }
    CountingSource source(file_.bytes);
    MxfReader reader(source);
    std::vector<size_t> order(kFrames + 2);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    for (const size_t number : order) {
      const auto frame = reader.frame(number);
      ASSERT_EQ(frame.has_value(), number < kFrames) << number;
      if (frame) {
        EXPECT_EQ(frame->elements[0].offset, file_.pictures[element_of(number)].offset) << number;
      }
    }
    EXPECT_EQ(reader.frame_count(), kFrames);
  }
}

TEST_P(Layouts, JumpByTheIndex) {
  if (!has_index()) GTEST_SKIP() << "this layout has no index";
  named_.layout.units_per_partition *= 100;
  const MxfFile file = write_mxf(named_.elements(2000), named_.layout);
  CountingSource source(file.bytes);
  MxfReader reader(source);
  EXPECT_EQ(reader.frame_count(), 2000U);
  EXPECT_EQ(reader.frame(1990)->elements[0].offset, file.pictures[element_of(1990)].offset);
  EXPECT_LT(source.reads, 150U);
}

TEST_P(Layouts, LoseNothingToADamagedKeyOrLength) {
  if (is_clip()) GTEST_SKIP() << "a clip has one key";
  for (const size_t element : {size_t{0}, element_of(5), element_of(6) - 1, elements_.size() - 1}) {
    for (size_t byte = 1; byte <= kKlBytes; ++byte) {
      for (const int flip : {0x01, 0x40, 0xFF}) {
        Data bytes = file_.bytes;
        bytes[file_.pictures[element].offset - byte] ^= flip;
        for (const bool can_seek : {true, false}) {
          const Played played(bytes, can_seek);
          ASSERT_TRUE(played.elements == elements_)
              << "element " << element << ", byte -" << byte << " ^ " << flip << ", " << can_seek;
        }
      }
    }
  }
}

TEST_P(Layouts, KeepCountAcrossAHole) {
  if (!has_index()) GTEST_SKIP() << "this layout has no index";
  // From the middle of frame 5 to the middle of frame 7.
  const Extent from = file_.pictures[element_of(5)], to = file_.pictures[element_of(7)];
  for (const uint8_t value : {0x00, 0xA5}) {
    Data bytes = file_.bytes;
    std::fill(&bytes[from.offset + 100], &bytes[to.offset + 100], value);
    const Played played(bytes);
    ASSERT_EQ(played.frames, kFrames);
    for (size_t i = 0; i < elements_.size(); ++i) {
      const bool is_hit = i >= element_of(5) && i <= element_of(7);
      EXPECT_EQ(played.elements[i] == elements_[i], !is_hit) << "element " << i;
    }
    EXPECT_EQ(std::ranges::count(played.damaged, 6), 1);
  }
}

TEST_P(Layouts, KeepCountAcrossALostStartWithoutTheIndex) {
  if (is_clip() || named_.codestreams_per_element == 2) GTEST_SKIP() << "only an index could tell";
  std::fill_n(&file_.bytes[file_.pictures[element_of(6)].offset - 40], 100, 0);
  const Played played(file_.bytes, false);
  ASSERT_EQ(played.frames, kFrames);
  EXPECT_EQ(played.damaged, std::vector<uint64_t>{6});
  EXPECT_TRUE(played.elements[element_of(6)].empty());
  EXPECT_TRUE(std::equal(elements_.begin() + element_of(6) + 1, elements_.end(),
                         played.elements.begin() + element_of(6) + 1));
}

TEST_P(Layouts, PlayAsFarAsACutLetsThem) {
  const size_t last = file_.pictures.back().end();
  for (size_t size = file_.pictures[element_of(3)].offset; size < last; size += 37) {
    const Played played(Data(file_.bytes.begin(), file_.bytes.begin() + size), size % 2 == 0);
    for (size_t i = 0; file_.pictures[i].end() <= size; ++i) {
      const bool may_have_tail = is_clip() && i + 1 == played.elements.size();
      ASSERT_TRUE(may_have_tail || played.elements.at(i) == elements_[i]) << size;
    }
    ASSERT_NE(played.shortfall.find("cut short"), std::string::npos) << size;
  }
}

TEST_P(Layouts, SurviveMutations) {
  std::mt19937 random(GetParam());
  for (int round = 0; round < 400; ++round) {
    Data bytes = file_.bytes;
    for (unsigned hits = 1 + random() % 30; hits > 0; --hits) {
      const size_t at = random() % bytes.size();
      std::fill_n(&bytes[at], std::min<size_t>(1 + random() % 4, bytes.size() - at), random());
    }
    if (round % 4 == 0) bytes.resize(random() % bytes.size());
    ASSERT_EQ(LLVMFuzzerTestOneInput(bytes.data(), bytes.size()), 0);
  }
}

TEST(Mxf, ALostDescriptorIsTakenFromTheFooterOrGuessed) {
  const std::vector<Data> pictures = numbered_codestreams(3);
  for (const bool has_copy : {true, false}) {
    MxfFile file = write_mxf(pictures, {.repeats_metadata = has_copy});
    std::fill_n(file.bytes.begin(), file.descriptor.offset + 30, 0);
    const Played played(file.bytes);
    EXPECT_TRUE(played.elements == pictures);
    EXPECT_EQ(played.track.frame_rate, (Ratio{has_copy ? 25 : 24, 1}));
    EXPECT_NE(played.header_damage, "");
  }
}

TEST(Mxf, SeparateFieldsThatAreAWholeFrameAreNotPaired) {
  for (const unsigned stored_height : {17U, 34U}) {
    const MxfLayout layout{.wrapping = 1,
                           .frame_layout = 1,
                           .stored_height = stored_height,
                           .aspect_width = 52,
                           .aspect_height = 34};
    const Played played(write_mxf(numbered_codestreams(4), layout).bytes);
    EXPECT_EQ(played.track.structure, FrameStructure::interlaced);
    EXPECT_EQ(played.frames, 4U);
    EXPECT_EQ(played.track.pixel_aspect_ratio, (Ratio{1, 1}));
  }
}

TEST(Mxf, AClipOfTwoFramesIsNoPairOfFields) {
  const std::vector<Data> two = numbered_codestreams(2), pairs = in_pairs(numbered_codestreams(4));
  EXPECT_TRUE(Played(write_mxf(two, {.wrapping = 1, .is_clip = true}).bytes).elements == two);
  EXPECT_TRUE(Played(write_mxf(pairs, {.wrapping = 1}).bytes).elements == pairs);
}

TEST(Mxf, SaysWhatItCannotRead) {
  const auto why = [](const Data& file) { return refusal([&] { return Played(file); }); };
  const std::vector<Data> pictures = numbered_codestreams(2);
  EXPECT_EQ(why({}), "this is not an MXF file");
  EXPECT_EQ(why(pictures[0]), "this is not an MXF file");
  const MxfLayout mpeg{.properties = {{0x3004, "060e2b34040101020d01030102046001"}}};
  EXPECT_EQ(why(write_mxf(pictures, mpeg).bytes),
            "the MXF file's picture track is not JPEG 2000, but MPEG-2");
}

TEST(Mxf, ThePackAloneTellsATrackFile) {
  for (const size_t tracks : {0, 1}) {
    const Data file =
        write_mxf(numbered_codestreams(2), {.sound = std::vector<SoundLayout>(tracks)}).bytes;
    for (const size_t size : {size_t{200}, file.size()}) {
      MemorySource source(Bytes(file).first(size));
      EXPECT_TRUE(is_playable_mxf(source));
    }
  }
}

// A reel has some 30,000 frames.
TEST(Mxf, WorkIsLinearInTheLengthAlsoWhenHalfIsDestroyed) {
  const auto bytes_per_frame = [](size_t frames, bool is_destroyed) {
    std::vector<Data> pictures(frames, numbered_codestreams(1)[0]);
    for (size_t i = 2; i < frames; ++i) pictures[i].resize(48);
    MxfFile file = write_mxf(
        pictures, {.index = MxfLayout::Index::following_partition, .units_per_partition = 1440});
    for (size_t i = frames / 4; is_destroyed && i < 3 * frames / 4; ++i) {
      std::fill_n(&file.bytes[file.pictures[i].offset - kKlBytes], kKlBytes + 48, 0);
    }
    CountingSource source(file.bytes);
    MxfReader reader(source);
    uint64_t found = 0;
    while (reader.frame(found)) ++found;
    EXPECT_EQ(found, frames);
    for (uint64_t back = frames; back-- > frames - frames / 10;) EXPECT_TRUE(reader.frame(back));
    return static_cast<double>(source.bytes_read) / frames;
  };
  EXPECT_LT(bytes_per_frame(300000, false), 1.1 * bytes_per_frame(30000, false));
  EXPECT_LT(bytes_per_frame(300000, true), 1.1 * bytes_per_frame(30000, true));
}

}  // namespace
}  // namespace cudaintra::test
