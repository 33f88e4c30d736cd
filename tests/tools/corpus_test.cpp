// The command on real films, with what happens to archives done to copies of them.
#include "tests/support/corpus.hpp"

#include <cstring>
#include <nlohmann/json.hpp>
#include <regex>

#include "codec/base/error.hpp"
#include "tests/archive/mxf_writer.hpp"
#include "tests/support/jxrlib.hpp"
#include "tests/support/openjpeg.hpp"
#include "tests/tools/command.hpp"

namespace cudaintra::test {
namespace {

namespace fs = std::filesystem;

class Film : public testing::Test {
 protected:
  void SetUp() override { NEED_CORPUS("packages/dcp-smpte"); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }

  /// Returns the path of a copy that may be written.
  std::string copy(const std::string& from, const std::string& name) {
    fs::remove_all(path(name));
    if (!fs::is_directory(corpus_path(from))) {
      write_file(path(name), read_file(corpus_path(from)));
      return path(name);
    }
    fs::create_directories(path(name));
    for (const auto& file : fs::directory_iterator(corpus_path(from)))
      write_file(path(name) / file.path().filename(), read_file(file));
    return path(name);
  }

  [[nodiscard]] std::string text_of(const std::string& name) const {
    const Data bytes = read_file(path(name));
    return {bytes.begin(), bytes.end()};
  }

  void save(const std::string& name, const std::string& text) const {
    write_file(path(name), Data(text.begin(), text.end()));
  }

  /// The codestreams of a frame-wrapped MXF file.
  static std::vector<Data> frames_of(const std::string& name) {
    const Data file = read_file(corpus_path(name)), start = from_hex("ff4fff51"),
               end = from_hex("ffd9");
    std::vector<Data> frames;
    for (auto at = file.begin();
         (at = std::search(at, file.end(), start.begin(), start.end())) != file.end();) {
      const auto last = std::search(at, file.end(), end.begin(), end.end()) + 2;
      frames.emplace_back(at, last);
      at = last;
    }
    return frames;
  }

  void write_reel(const std::string& name, size_t count) const {
    const std::vector<Data> frames = frames_of("packages/dcp-interop/" + kInteropPicture);
    fs::create_directories(path(name));
    for (size_t i = 0; i < count; ++i)
      write_file(path(concat(name, "/f", i, ".j2c")), frames.at(i));
  }

  /// Runs it in the test's folder. `$0` is the command.
  [[nodiscard]] ProgramResult shell(const std::string& script) const {
    return run_program({"bash", "-c", "cd \"$1\" && " + script, CUDAINTRA_COMMAND, path("")});
  }

  static void expect_verdict(Words words, int status, const Words& parts) {
    words.insert(words.begin(), "verify");
    const ProgramResult result = cudaintra(words);
    EXPECT_EQ(result.exit_code, status) << result.out << result.err;
    for (const std::string& part : parts) EXPECT_TRUE(has(result.out, part));
  }

  /// Decodes the first frame, which is enough where the packages' own hashes are not at stake.
  static void expect_first(Words words, int status, const Words& parts) {
    words.emplace_back("--frames=0");
    expect_verdict(words, status, parts);
  }

  /// As FFmpeg reads the file.
  [[nodiscard]] Data pixels_of(const std::string& file, const std::string& format,
                               const std::string& filter = "null") const {
    run_tool({"ffmpeg", "-y", "-i", file, "-vf", filter, "-frames:v", "1", "-pix_fmt", format, "-f",
              "rawvideo", path("pixels")},
             "");
    return read_file(path("pixels"));
  }

  static inline const std::string kInteropPicture = "j2c_c6035f97-b07d-4e1c-944d-603fc2ddc242.mxf";

