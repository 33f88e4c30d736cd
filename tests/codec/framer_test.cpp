#include "codec/j2k/framer.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <random>

#include "tests/support/openjpeg.hpp"

namespace cudaintra::test {
namespace {

using Kind = Framer::Kind;

Data join(const std::vector<Data>& parts) {
  Data all;
  for (const Data& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Data big_endian(size_t value, int bytes) {
  Data out;
  while (bytes-- > 0) out.push_back(static_cast<uint8_t>(value >> 8 * bytes));
  return out;
}

Data box(std::string_view type, const Data& contents, std::optional<size_t> length = {}) {
  return join({big_endian(length.value_or(8 + contents.size()), 4), Data(type.begin(), type.end()),
               contents});
}

Data encode(unsigned seed, const std::string& options = "", const std::string& suffix = "j2k") {
  return opj_encode(make_picture({.width = 16, .height = 16}, seed), "-n 2 " + options, suffix);
}

Data::iterator find_first_sot(Data& codestream) {
  return std::ranges::search(codestream, Data{0xFF, 0x90, 0x00, 0x0A}).begin();
}

Data with_psot(Data codestream, size_t length) {
  std::ranges::copy(big_endian(length, 4), find_first_sot(codestream) + 6);
  return codestream;
}

Data with_comment(Data codestream, const Data& text) {
  const Data segment = join({{0xFF, 0x64}, big_endian(4 + text.size(), 2), {0, 0}, text});
  codestream.insert(find_first_sot(codestream), segment.begin(), segment.end());
  return codestream;
}

struct Found {
  std::vector<Data> frames;
  size_t junk = 0;
  bool operator==(const Found&) const = default;
};

/// Gives the framer `step` more bytes whenever it asks for any.
Found split(Bytes stream, size_t step, bool ends = true) {
  const auto framer = j2k::make_framer();
  Found found;
  for (size_t held = std::min(step, stream.size()); !stream.empty();) {
    // A copy of the exact size, so that the sanitizer sees any read past it.
    const Data data(stream.begin(), stream.begin() + static_cast<ptrdiff_t>(held));
    const auto [kind, size] = framer->next(data, ends && held == stream.size());
    if (kind == Kind::incomplete) {
      EXPECT_GT(size, held);
      if (held == stream.size()) break;
      held = std::min(held + step, stream.size());
      continue;
    }
    if (size == 0 || size > held) throw std::logic_error("the piece does not fit the data");
    if (kind == Kind::frame) found.frames.emplace_back(data.data(), data.data() + size);
    if (kind == Kind::junk) found.junk += size;
    stream = stream.subspan(size);
    held -= size;
  }
  return found;
}

void expect_split(const Data& stream, const Found& expected, bool ends = true) {
  for (const size_t step : {1, 13, 500, 1000000}) {
    EXPECT_TRUE(split(stream, step, ends) == expected) << "in steps of " << step;
  }
}

TEST(Framer, FindsEachWrappingWithoutWaitingForTheEnd) {
  const Data bare = encode(1);
  const std::vector<Data> frames{
      bare,
      encode(2, "-t 8,8 -TP R -SOP -EPH -TLM -PLT"),
      encode(3, "", "jp2"),
      with_psot(bare, 0),
      box("jp2c", bare),
      box("jp2c", bare, 0),
      box("c2pj", bare, 0xF0030000),
      box("jp2c", join({big_endian(16 + bare.size(), 8), bare}), 1),
  };
  expect_split(join(frames), {frames}, false);
}

TEST(Framer, FollowsLengthsPastBytesThatLookLikeMarkers) {
  const std::vector<Data> frames{with_comment(encode(1), {0xFF, 0xD9}),
                                 with_comment(encode(2), encode(3))};
  expect_split(join(frames), {frames});
}

TEST(Framer, DoesNotTakeAPacketCounterForEoc) {
  for (const Data& counter : {Data{0xFF, 0xD9, 0x00}, Data{0x00, 0xFF, 0xD9}}) {
    Data frame = with_psot(encode(1, "-SOP"), 0);
    std::ranges::copy(counter, std::ranges::search(frame, Data{0xFF, 0x91, 0, 4}).end());
    expect_split(frame, {{frame}});
  }
}

TEST(Framer, TellsPaddingFromJunk) {
  const Data bare = encode(1);
  const Data file = encode(2, "", "jp2");
  expect_split(
      join({Data(100, 'x'), bare, Data(300), file, box("uuid", bare), bare, Data(3, 0xFF)}),
      {{bare, file, bare}, 103});
}

TEST(Framer, LosesNothingAfterACutFrame) {
  const Data next = encode(2, "-b 4,4");
  for (const Data& whole : {encode(1), with_psot(encode(1), 0)}) {
    for (size_t size = 42; size < whole.size(); ++size) {
      const std::vector<Data> frames{Data(whole.data(), whole.data() + size), next};
      const Data stream = join(frames);
      // Lengths cannot expose a cut that puts the next frame's SOT or EOC just where EOC was due.
      const uint8_t* due = &stream[std::min(whole.size(), stream.size()) - 2];
      if (stream.size() >= whole.size() && due[0] == 0xFF && (due[1] == 0x90 || due[1] == 0xD9))
        continue;
      for (const size_t step : {50, 1000000}) {
        ASSERT_TRUE(split(stream, step) == Found{frames}) << "cut to " << size;
      }
    }
  }
}

TEST(Framer, DoesNotWaitForAFalseLength) {
  const std::vector<Data> frames{with_psot(encode(1), 0x7FFFFFFF), with_psot(encode(1), 13),
                                 encode(2)};
  expect_split(join(frames), {frames}, false);
}

TEST(Framer, AlwaysMovesOnThroughDamage) {
  const Data stream = join({encode(1, "", "jp2"), encode(2, "-t 8,8"), with_psot(encode(3), 0)});
  const Data last = encode(4);
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    Data damaged = stream;
    for (int i = 0; i < 20; ++i) damaged[random() % damaged.size()] = i % 2 == 0 ? random() : 0xFF;
    const Found found = split(join({damaged, last}), 1 + random() % 900);
    ASSERT_TRUE(found.frames.back() == last) << "round " << round;
  }
}

}  // namespace
}  // namespace cudaintra::test
