// Packages, and the timeline of their pictures.
#include "archive/package/package.hpp"

#include <gmock/gmock.h>

#include <random>
#include <regex>

#include "archive/track.hpp"
#include "archive/xml.hpp"
#include "tests/archive/package_writer.hpp"
#include "tests/archive/refusal.hpp"
#include "tests/archive/test_key.hpp"
#include "tests/support/corpus.hpp"

namespace cudaintra::test {
namespace {

using namespace archive;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// Asset 1 has the pictures 0 to 9, and asset 2 the pictures 10 to 19. Asset 9 is the playlist.
class Packages : public testing::Test {
 protected:
  Packages() {
    write("ASSETMAP.xml", asset_map({{1, "a.mxf"}, {2, "file:///sub/b.mxf"}, {9, "cpl.xml"}}));
    write("cpl.xml", two_reels_);
    write_track("a.mxf", 0);
    write_track("sub/b.mxf", 10);
  }

  [[nodiscard]] std::string path(const std::string& name = "") const { return root_ / "ov" / name; }
  void write(const std::string& name, const std::string& text) const {
    write_text(path(name), text);
  }
  void write_track(const std::string& name, int first, const MxfLayout& layout = {}) const {
    const auto start = pictures_.begin() + first;
    const Data bytes = write_mxf({start, start + 10}, layout).bytes;
    write(name, {bytes.begin(), bytes.end()});
  }

  /// The numbers of the pictures in turn, and a word for anything else.
  std::string play(const Access& access = {}, FrameRange range = {}) {
    const TrackSource source{.name = path(), .is_composition = true, .access = access};
    const auto track = open_track(source, range);
    std::string played;
    uint64_t next = range.first;
    while (const auto element = track->next()) {
      if (!element->damage.empty()) played += concat('[', element->damage, "] ");
      if (!element->frames) continue;
      EXPECT_EQ(element->frames->first, std::exchange(next, element->frames->last + 1));
      if (!element->load) continue;
      const Blob blob = element->load(*pool_);
      const Data bytes(blob.bytes().begin(), blob.bytes().end());
      played += concat(std::ranges::find(pictures_, bytes) - pictures_.begin(), ' ');
    }
    EXPECT_EQ(next - range.first, track->info().expected_frames);
    return played;
  }

  std::string why(const Access& access = {}) {
    return refusal([&] { play(access); });
  }

  std::string two_reels_ = dcp_playlist(9, "A &amp; B",
                                        {dcp_asset("MainPicture", 1, 10, trim(2, 3)),
                                         dcp_asset("MainPicture", 2, 10, tag("EntryPoint", "8"))});

