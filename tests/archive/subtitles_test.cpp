#include "archive/text/subtitles.hpp"

#include <gmock/gmock.h>

#include "tests/archive/package_writer.hpp"
#include "tests/archive/refusal.hpp"
#include "tests/support/corpus.hpp"

namespace cudaintra::test {
namespace {

using archive::Subtitles;
using testing::ElementsAre;

Subtitles parsed(const std::string& xml) {
  return Subtitles::parse(Data(xml.begin(), xml.end()));
}

/// Such as "40-160 plain /italic/ *bold*", in milliseconds.
std::vector<std::string> spelled(const Subtitles& subtitles) {
  std::vector<std::string> captions;
  for (const archive::Caption& caption : subtitles.between(0, archive::kNoLimit)) {
    captions.push_back(concat(caption.begin / 1000000, '-', caption.end / 1000000, ' '));
    for (const auto& [text, style] : caption.runs) {
      const char* mark = style.is_italic ? "/" : (style.is_bold ? "*" : "");
      captions.back() += mark + text + mark;
    }
  }
  return captions;
}

TEST(SubtitleDocuments, InteropCountsTicksAndOrdersLinesByHeight) {
  EXPECT_THAT(spelled(parsed(R"(<DCSubtitle><Font Italic="yes">
      <Subtitle TimeIn="00:00:01:125" TimeOut="00:00:02.250">
        <Text VAlign="bottom" VPosition="8"><Font Italic="no">a</Font> <Font Weight="bold" Italic="no">b</Font></Text>
        <Text VAlign="bottom" VPosition="14">
          first   line </Text>
      </Subtitle></Font></DCSubtitle>)")),
              ElementsAre("1500-2250 /first line/\na/ /*b*"));
}

TEST(SubtitleDocuments, SmpteCountsFromItsStartTime) {
  const auto reel = [](const std::string& start, const std::string& hour) {
    return spelled(
        parsed(concat("<d:SubtitleReel xmlns:d='x'><d:TimeCodeRate>25</d:TimeCodeRate>", start,
                      "<d:Subtitle TimeIn='", hour, ":00:01:05' TimeOut='", hour,
                      ":00:02:00'><d:Text>a<d:Space/>b</d:Text></d:Subtitle></d:SubtitleReel>")));
  };
  EXPECT_THAT(reel(tag("StartTime", "02:00:00:05"), "02"), ElementsAre("1000-1800 a b"));
  EXPECT_THAT(reel("", "01"), ElementsAre("1200-2000 a b"));
  EXPECT_THAT(reel("", "00"), ElementsAre("1200-2000 a b"));
}

TEST(SubtitleDocuments, ThoseThatOverlapShareTheScreen) {
  const Subtitles subtitles =
      parsed(tag("DCSubtitle", cinema_subtitle("01:000", "03:000", "a") +
                                   cinema_subtitle("02:000", "04:000", "b") +
                                   cinema_subtitle("soon", "05:000", "c")));
  EXPECT_THAT(spelled(subtitles), ElementsAre("1000-2000 a", "2000-3000 a\nb", "3000-4000 b"));
  EXPECT_EQ(subtitles.document().untimed, 1U);
}

TEST(SubtitleDocuments, ImscNestsTimesAndStyles) {
  const Subtitles subtitles = parsed(
      R"(<tt xml:lang="ja" ttp:frameRate="25" ttp:frameRateMultiplier="1 2" ttp:tickRate="10">
      <head><styling><style xml:id="i" tts:fontStyle="italic"/><style xml:id="j" style="i"/></styling></head>
      <body><div begin="1s">
        <p begin="500ms" end="00:00:01:05">a<br/><span style="j">b</span></p>
        <p begin="20t" dur="25f"><metadata>no</metadata>c <span begin="1s" tts:fontWeight="bold">d</span></p>
      </div><div begin="0.1m" timeContainer="seq"><p dur="1s">e</p><p dur="1s" xml:space="preserve">f
g</p></div></body></tt>)");
  EXPECT_THAT(spelled(subtitles), ElementsAre("1500-2400 a\n/b/", "3000-4000 c", "4000-5000 c *d*",
                                              "6000-7000 e", "7000-8000 f\ng"));
  EXPECT_EQ(subtitles.document().language, "ja");
  EXPECT_TRUE(
      parsed("<tt><body><div smpte:backgroundImage='a.png'/></body></tt>").document().has_images);
}

TEST(SubtitleDocuments, OthersAndHugeOnesAreRefused) {
  EXPECT_THAT(refusal([] { parsed("<html/>"); }), testing::HasSubstr("no known subtitle format"));
  std::string breaks;
  for (int i = 0; i <= 200000; ++i) breaks += "a<br/>";
  EXPECT_THAT(refusal([&] { parsed(tag("tt", tag("body", tag("p", breaks)))); }),
              testing::HasSubstr("more than 200000"));
}

TEST(SubtitleDocuments, RealOnesGiveTheirText) {
  NEED_CORPUS("packages");
  const auto keys = archive::load_keys({corpus_path("packages/encrypted-tracks/keys.txt")});
  const auto load = [&](const char* name) {
    return Subtitles::load(corpus_path("packages") / name, keys);
  };
  EXPECT_THAT(spelled(load("dcp-version-file/70c921db-4257-4858-aab1-8dbdd0fa039a.mxf")),
              ElementsAre("0-500 Reel Subtitle 03", "500-833 Reel Subtitle 03\nReel Subtitle 03",
                          "833-1000 Reel Subtitle 03"));
  EXPECT_THAT(spelled(load("encrypted-tracks/smpte_subtitle.mxf")).at(0),
              testing::HasSubstr("Reel Subtitle"));
  // Its publisher has taken the words out.
  const Subtitles imsc = load("imf-tracks/subtitles.mxf");
  EXPECT_THAT(spelled(imsc), testing::IsEmpty());
  EXPECT_EQ(imsc.document().untimed, 0U);
}

}  // namespace
}  // namespace cudaintra::test
