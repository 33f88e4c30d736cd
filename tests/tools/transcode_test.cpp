#include <algorithm>
#include <fstream>
#include <set>

#include "codec/base/error.hpp"
#include "tests/archive/mxf_writer.hpp"
#include "tests/support/corpus.hpp"
#include "tests/support/jxrlib.hpp"
#include "tests/support/openjpeg.hpp"
#include "tests/support/openjph.hpp"
#include "tests/tools/command.hpp"

namespace cudaintra::test {
namespace {

class Transcode : public testing::Test {
 protected:
  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }

  /// Without the command's own check, so that only another decoder judges it.
  Data recode(const Data& source, const std::string& name = "out.j2c") {
    write_file(path("in.j2k"), source);
    std::filesystem::remove(path(name));
    const ProgramResult result = cudaintra({"transcode", "--no-check", path("in.j2k"), path(name)});
    EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
    return read_file(path(name));
  }

  static void expect_run(Words words, int status, const Words& parts) {
    words.insert(words.begin(), "transcode");
    const ProgramResult result = cudaintra(words);
    EXPECT_EQ(result.exit_code, status) << result.out << result.err;
    for (const std::string& part : parts) EXPECT_TRUE(has(result.out + result.err, part));
  }

 private:
  TempFolder folder_;
};

TEST_F(Transcode, LosslessFramesAreAsSmallAsOpenJphsAndItReadsThem) {
  NEED_RECENT_OPENJPH();
  const Picture picture = make_picture({.width = 301, .height = 200, .components = 1}, 1);
  const Data result = recode(opj_encode(picture));
  EXPECT_LT(result.size(), 1.01 * ojph_encode(picture).size());
  run_tool({"ojph_expand", "-i", path("out.j2c"), "-o", path("out.pgm")}, "");
  const Data read = read_file(path("out.pgm")), expected = interleave(picture);
  EXPECT_TRUE(std::equal(expected.rbegin(), expected.rend(), read.rbegin()));
}

TEST_F(Transcode, BoxesCarryOverToJph) {
  Data source = opj_encode(make_picture({.chroma_dx = 2}, 1), "", "jp2");
  const Data xml = from_hex("0000000c786d6c203c612f3e");
  append(source, xml);
  const Data file = recode(source, "out.jph");
  EXPECT_EQ(std::string(&file[16], &file[24]), "ftypjph ");
  EXPECT_TRUE(std::equal(xml.rbegin(), xml.rend(), file.rbegin()));
  EXPECT_FALSE(std::ranges::search(file, from_hex("636f6c7201000000000012")).empty());
  EXPECT_EQ(run_program({"opj_decompress", "-i", path("out.jph"), "-o", path("a.pgx")}).exit_code,
            0);
  recode(opj_encode(make_picture({}, 1)), "bare.jph");
  EXPECT_EQ(run_program({"opj_decompress", "-i", path("bare.jph"), "-o", path("b.pgx")}).exit_code,
            0);
  EXPECT_TRUE(samples_match(parse_pgx(read_file(path("b_2.pgx"))), make_picture({}, 1)[2]));
}

TEST_F(Transcode, AFolderKeepsItsNamesSkipsDamageAndResumes) {
  std::filesystem::create_directories(path("in/reel"));
  const Data frame = opj_encode(make_picture({}, 1));
  for (const char* name : {"in/reel/f1.j2k", "in/reel/f3.j2k"}) write_file(path(name), frame);
  write_file(path("in/reel/f2.j2k"), Data(frame.begin(), frame.end() - 900));
  write_file(path("in/100%.jp2"), opj_encode(make_picture({}, 2), "", "jp2"));
  write_file(path("in/3d.mxf"),
             write_mxf(numbered_codestreams(4), {.elements_per_unit = 2, .sample_rate = 50}).bytes);
  const Words words{path("in"), path("out")};
  expect_run(words, 1, {"frame 1 (f2.j2k): damaged", "FAILED: 7 files written and checked"});
  for (const char* name : {"reel/f3.j2k", "100%.jph", "3d/000001_right.j2c"})
    EXPECT_TRUE(std::filesystem::exists(path("out/") + name)) << name;
  EXPECT_FALSE(std::filesystem::exists(path("out/reel/f2.j2k")));

  write_file(path("in/reel/f2.j2k"), frame);
  expect_run(words, 0, {"OK: 1 file written and checked, 7 done before"});
  write_file(path("in/reel/f1.j2k"), opj_encode(make_picture({}, 3)));
  std::filesystem::resize_file(path("out/reel/f3.j2k"), 900);
  expect_run(words, 1, {"will not overwrite " + path("out/reel/f1.j2k"), "2 problems"});
}

TEST_F(Transcode, NeverTouchesASourceAndSaysWhatItCannotDo) {
  const Data frame = opj_encode(make_picture({}, 1));
  recode(frame);
  expect_run({path("in.j2k"), path("in.j2k")}, 1, {"will not overwrite"});
  EXPECT_EQ(read_file(path("in.j2k")), frame);
  expect_run({path(""), path("new")}, 1, {"must lie outside"});
  expect_run({path("out.j2c"), path("again.j2c")}, 1, {"HTJ2K code-blocks already"});
  write_file(path("a.mxf"), write_mxf({frame, frame}).bytes);
  expect_run({path("a.mxf"), path("one.j2c")}, 1, {"must be a folder"});
  expect_run({path("a.mxf"), path("one.j2c"), "--frames=1"}, 0, {"1 file written"});
  expect_run({path("a.mxf"), path("none"), "--frames=2-"}, 1, {"FAILED: 0 files"});
}

using FilmTranscode = Transcode;

TEST_F(FilmTranscode, EveryClassicStreamOfTheCorpusKeepsItsSamples) {
  NEED_CORPUS("j2k/manifest.tsv");
  std::set<std::string> names;
  std::ifstream manifest(corpus_path("j2k/manifest.tsv"));
  std::string line;
  for (std::getline(manifest, line); std::getline(manifest, line);)
    names.insert(line.substr(0, line.find('\t')));
  unsigned recoded = 0;
  for (const std::string& name : names) {
    const ProgramResult result =
        cudaintra({"transcode", corpus_path("j2k") / name, path(concat(recoded, ".jph"))});
    recoded += result.exit_code == 0 ? 1 : 0;
    if (result.exit_code == 0) continue;
    EXPECT_TRUE(
        has(result.out, name.find("truncated") != std::string::npos ? ": damaged" : "already"))
        << name;
  }
  EXPECT_GE(recoded, 40U);
}

TEST_F(FilmTranscode, ACinemaFrameKeepsItsColours) {
  NEED_CORPUS("containers/dcp_2k_xyz.mxf");
  const std::string film = corpus_path("containers/dcp_2k_xyz.mxf");
  expect_run({film, path("a.j2c"), "--frames=0"}, 0, {});
  cudaintra({"decode", film, path("before.tif")});
  cudaintra({"decode", path("a.j2c"), path("after.tif")});
  EXPECT_TRUE(read_file(path("before.tif")) == read_file(path("after.tif")));
}

}  // namespace
}  // namespace cudaintra::test