 private:
  TempFolder folder_;
};

TEST_F(Film, IntactPackagesPassAndSayWhatWasNotChecked) {
  const auto package = [](const char* name) { return (corpus_path("packages") / name).string(); };
  expect_verdict({package("dcp-smpte"), "--strict"}, 0,
                 {"OK: 24 frames in 1 track, 1 sound file, 3 checksums compared"});
  expect_verdict({package("dcp-3d")}, 0, {"OK: 24 frames"});
  expect_verdict({package("dcp-encrypted")}, 0,
                 {"OK: no frame was decoded, 24 encrypted frames not decoded", "signatures"});
  expect_verdict({package("dcp-encrypted"), "--strict"}, 1, {"FAILED"});
  expect_verdict({package("dcp-encrypted/video.mxf")}, 1, {"no key was given"});
  expect_verdict({package("dcp-version-file")}, 0, {"needs assets of another package"});
  expect_first({package("imf-htj2k")}, 0, {"no file's hash is checked"});
}

TEST_F(Film, AnyHarmToAPackageFailsIt) {
  const std::pair<const char*, const char*> harms[] = {
      {"rm audio.mxf", "missing: its asset map lists the asset"},
      {"truncate -s -9 audio.mxf", "audio.mxf: mismatched: its size is"},
      {"printf x | dd of=audio.mxf bs=1 seek=99999 conv=notrunc",
       "audio.mxf: mismatched: its sha1 hash"},
      {"printf x | dd of=video.mxf bs=1 seek=9999 conv=notrunc",
       "video.mxf: mismatched: its sha1 hash"},
      {"cp video.mxf audio.mxf", "audio.mxf: mismatched: it should be the asset"},
      {"sed -i s/Duration.24/Duration\\>25/ cpl*", "it has 24 edit units"},
      {"rm ASSETMAP.xml", "but no asset map"},
      {"rm pkl*", "no packing list"}};
  for (const auto& [harm, cause] : harms) {
    SCOPED_TRACE(harm);
    const std::string dcp = copy("packages/dcp-smpte", "dcp");
    ASSERT_EQ(shell(concat("cd dcp && ", harm)).exit_code, 0);
    expect_verdict({dcp}, 1, {cause});
  }
  save(copy("packages/dcp-smpte", "dcp") + "/stray.txt", "x");
  expect_verdict({path("dcp")}, 0, {"note: no packing list names stray.txt"});
  copy("packages/dcp-encrypted", "dcp");
  ASSERT_EQ(shell("printf xx | dd of=dcp/video.mxf bs=1 seek=30000 conv=notrunc").exit_code, 0);
  expect_verdict({path("dcp")}, 1, {"video.mxf: mismatched: its sha1 hash"});
}

TEST_F(Film, AnMxfFileMustEndWell) {
  const Data footer = from_hex("060e2b34020501010d0102010104");
  for (const char* name : {"video.mxf", "audio.mxf"}) {
    const Data file = read_file(corpus_path("packages/dcp-smpte") / name);
    const auto start = std::ranges::search(file, footer).begin();
    write_file(path(name), Data(file.begin(), start));
    expect_verdict({path(name)}, 1, {"cut short"});
    write_file(path(name), Data(file.begin(), start + 200));
    expect_verdict({path(name)}, 1, {"inside its footer"});
  }
}

TEST_F(Film, AnIndexMustAgreeWithTheEssence) {
  const std::string name = copy("packages/dcp-smpte/video.mxf", "a.mxf");
  Data file = read_file(name);
  constexpr size_t kEntryBytes = 11;
  const auto entries = std::ranges::search(file, from_hex("000000180000000b")).end();
  entries[6 * kEntryBytes - 1] ^= 0x40;
  entries[6 * kEntryBytes - 2] ^= 0x10;
  write_file(name, file);
  expect_verdict({name}, 1, {"frame 5: damaged: the index has it at byte"});
}

// Its index has several segments, and each says that it starts at the first frame.
TEST_F(Film, ALongFilmOfMxfmuxsIsIntact) {
  ASSERT_EQ(shell("gst-launch-1.0 videotestsrc num-buffers=6000 ! video/x-raw,format=RGB,width=8,"
                  "height=8 ! htj2kenc ! mxfmux ! filesink location=a.mxf")
                .exit_code,
            0);
  expect_verdict({path("a.mxf"), "--backend=cpu"}, 0, {"OK: 6000 frames"});
}

TEST_F(Film, AFrameThatFindsNoMemoryCostsNoOther) {
  write_reel("reel", 3);
  const ProgramResult result = shell(
      "gst-launch-1.0 videotestsrc num-buffers=1 pattern=black ! video/x-raw,format=GRAY8,"
      R"(width=16000,height=16000 ! htj2kenc ! filesink location=reel/f1.j2c && )"
      R"(ulimit -v 1000000 && MALLOC_ARENA_MAX=1 "$0" verify --backend=cpu reel)");
  EXPECT_TRUE(has(result.out, "frame 1 (f1.j2c): over a limit: out of host memory"));
  EXPECT_TRUE(has(result.out, "FAILED: 3 frames in 1 track, 1 bad frame"));
}

TEST_F(Film, ZerosInAFrameAreFound) {
  const Data whole = frames_of("containers/dcp_2k_xyz.mxf").at(0);
  const std::pair<size_t, size_t> runs[] = {
      {whole.size() / 10, whole.size()}, {whole.size() - 40, whole.size() - 2}, {8192, 12288}};
  for (const auto& [begin, end] : runs) {
    Data frame = whole;
    std::fill(frame.begin() + begin, frame.begin() + end, 0);
    write_file(path("a.j2c"), frame);
    expect_verdict({path("a.j2c")}, 1, {"frame 0: damaged"});
  }
  fs::create_directory(path("xr"));
  write_file(path("xr/a.jxr"), Data(5000));
  expect_verdict({path("xr")}, 1, {"it holds only zeros"});
}

TEST_F(Film, LinksAreFollowedOnceAndARangeMustHoldAFrame) {
  write_reel("elsewhere", 2);
  fs::create_directory(path("top"));
  fs::create_directory_symlink("../elsewhere", path("top/reel"));
  fs::create_directory_symlink("../top", path("elsewhere/back"));
  expect_verdict({path("top")}, 0, {"OK: 2 frames in 1 track", "nothing holds a checksum"});
  expect_verdict({path("top"), "--frames=2-"}, 1, {"past the end"});
  fs::resize_file(path("elsewhere/f1.j2c"), 500);
  fs::create_directory_symlink("../gone", path("top/lost"));
  expect_verdict({path("top")}, 1, {"frame 1 (f1.j2c): damaged", "leads nowhere"});
}

TEST_F(Film, OdditiesAreNotes) {
  write_reel("reel", 3);
  for (const char* name : {"reel/f0.j2c", "reel/f1.j2c"})
    fs::resize_file(path(name), fs::file_size(path(name)) - 2);
  write_file(path("reel/f3.j2c"), opj_encode(make_picture({}, 1)));
  expect_verdict({path("reel")}, 0,
                 {"frames 0-1: note: it does not end with EOC", "note: the format changes from"});
  expect_verdict({path("reel"), "--strict"}, 1, {"3 notes"});
}

TEST_F(Film, ZerosFromTheFirstPacketOnAreNotPassedInSilence) {
  Data frame = read_file(corpus_path("j2k/conformance/p0_01.j2k"));
  const Data sod = from_hex("ff93");
  std::fill(std::ranges::search(frame, sod).end(), frame.end() - 2, 0);
  write_file(path("padded.j2k"), frame);
  expect_verdict({path("padded.j2k"), "--strict"}, 1, {"note: its data ends in 4 KiB of zeros"});
  std::fill(frame.end() - 2, frame.end(), 0);
  write_file(path("unfinished.j2k"), frame);
  expect_verdict({path("unfinished.j2k")}, 1, {"damaged", "of its coded data are zeros"});
}

TEST_F(Film, AListOfFramesNamesEachDifference) {
  write_reel("reel", 3);
  expect_verdict({path("reel"), "--framemd5", path("list")}, 0, {});
  save("list", "\xEF\xBB\xBF" + std::regex_replace(text_of("list"), std::regex("\n"), "\r\n"));
  const Words words{path("reel"), "--against", path("list")};
  expect_verdict(words, 0, {"3 checksums compared"});
  write_file(path("reel/f1.j2c"), frames_of("packages/dcp-smpte/video.mxf").at(0));
  fs::copy(path("reel/f0.j2c"), path("reel/f3.j2c"));
  expect_verdict(words, 1,
                 {"frame 1 (f1.j2c): mismatched: its pixels differ",
                  "frame 3 (f3.j2c): mismatched: it is extra"});
  for (const char* name : {"reel/f2.j2c", "reel/f3.j2c"}) fs::remove(path(name));
  expect_verdict(words, 1, {"frame 2: missing"});
}

TEST_F(Film, FfmpegsListHoldsOnlyForLosslessFrames) {
  NEED_PROGRAM("ffmpeg");
  write_file(path("lossless.j2k"), opj_encode(make_picture({}, 1)));
  write_file(path("lossy.j2k"), frames_of("containers/dcp_2k_xyz.mxf").at(0));
  ASSERT_EQ(shell("for f in *.j2k; do ffmpeg -i $f -f framemd5 $f.md5; done").exit_code, 0);
  expect_verdict({path("lossless.j2k"), "--against", path("lossless.j2k.md5")}, 0, {"1 checksum"});
  expect_verdict({path("lossy.j2k"), "--against", path("lossy.j2k.md5")}, 1,
                 {"cannot be compared"});
}

TEST_F(Film, AManifestNamesEachDifference) {
  for (const char* program : {"md5sum", "sha256sum"}) {
    fs::remove_all(path("data"));
    write_reel("data", 2);
    save("data/notes.txt", "a");
    ASSERT_EQ(shell(concat(program, R"( data/* | tr / '\\' | sed 's/$/\r/' > list)")).exit_code, 0);
    const Words words{path("data"), "--against", path("list")};
    expect_verdict(words, 0, {"3 checksums compared"});
    ASSERT_EQ(shell("cd data && printf x >> f0.j2c && cp f1.j2c f2.j2c && rm notes.txt").exit_code,
              0);
    expect_verdict(
        words, 1,
        {"(f0.j2c): mismatched: its ", "(f2.j2c): mismatched: it is extra", "notes.txt: missing"});
  }
}

TEST_F(Film, RealDeliveriesKeepTheirProfiles) {
  const std::string cinema = corpus_path("packages/dcp-interop") / kInteropPicture,
                    master = corpus_path("containers/imf_rgb_10bit_1frame.mxf");
  expect_first({cinema, "--profile=dci"}, 0, {});
  expect_first({master, "--profile=IMF"}, 0, {"note: its profile is broadcast"});
  expect_first({cinema, "--profile=imf"}, 1,
               {"nonconforming: its profile is cinema 2K, but ISO/IEC"});
  expect_first({corpus_path("packages/imf-htj2k"), "--profile=imf"}, 0,
               {"note: its profile is HTJ2K"});
  expect_verdict({corpus_path("packages/dcp-3d"), "--profile=dci"}, 1,
                 {"frames 0-23: nonconforming", "24 bad frames, 1 problem"});
}

TEST_F(Film, EachDeliveryRuleIsCited) {
  const Picture picture = make_picture({.type = {12}}, 1);
  const auto expect_breaches = [&](const char* options, const char* rsiz, const char* profile,
                                   const Words& causes) {
    Data frame = opj_encode(picture, options);
    std::ranges::copy(from_hex(rsiz), frame.begin() + 6);
    write_file(path("a.j2c"), frame);
    expect_verdict({path("a.j2c"), "--profile", profile}, causes.empty() ? 0 : 1, causes);
  };
  expect_breaches("-cinema2K 24", "0003", "dci", {});
  expect_breaches("-cinema2K 24", "0401", "imf", {});
  expect_breaches("-cinema2K 24", "0701", "imf", {"the 5/3 wavelet"});
  expect_breaches("-cinema2K 24", "0004", "dci", {"6 tile-parts", "one POC"});
  expect_breaches("-t 32,32 -r 20,10 -M 1 -ROI c=0,U=1 -n 3", "0003", "dci",
                  {"the 9/7 wavelet", "it has 4 tiles", "it has 2 layers", "CPRL", "are 64x64",
                   "block style is 1", "precincts of 256x256", "no TLM", "no RGN", "3 tile-parts"});
}

TEST_F(Film, TheCinemaLimitFollowsTheFrameRate) {
  Data frame = frames_of("packages/dcp-interop/" + kInteropPicture).at(0);
  const auto expect_at = [&](size_t bytes, unsigned rate, const Words& causes) {
    frame.resize(bytes);
    write_file(path("a.mxf"), write_mxf({frame}, {.edit_rate = rate, .sample_rate = rate}).bytes);
    expect_verdict({path("a.mxf"), "--profile=dci"}, causes.empty() ? 0 : 1, causes);
  };
  expect_at(1302083, 24, {});
  expect_at(1302084, 24, {"it has 1302084 bytes, but", "at most 1302083 bytes"});
  expect_at(651042, 48, {"at most 651041 bytes"});
  expect_at(1041666, 60, {});
}

TEST_F(Film, InfoGivesTheProfileAndTheBitRate) {
  const std::string name = "packages/imf-htj2k/VIDEO_6ed567b7-c030-46d6-9c1c-0f09bab4b962.mxf";
  const auto item =
      nlohmann::json::parse(cudaintra({"info", "--json", corpus_path(name)}).out).at("items").at(0);
  double total = 0, most = 0;
  const std::vector<Data> frames = frames_of(name);
  for (const Data& frame : frames) {
    total += frame.size();
    most = std::max<double>(most, frame.size());
  }
  const double scale =
      8 * item.at("frame_rate")[0].get<double>() / item.at("frame_rate")[1].get<double>();
  EXPECT_NEAR(item.at("bit_rate").at("mean"), scale * total / frames.size(), scale * 32);
  EXPECT_NEAR(item.at("bit_rate").at("peak"), scale * most, scale * 512);
  EXPECT_EQ(item.at("details").at("profile"), "HTJ2K");
}

TEST_F(Film, ThePageKeepsNamesAsTextAndReplacesOnlyAPage) {
  const std::string reel = "<img src=x onerror='a()'>&";
  write_reel(reel, 3);
  fs::resize_file(path(reel + "/f1.j2c"), 20000);
  for (int run = 0; run < 2; ++run) expect_verdict({path(reel), "--report", path("a.html")}, 1, {});
  const std::string page = text_of("a.html");
  for (const char* part : {"<h1>FAILED: 3 frames", "&#60;img src=x onerror=&#39;a()&#39;&#62;&#38;",
                           "<td>00:00:00:01<td>frame 1 (f1.j2c)", "<td><img alt='Frame 1'",
                           "class='limit'", "<path class='problem'"})
    EXPECT_TRUE(has(page, part));
  EXPECT_EQ(page.find("<img src=x"), std::string::npos);
  save("mine.html", "<!doctype html>\nmine");
  expect_failure(cudaintra({"verify", path(reel), "--report", path("mine.html")}), 1,
                 "will not overwrite");
}

TEST_F(Film, AnEarlierListOutlastsAMistake) {
  write_reel("reel", 1);
  expect_verdict({path("reel"), "--framemd5", path("list")}, 0, {});
  const std::string list = text_of("list");
  expect_verdict({path("rele"), "--framemd5", path("list")}, 1, {});
  EXPECT_EQ(text_of("list"), list);
  save("notes", "# Mine\n");
  expect_failure(cudaintra({"verify", path("reel"), "--framemd5", path("notes")}), 1,
                 "will not overwrite");
  fs::rename(path("reel/f0.j2c"), path("a_0.pgx"));
  expect_failure(cudaintra({"decode", path("a_0.pgx"), path("a.pgx")}), 1, "which is an input");
}

TEST_F(Film, AnInterruptedRunSaysWhereToResume) {
  std::vector<Data> frames(2000, frames_of("packages/dcp-interop/" + kInteropPicture).at(0));
  frames[0].resize(20000);
  write_file(path("a.mxf"), write_mxf(frames).bytes);
  const ProgramResult result =
      shell(R"(mkfifo out; "$0" verify --backend=cpu a.mxf --framemd5 list > out & )"
            R"({ read -r first; kill -TERM $!; cat; } < out; wait $!)");
  EXPECT_EQ(result.exit_code, 143);
  std::smatch next;
  ASSERT_TRUE(std::regex_search(result.out, next, std::regex("--frames ([0-9]+)- would resume")));
  EXPECT_TRUE(has(result.out, "INCOMPLETE: " + next.str(1) + " frames"));
  EXPECT_EQ(shell("grep -c '^0,.*[0-9a-f]\\{32\\}$' list").out, next.str(1) + '\n');
}

TEST_F(Film, PipesAndMoviesAreVerified) {
  copy("packages/dcp-smpte/video.mxf", "a.mxf");
  EXPECT_TRUE(has(shell("cat a.mxf | \"$0\" verify /dev/stdin").out, "OK: 24 frames"));
  NEED_PROGRAM("ffmpeg");
  ASSERT_EQ(shell("mkdir m && ffmpeg -i a.mxf -c copy -movflags faststart 'm/a ! b.mov' && "
                  "ffmpeg -i a.mxf -frames:v 1 -c:v png m/preview.mov")
                .exit_code,
            0);
  expect_verdict({path("m")}, 0, {"OK: 24 frames in 1 track", "preview.mov was not decoded"});
  expect_verdict({path("m/preview.mov")}, 1, {"no JPEG 2000 picture"});
  fs::resize_file(path("m/a ! b.mov"), fs::file_size(path("m/a ! b.mov")) - 2000);
  expect_verdict({path("m")}, 1, {"cut short"});
  expect_first({corpus_path("containers/quicktime_rgba.mov")}, 0, {"OK: 1 frame"});
}

TEST_F(Film, LosslessStillsHoldTheSource) {
  NEED_PROGRAM("ffmpeg");
  const std::tuple<unsigned, uint8_t, const char*> cases[] = {
      {1, 8, "gray"}, {1, 16, "gray16le"}, {3, 8, "rgb24"}, {3, 16, "rgb48le"}, {4, 8, "rgba"}};
  for (const auto& [components, depth, format] : cases) {
    const Picture source =
        make_picture({.width = 33, .components = components, .type = {depth}}, 1);
    write_file(path("a.j2k"), opj_encode(source));
    for (const char* name : {"a.png", "a.TIF"}) {
      ASSERT_EQ(cudaintra({"decode", path("a.j2k"), path(name)}).exit_code, 0);
      EXPECT_TRUE(pixels_of(path(name), format) == interleave(source)) << format << ' ' << name;
    }
  }
  const Picture source = make_picture({}, 2);
  write_file(path("a.jxr"), jxrlib_encode(source, 9));
  ASSERT_EQ(cudaintra({"decode", path("a.jxr"), path("a.png")}).exit_code, 0);
  EXPECT_TRUE(pixels_of(path("a.png"), "rgb24") == interleave(source));
}

TEST_F(Film, AStillHasTheElementsColoursOrTheCodeValues) {
  NEED_PROGRAM("ffmpeg");
  copy("containers/dcp_2k_xyz.mxf", "a.mxf");
  ASSERT_EQ(shell("\"$0\" decode a.mxf a.tif && \"$0\" decode a.mxf a.pgx && "
                  "\"$0\" decode a.mxf --color-conversion none none.tif && "
                  "gst-launch-1.0 filesrc location=a.mxf ! j2kmxfdemux ! j2kdec ! "
                  "video/x-raw,format=RGBA64_LE ! identity eos-after=2 ! filesink location=shown")
                .exit_code,
            0);
  const Data still = pixels_of(path("a.tif"), "rgb48le"), shown = read_file(path("shown"));
  ASSERT_EQ(still.size(), size_t{6} * 1998 * 1080);
  ASSERT_LE(still.size() / 6, shown.size() / 8);
  for (size_t i = 0; i < still.size(); i += 6)
    ASSERT_EQ(std::memcmp(&still[i], &shown[i / 6 * 8], 6), 0) << i / 6;
  const Data codes = pixels_of(path("none.tif"), "rgb48le");
  const Samples y = parse_pgx(read_file(path("a_1.pgx")));
  ASSERT_EQ(codes.size(), 6 * y.values.size());
  for (size_t i = 0; i < y.values.size(); ++i)
    ASSERT_EQ(codes[6 * i + 3] << 4 | codes[6 * i + 2] >> 4, y.values[i]) << i;
}

TEST_F(Film, FieldsAreWoven) {
  NEED_PROGRAM("ffmpeg");
  const Picture top = make_picture({}, 1), bottom = make_picture({}, 2);
  const std::vector<Data> fields{opj_encode(top), opj_encode(bottom)};
  write_file(
      path("a.mxf"),
      write_mxf(in_pairs(fields), {.wrapping = 4, .stored_width = 64, .stored_height = 96}).bytes);
  ASSERT_EQ(cudaintra({"decode", path("a.mxf"), path("a.png")}).exit_code, 0);
  EXPECT_TRUE(pixels_of(path("a.png"), "rgb24", "field=top") == interleave(top));
  EXPECT_TRUE(pixels_of(path("a.png"), "rgb24", "field=bottom") == interleave(bottom));
}

TEST_F(Film, FramesArePickedByNumberOrTimecode) {
  std::vector<Data> frames(30);
  for (unsigned i = 0; i < frames.size(); ++i)
    frames[i] = i < 3 ? opj_encode(make_picture({.components = 1}, i)) : frames[i % 3];
  frames[27].assign(50, 0);
  write_file(path("a.mxf"), write_mxf(frames).bytes);
  const ProgramResult result =
      cudaintra({"decode", path("a.mxf"), path("f_%03d.tif"), "--frames=00:00:01:01-28"});
  expect_failure(result, 1, "frame 27: ");
  EXPECT_EQ(shell("echo f_*").out, "f_026.tif f_028.tif\n");
  ASSERT_EQ(cudaintra({"decode", path("a.mxf"), path("b.tif"), "--frames=2"}).exit_code, 0);
  EXPECT_EQ(text_of("b.tif"), text_of("f_026.tif"));
  EXPECT_NE(text_of("b.tif"), text_of("f_028.tif"));
  ASSERT_EQ(cudaintra({"decode", path("a.mxf"), path("c.pgx"), "--frames=4"}).exit_code, 0);
  EXPECT_TRUE(
      samples_match(parse_pgx(read_file(path("c_0.pgx"))), make_picture({.components = 1}, 1)[0]));
  expect_failure(cudaintra({"decode", path("a.mxf"), path("b.tif"), "--frames=1-2"}), 2,
                 "a name with a number");
  expect_failure(cudaintra({"decode", path("a.mxf"), path("b.tif"), "--frames=30"}), 1,
                 "no frame 30");
  EXPECT_EQ(
      cudaintra({"decode", corpus_path("packages/dcp-3d"), path("d.png"), "--frames=23"}).exit_code,
      0);
}

}  // namespace
}  // namespace cudaintra::test