 private:
  TempFolder root_;
  std::vector<Data> pictures_ = numbered_codestreams(20);
  std::shared_ptr<HostPool> pool_ = std::make_shared<HostPool>();
};

TEST_F(Packages, ReelsAreTrimmedAndButtedTogether) {
  EXPECT_EQ(play(), "2 3 4 18 19 ");
  EXPECT_EQ(play({}, {2, 3}), "4 18 ");
  EXPECT_EQ(play({}, {4, 100}), "19 ");
  EXPECT_EQ(play({}, {5, 100}), "");
}

TEST_F(Packages, ResourcesRepeatWithoutBeingUnrolled) {
  const std::string pair = trim(4, 2, "SourceDuration");
  write("cpl.xml", imf_playlist(9, {imf_resource(2, 10, pair + tag("RepeatCount", "3")) +
                                        imf_resource(1, 10, tag("EntryPoint", "9")),
                                    imf_resource(1, 2)}));
  EXPECT_EQ(play(), "14 15 14 15 14 15 9 0 1 ");
  EXPECT_EQ(play({}, {3, 6}), "15 14 15 9 ");
  write("cpl.xml", imf_playlist(9, {imf_resource(1, 10, pair + tag("RepeatCount", "2000000000"))}));
  EXPECT_EQ(play({}, {3999999997, kNoLimit}), "5 4 5 ");
  write("cpl.xml", imf_playlist(9, {imf_resource(1, 10, tag("RepeatCount", "2000000000"))}));
  EXPECT_THAT(why(), HasSubstr("more than 2^32 frames"));
}

TEST_F(Packages, ABadReelCostsNoOther) {
  write("cpl.xml", dcp_playlist(9, "",
                                {dcp_asset("MainPicture", 1, 12, trim(9, 3)),
                                 dcp_asset("MainPicture", 2, 10, trim(0, 1))}));
  EXPECT_EQ(play(), "9 [the file is shorter than the playlist says] 10 ");
  write("cpl.xml", two_reels_);
  write_track("a.mxf", 0, {.is_encrypted = true});
  EXPECT_EQ(play(), concat("[the file is encrypted, and no key was given for the key id ", kKeyId,
                           "] 18 19 "));
  EXPECT_EQ(play({.keys = std::make_shared<KeyRing>(test_keys())}), "2 3 4 18 19 ");
}

TEST_F(Packages, MissingAssetsAreNamedAndMayLieInOtherFolders) {
  write("cpl.xml", dcp_playlist(9, "Film",
                                {dcp_asset("MainPicture", 1, 1),
                                 dcp_asset("MainSound", 4, 1) + dcp_asset("MainPicture", 3, 1)}));
  EXPECT_EQ(why(), "reel 2 of 'Film' lacks its MainPicture " + urn(3).substr(9) +
                       ", which no asset map lists");
  write("../more/assetmap", asset_map({{3, "c.mxf"}}));
  EXPECT_THAT(why({.with = path("../more")}), HasSubstr("c.mxf is not there"));
  write_track("../more/c.mxf", 5);
  EXPECT_THAT(play({.with = path("../more") + ':'}),
              AllOf(HasSubstr("lacks its MainSound"), testing::EndsWith("] 0 5 ")));
  EXPECT_THAT(why({.with = path("sub")}), HasSubstr("there is no asset map in"));
}

TEST_F(Packages, SeveralCompositionsNeedAChoice) {
  write("ASSETMAP.xml", asset_map({{1, "a.mxf"}, {2, "sub/b.mxf"}, {8, "short"}, {9, "cpl.xml"}}));
  write("short", dcp_playlist(8, "Short", {dcp_asset("MainPicture", 1, 1)}));
  EXPECT_THAT(why(), AllOf(HasSubstr("several"), HasSubstr("'A & B'"), HasSubstr("'Short'")));
  EXPECT_THAT(why({.cpl = "Long"}), HasSubstr("no composition is called 'Long'"));
  EXPECT_EQ(play({.cpl = "short"}), "0 ");
  EXPECT_EQ(play({.cpl = urn(8)}), "0 ");
  write("cpl.xml", two_reels_.substr(0, 150));
  EXPECT_THAT(why(), AllOf(HasSubstr("several"), HasSubstr("cpl.xml cannot be used")));
}

TEST_F(Packages, NoPathLeadsOut) {
  write_track("../outside.mxf", 0);
  std::filesystem::create_symlink(path("../outside.mxf"), path("link.mxf"));
  for (const std::string& name :
       {std::string("../outside.mxf"), path("../outside.mxf"),
        std::string("sub\\..\\..\\outside.mxf"), std::string("link.mxf")}) {
    write("ASSETMAP.xml", asset_map({{1, name}, {2, "sub/b.mxf"}, {9, "cpl.xml"}}));
    EXPECT_THAT(why(), HasSubstr("leads out of the package")) << name;
  }
}

TEST_F(Packages, DocumentsAsTheyAreSavedReadAlike) {
  const auto replaced = [&](const char* from, const char* to) {
    return std::regex_replace(two_reels_, std::regex(from), to);
  };
  std::string little = "\xFF\xFE", big = "\xFE\xFF";
  for (const char letter : two_reels_) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  const std::string prefixed =
      std::regex_replace(replaced("<(/?)", "<$1c:"), std::regex("xmlns"), "xmlns:c");
  for (const std::string& text :
       {little, big, prefixed, "\xEF\xBB\xBF" + two_reels_, replaced(">", ">\r\n\t"),
        replaced("urn:uuid:abcdef", "URN:UUID:ABCDEF"), replaced("</Dur", "<!-- x --></Dur")}) {
    write("cpl.xml", text);
    EXPECT_EQ(play({.cpl = "A & B"}), "2 3 4 18 19 ") << text;
  }
}

TEST_F(Packages, BadDocumentsAreRefusedByCause) {
  std::string deep = "<CompositionPlaylist/>";
  for (int i = 0; i < 70; ++i) deep = tag("CompositionPlaylist", deep);
  const std::map<std::string, std::string> causes{
      {"<!DOCTYPE a [<!ENTITY b 'c'>]>" + two_reels_, "declares entities"},
      {deep, "nested more than 64 deep"},
      {two_reels_ + std::string(32 << 20, ' '), "larger than 32 MiB"},
      {dcp_playlist(9, "", {dcp_asset("MainSound", 1, 1)}), "reel 1: it has no picture"},
      {dcp_playlist(9, "", {dcp_asset("MainPicture", 1, 1, tag("Duration", "-1"))}),
       "reel 1: MainPicture has no number from 0 to 2^42 as its Duration"},
      {imf_playlist(9, {imf_resource(1, 1, tag("EditRate", "24 1"))}), "another edit rate"}};
  for (const auto& [text, cause] : causes) {
    write("cpl.xml", text);
    EXPECT_THAT(why(), HasSubstr(cause));
  }
}

TEST_F(Packages, AMutatedPlaylistIsRefusedOrAddsUp) {
  std::mt19937 random(1);
  unsigned accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = two_reels_;
    text[random() % text.size()] = "0189 <>/-x"[random() % 10];
    refusal([&] {
      const Composition read = read_composition(XmlDocument(Data(text.begin(), text.end())).root());
      uint64_t frames = 0;
      for (const Resource& resource : read.picture().resources) frames += resource.length();
      EXPECT_EQ(frames, read.frames()) << text;
      ++accepted;
    });
  }
  EXPECT_GT(accepted, 100U);
}

// The values are those of the corpus's README.
TEST(RealPackages, HaveTheirStatedTimelines) {
  NEED_CORPUS("packages");
  const auto only = [](const char* name) {
    return Package(corpus_path("packages") / name, "").choose("");
  };
  using enum Composition::Standard;
  EXPECT_EQ(only("dcp-interop").standard, interop);
  EXPECT_EQ(only("dcp-smpte").tracks.size(), 2U);
  EXPECT_EQ(only("dcp-3d").picture().name, "MainStereoscopicPicture");
  EXPECT_TRUE(only("dcp-encrypted").picture().resources.at(0).key_id);
  EXPECT_THAT(only("dcp-version-file").reels, ElementsAre(24, 24, 24));
  const Composition master = only("imf-htj2k");
  EXPECT_EQ(master.standard, imf);
  EXPECT_EQ(master.frames(), 80U);
  EXPECT_EQ(master.edit_rate, (Ratio{60000, 1001}));
  EXPECT_EQ(master.tracks.at(1).resources.at(0).duration, 64064U);
  EXPECT_EQ(master.tracks.at(1).language, "en");
}

}  // namespace
}  // namespace cudaintra::test
