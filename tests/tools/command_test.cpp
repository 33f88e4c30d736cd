#include "tests/tools/command.hpp"

#include <sys/resource.h>

#include <pty.h>
#include <unistd.h>

#include <filesystem>
#include <iomanip>
#include <nlohmann/json.hpp>

#include "codec/base/error.hpp"
#include "tests/archive/package_writer.hpp"
#include "tests/archive/test_key.hpp"
#include "tests/support/jxrlib.hpp"
#include "tests/support/needs.hpp"
#include "tests/support/openjpeg.hpp"
#include "tests/support/samples.hpp"

namespace cudaintra::test {
namespace {

/// As on a machine with no GPU, whatever this one has.
ProgramResult cudaintra_without_gpu(Words words) {
  words.insert(words.begin(), {"env", "CUDA_VISIBLE_DEVICES=", CUDAINTRA_COMMAND});
  return run_program(words);
}

class Command : public testing::Test {
 protected:
  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }
  [[nodiscard]] std::string input() const { return path("in %s.j2k"); }
  [[nodiscard]] std::string output() const { return path("out %d.pgx"); }
  [[nodiscard]] std::string component(size_t index) const {
    return path("out %d_" + std::to_string(index) + ".pgx");
  }

  void expect_output(const Picture& expected) const {
    for (size_t c = 0; c < expected.size(); ++c) {
      const Samples actual = parse_pgx(read_file(component(c)));
      EXPECT_EQ(actual.type, expected[c].type);
      EXPECT_TRUE(samples_match(actual, expected[c])) << "component " << c;
    }
    EXPECT_FALSE(std::filesystem::exists(component(expected.size())));
  }

 private:
  TempFolder folder_;
};

TEST_F(Command, PrintsHelpAndVersion) {
  for (const Words& words : {Words{"--help"}, Words{"decode", "-h"}}) {
    const ProgramResult result = cudaintra(words);
    EXPECT_EQ(result.exit_code, 0);
    EXPECT_TRUE(has(result.out, "cudaintra decode [--backend"));
  }
  const ProgramResult version = cudaintra({"--version"});
  EXPECT_EQ(version.exit_code, 0);
  EXPECT_TRUE(version.out.starts_with("cudaintra ") && std::isdigit(version.out[10]));
}

TEST_F(Command, RefusesBadArguments) {
  const std::pair<Words, std::string> cases[] = {
      {{}, "no command"},
      {{"encode"}, "unknown command encode"},
      {{"info"}, "PATH is missing"},
      {{"info", "a", "b"}, "unexpected argument b"},
      {{"info", "--reduce=1", "a"}, "unknown option --reduce"},
      {{"decode", "a"}, "OUT is missing"},
      {{"decode", "a", "b.bmp"}, "must end in .png, .tif, .pgx or .raw"},
      {{"decode", "a", "b.png", "--color-conversion=x"}, "auto or none"},
      {{"verify", "--profile=x", "a"}, "dci or imf"},
      {{"decode", "a", "b.pgx", "--reduce"}, "--reduce needs a value"},
      {{"decode", "--reduce", "-1", "a", "b.pgx"}, "not '-1'"},
      {{"decode", "--reduce=1x", "a", "b.pgx"}, "not '1x'"},
      {{"decode", "--reduce=33", "a", "b.pgx"}, "from 0 to 32"},
      {{"decode", "--backend=opencl", "a", "b.pgx"}, "not 'opencl'"},
      {{"decode", "--region=1,2,3", "a", "b.pgx"}, "not '1,2,3'"},
      {{"info", "-x", "a"}, "unknown option -x"},
      {{"info", "-5"}, "unknown option -5"},
      {{"info", "--verbose=true", "a"}, "--verbose takes no value"},
      {{"verify", "--frames=", "0", "a"}, "not ''"},
      {{"verify"}, "PATH is missing"},
      {{"verify", "--json=1", "a"}, "--json takes no value"},
      {{"verify", "--framemd5=-", "a"}, "--framemd5 takes a file's name"},
      {{"verify", "--frames=5-2", "a"}, "not '5-2'"},
      {{"verify", "--frames=-2", "a"}, "not '-2'"},
      {{"verify", "--device=0", "--backend=cpu", "a"}, "--device names a GPU"},
  };
  for (const auto& [words, cause] : cases) expect_failure(cudaintra(words), 2, cause);
}

TEST_F(Command, TakesNamesAndValuesAsTheyAre) {
  for (const std::string name : {"[a,b]", "++", "verify", "a=", "'a b'", "--"}) {
    EXPECT_TRUE(has(cudaintra({"verify", "--backend=cpu", "--", name}).out, name + ": unreadable"));
  }
  const Picture source = make_picture({}, 1);
  write_file(input(), opj_encode(source));
  const Words words{"decode", "--reduce=2", "--region=", input(), "--reduce", "0", output()};
  EXPECT_EQ(cudaintra(words).exit_code, 0);
  expect_output(source);
}

TEST_F(Command, SaysWhatItDecidesAndWhyIfVerbose) {
  write_file(input(), opj_encode(make_picture({.chroma_dx = 2}, 1)));
  for (Words words : {Words{"info", input()}, Words{"decode", input(), output()},
                      Words{"verify", "--json", input()}}) {
    const ProgramResult quiet = cudaintra_without_gpu(words);
    words.emplace_back("--verbose");
    const ProgramResult verbose = cudaintra_without_gpu(words);
    EXPECT_EQ(verbose.exit_code, 0);
    EXPECT_EQ(verbose.out, quiet.out);
    EXPECT_EQ(quiet.err, "");
    EXPECT_TRUE(has(verbose.err, words[0] == "info"
                                     ? "cudaintra: info: colour: YUV, by the subsampling"
                                     : "warning: device: the CPU, since the GPU cannot be used: "));
  }
}

TEST_F(Command, NamesAnInputItCannotUse) {
  expect_failure(cudaintra({"info", input()}), 1, input() + ": No such file");
  expect_failure(cudaintra({"info", "--", "--help"}), 1, "--help: No such file");
  expect_failure(cudaintra({"decode", path("."), output()}), 1, "Is a directory");
  for (const Data& contents : {Data{}, Data(100, 'x')}) {
    write_file(input(), contents);
    expect_failure(cudaintra({"info", input()}), 1, input() + ": ");
    expect_failure(cudaintra({"decode", input(), output()}), 1, input() + ": ");
  }
  EXPECT_FALSE(std::filesystem::exists(component(0)));
}

TEST_F(Command, NamesAnOutputItCannotWrite) {
  write_file(input(), opj_encode(make_picture({}, 1)));
  expect_failure(cudaintra({"decode", input(), path("absent/out.pgx")}), 1,
                 "cannot write " + path("absent/out_0.pgx"));
  std::filesystem::create_symlink("/dev/full", component(1));
  expect_failure(cudaintra({"decode", input(), output()}), 1, "No space left");
}

TEST_F(Command, InfoDescribesTheFrame) {
  const Shape shape{.width = 72, .height = 48, .type = {10, false}, .chroma_dx = 2};
  write_file(input(), opj_encode(make_picture(shape, 1), "-p RPCL", "jp2"));
  const ProgramResult result = cudaintra({"info", input()});
  EXPECT_EQ(result.exit_code, 0);
  for (const char* fact : {"JP2 file", "72x48, 10-bit unsigned\n", "components 1-2:",
                           "36x48, 10-bit unsigned, subsampled 2x1", "I422_10LE", "RPCL"}) {
    EXPECT_TRUE(has(result.out, fact));
  }
}

TEST_F(Command, DecodesEachComponentAtItsOwnSize) {
  const Picture picture = make_picture({.chroma_dx = 2, .chroma_dy = 2}, 2);
  write_file(input(), opj_encode(picture));
  const ProgramResult result = cudaintra({"decode", input(), output()});
  ASSERT_EQ(result.exit_code, 0) << result.err;
  EXPECT_EQ(result.out + result.err, "");
  expect_output(picture);
}

TEST_F(Command, WritesOneTwoOrFourBytesASample) {
  const std::tuple<SampleType, std::string, size_t> cases[] = {
      {{8, false}, "PG ML + 8 64 48\n", 1},  {{8, true}, "PG ML - 8 64 48\n", 1},
      {{9, false}, "PG ML + 9 64 48\n", 2},  {{16, true}, "PG ML - 16 64 48\n", 2},
      {{17, true}, "PG ML - 17 64 48\n", 4}, {{20, false}, "PG ML + 20 64 48\n", 4},
  };
  for (const auto& [type, header, bytes] : cases) {
    SCOPED_TRACE(header);
    const Picture picture = make_picture({.components = 1, .type = type}, 3);
    write_file(input(), opj_encode(picture));
    ASSERT_EQ(cudaintra({"decode", "--backend", "cpu", input(), output()}).exit_code, 0);
    const Data file = read_file(component(0));
    EXPECT_TRUE(std::string(file.begin(), file.end()).starts_with(header));
    EXPECT_EQ(file.size(), header.size() + bytes * 64 * 48);
    expect_output(picture);
  }
}

TEST_F(Command, ReducesLikeOpenJpeg) {
  const Data stream = opj_encode(make_picture({.width = 67, .height = 45}, 4));
  write_file(input(), stream);
  ASSERT_EQ(cudaintra({"decode", input(), output(), "--reduce", "2"}).exit_code, 0);
  expect_output(opj_decode(stream, "-r 2"));
}

TEST_F(Command, WritesADamagedPictureWithAWarning) {
  Data stream = opj_encode(make_picture({}, 5));
  stream.resize(stream.size() / 2);
  write_file(input(), stream);
  const ProgramResult result = cudaintra({"decode", input(), output()});
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_TRUE(has(result.err, "warning: " + input()));
  EXPECT_EQ(parse_pgx(read_file(component(2))).values.size(), 64U * 48);
}

TEST_F(Command, ReadsJpegXrAndWritesItsOwnPixels) {
  const std::string header = "P6\n40 24\n255\n";
  Data pixels;
  for (const int32_t value : make_samples(3 * 40, 24, {8}, 7).values) pixels.push_back(value);
  Data source(header.begin(), header.end());
  source.insert(source.end(), pixels.begin(), pixels.end());
  write_file(path("in.pnm"), source);
  const std::string file = path("in.jxr");
  ASSERT_EQ(run_program({"JxrEncApp", "-i", path("in.pnm"), "-o", file, "-c", "9"}).exit_code, 0);

  const ProgramResult info = cudaintra({"info", file});
  for (const char* fact :
       {"JPEG XR file", "24bppRGB", "40x24, 8-bit unsigned", "rotate-0", "frequency"}) {
    EXPECT_TRUE(has(info.out, fact));
  }
  const ProgramResult result = cudaintra({"decode", file, path("out %d.raw")});
  ASSERT_EQ(result.exit_code, 0) << result.err;
  EXPECT_EQ(read_file(path("out %d.raw")), pixels);
}

TEST_F(Command, Jpeg2000HasNoRawPixels) {
  write_file(input(), opj_encode(make_picture({}, 8)));
  expect_failure(cudaintra({"decode", input(), path("out.raw")}), 1, "only JPEG XR");
}

TEST_F(Command, OnlyAutoFallsBackToTheCpu) {
  const Picture picture = make_picture({}, 6);
  write_file(input(), opj_encode(picture));
  expect_failure(cudaintra_without_gpu({"decode", "--backend=cuda", input(), output()}), 1,
                 "cannot use the GPU: ");
  EXPECT_FALSE(std::filesystem::exists(component(0)));
  ASSERT_EQ(cudaintra_without_gpu({"decode", "--backend=auto", input(), output()}).exit_code, 0);
  expect_output(picture);
}

TEST_F(Command, ARegionIsTheCrop) {
  const Picture picture = make_picture({.components = 1}, 9);
  write_file(input(), opj_encode(picture));
  ASSERT_EQ(cudaintra({"decode", "--region", "5,7,20,11", input(), output()}).exit_code, 0);
  Samples crop{20, 11, picture[0].type, {}};
  for (size_t i = 0; i < 20 * 11; ++i) crop.values.push_back(picture[0].at(5 + i % 20, 7 + i / 20));
  expect_output({crop});
  expect_failure(cudaintra({"decode", "--region=64,0,1,1", input(), output()}), 1, "region");
}

class Archive : public Command {
 protected:
  void write(const std::string& name, const Data& bytes) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    write_file(path(name), bytes);
  }

  /// Files 10 to 29, but for 13 to 15; 17 is cut, 18 empty and 19 no picture.
  void write_damaged_reel() const {
    std::vector<Data> frames = numbered_codestreams(20);
    frames[7].resize(frames[7].size() - 20);
    frames[8].clear();
    frames[9].assign(100, 'x');
    for (size_t i = 0; i < frames.size(); ++i) {
      if (i < 3 || i > 5) write(concat("reel/f", 10 + i, ".j2c"), frames[i]);
    }
  }

  /// The lines of a checksum file that are no comments.
  Words checksums_of(Words words) const {
    words.insert(words.begin(), {"verify", "--framemd5", path("sums")});
    const ProgramResult result = cudaintra(words);
    EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
    const Data file = read_file(path("sums"));
    std::istringstream text(std::string(file.begin(), file.end()));
    Words lines;
    for (std::string line; std::getline(text, line);) {
      if (!line.starts_with('#')) lines.push_back(line);
    }
    return lines;
  }

  std::string md5sum(const Data& bytes) const {
    write("raw", bytes);
    return run_program({"md5sum", path("raw")}).out.substr(0, 32);
  }
};

TEST_F(Archive, InfoDescribesAnMxfFileAndAFolder) {
  MxfFile file =
      write_mxf(in_pairs(numbered_codestreams(12)), {.wrapping = 4, .stored_height = 68});
  file.bytes.resize(file.pictures[3].end());
  write("reel/a.MXF", file.bytes);
  write_damaged_reel();
  const ProgramResult result = cudaintra({"info", path("reel")});
  EXPECT_EQ(result.exit_code, 0);
  for (const char* fact : {"f%02d.j2c", " 10-29\n", " 13-15\n", " 25/1\n", " 52x68\n", " 52x34\n",
                           "top field first", "holds 4 of its 6 frames"}) {
    EXPECT_TRUE(has(result.out, fact));
  }
  EXPECT_TRUE(has(cudaintra({"info", path("reel/a.MXF")}).out, "frames:                 4\n"));
}

TEST_F(Archive, DecodeTakesTheFirstFrameOfALongFile) {
  constexpr int64_t kFileKiB = 4 << 20;
  const Picture picture = make_picture({}, 1);
  const std::vector<Data> frames{opj_encode(picture), opj_encode(make_picture({}, 2)),
                                 opj_encode(make_picture({}, 3))};
  Data concatenated;
  for (const Data& frame : frames) append(concatenated, frame);
  for (const Data& contents : {concatenated, write_mxf(frames, {}).bytes}) {
    write_file(input(), contents);
    std::filesystem::resize_file(input(), kFileKiB << 10);  // The rest is a hole.
    const ProgramResult result = cudaintra({"decode", input(), output()});
    ASSERT_EQ(result.exit_code, 0) << result.err;
    expect_output(picture);
    std::filesystem::remove(component(0));
  }
  rusage usage{};
  ASSERT_EQ(getrusage(RUSAGE_CHILDREN, &usage), 0);
  EXPECT_LT(usage.ru_maxrss, kFileKiB / 2);
}

TEST_F(Archive, InfoAndDecodeNameAContainerThatTheyCannotRead) {
  write_file(input(), Data{0, 0, 0, 12, 'f', 't', 'y', 'p', 'q', 't', ' ', ' '});
  expect_failure(cudaintra({"info", input()}), 1, "only MXF can be read");
  expect_failure(cudaintra({"decode", input(), output()}), 1, "only MXF can be read");
}

TEST_F(Archive, VerifyPassesEveryKindOfSoundInput) {
  Data joined;
  for (const Data& frame : numbered_codestreams(4000)) append(joined, frame);
  write("joined.bin", joined);
  const Data still = jxrlib_encode(make_picture({}, 1), 9);
  for (const char* name : {"all/1.jxr", "all/2.JXR", "all/deep/er/still.wdp"}) write(name, still);
  write("all/._1.jxr", {1});
  for (const NamedLayout& named : mxf_layouts()) {
    write("all/" + named.name + ".mxf", write_mxf(named.elements(5), named.layout).bytes);
  }
  const ProgramResult result = cudaintra({"verify", path("all"), path("joined.bin")});
  EXPECT_EQ(result.exit_code, 0);
  const size_t files = mxf_layouts().size();
  EXPECT_TRUE(has(result.out, concat("\nOK: ", 4003 + 5 * files, " frames in ", 3 + files)));
  EXPECT_EQ(result.err, "");
}

TEST_F(Archive, VerifyNamesEachBadFrameOfAFolder) {
  write_damaged_reel();
  const ProgramResult result = cudaintra({"verify", path("reel")});
  EXPECT_EQ(result.exit_code, 1);
  for (const char* line :
       {"f%02d.j2c: frames 3-5: missing: there is no file numbered 13-15\n",
        "frame 7 (f17.j2c): damaged: ", "frame 8 (f18.j2c): unreadable: the file is empty\n",
        "frame 9 (f19.j2c): ", "FAILED: 20 frames in 1 track, 6 bad frames, 4 problems"}) {
    EXPECT_TRUE(has(result.out, line));
  }
  EXPECT_TRUE(has(cudaintra({"verify", "--frames=4-4", path("reel")}).out, "frame 4: missing"));
  for (const char* range : {"0-2", "6", "10-"}) {
    EXPECT_EQ(cudaintra({"verify", "--frames", range, path("reel/f%d.j2c")}).exit_code, 0) << range;
  }
}

TEST_F(Archive, VerifyNamesEachBadFrameOfAnMxfFile) {
  MxfFile file = write_mxf(numbered_codestreams(20), {.elements_per_unit = 2, .sample_rate = 50});
  std::fill_n(&file.bytes[file.pictures[5].offset - 20], 60, 0);
  file.bytes.resize(file.pictures[13].end() - 20);
  write("a.mxf", file.bytes);
  const ProgramResult result = cudaintra({"verify", path("a.mxf")});
  EXPECT_EQ(result.exit_code, 1);
  for (const char* line :
       {"frame 2 (right eye): missing", "frame 6 (right eye): damaged",
        "frames 7-9: missing: the file is cut short", "10 frames in 1 track, 5 bad"}) {
    EXPECT_TRUE(has(result.out, line));
  }
}

TEST_F(Archive, EveryCommandTakesAnEncryptedPackage) {
  MxfFile track = write_mxf(numbered_codestreams(6), {.is_encrypted = true});
  track.bytes[track.pictures[4].end() - 1] ^= 1;
  write("dcp/a.mxf", track.bytes);
  write_text(path("dcp/ASSETMAP"), asset_map({{1, "a.mxf"}, {9, "cpl.xml"}}));
  const std::string reel = dcp_asset("MainPicture", 1, 6, tag("KeyId", kKeyId));
  write_text(path("dcp/cpl.xml"), dcp_playlist(9, "100%s&#27;", {reel, reel}));
  write_text(path("keys"), concat(kKeyId, ' ', kKeyDigits));

  const ProgramResult info = cudaintra({"info", path("dcp"), "--keys", path("keys")});
  EXPECT_EQ(info.exit_code, 0);
  for (const std::string& line : Words{" 100%s?\n", "12 frames, 0.480 s", kKeyId, ", key given"})
    EXPECT_TRUE(has(info.out, line));
  const ProgramResult checked =
      cudaintra({"verify", path("dcp/cpl.xml"), "--keys", path("keys"), "--verbose"});
  EXPECT_EQ(checked.exit_code, 1);
  EXPECT_TRUE(has(checked.out, "frame 10 (reel 2): damaged: its integrity code is wrong"));
  EXPECT_TRUE(has(checked.out, "12 frames in 1 track, 2 bad frames"));
  EXPECT_FALSE(has(info.out + checked.out + checked.err, kKeyDigits));
  EXPECT_EQ(cudaintra({"decode", path("dcp"), output(), "--keys", path("keys")}).exit_code, 0);
  EXPECT_EQ(parse_pgx(read_file(component(0))).width, 52U);
  expect_failure(cudaintra({"decode", path("dcp"), output()}), 1, kKeyId);
  expect_failure(cudaintra({"info", path("dcp"), "--kdm", path("keys")}), 2, "needed together");
}

TEST_F(Archive, InfoGivesJsonForAnyInput) {
  write("dcp/a.mxf", write_mxf(numbered_codestreams(6), {.sound = {{.channels = 8}}}).bytes);
  write("still/a.j2c", numbered_codestreams(1)[0]);
  write_text(path("dcp/ASSETMAP"), asset_map({{1, "a.mxf"}, {9, "cpl.xml"}}));
  write_text(path("dcp/cpl.xml"), dcp_playlist(9, "1917",
                                               {dcp_asset("MainPicture", 1, 6, trim(1, 4)) +
                                                dcp_asset("MainSound", 2, 4)}));
  const auto item = [&](const char* name) {
    return nlohmann::json::parse(cudaintra({"info", "--json", path(name)}).out).at("items").at(0);
  };
  const nlohmann::json film = item("dcp");
  EXPECT_EQ(film.at("title"), "1917");
  EXPECT_EQ(film.at("frames"), 4);
  EXPECT_EQ(film.at("tracks").at(0).at("resources").at(0).at("entry_point"), 1);
  EXPECT_EQ(film.at("missing").at(0).at("asset"), urn(2).substr(9));
  EXPECT_EQ(item("dcp/a.mxf").at("sound").at(0).at("order"), "L R C LFE Ls Rs HI VIN");
  EXPECT_EQ(item("dcp/a.mxf").at("frame_rate").at(0), 25);
  EXPECT_EQ(item("still").at("frames"), 1);
  EXPECT_EQ(item("still/a.j2c").at("components").at(2).at("width"), 52);
  const ProgramResult failed = cudaintra({"info", "--json", path("absent")});
  EXPECT_EQ(failed.exit_code, 1);
  EXPECT_EQ(nlohmann::json::parse(failed.out).at("ok"), false);
}

TEST_F(Archive, VerifyGoesOnPastWhatItCannotOpen) {
  write("locked.mxf", write_mxf(numbered_codestreams(2), {.is_encrypted = true}).bytes);
  write("empty/readme.txt", {1});
  write("good.j2c", numbered_codestreams(1)[0]);
  const ProgramResult result =
      cudaintra({"verify", path("locked.mxf"), path("empty"), path("absent"),
                 path("empty/readme.txt"), path("good.j2c")});
  EXPECT_EQ(result.exit_code, 1);
  for (const char* line : {"is encrypted", "holds no JPEG 2000, JPEG XR or MXF", "No such file",
                           "holds no JPEG 2000 or JPEG XR frame", "1 frame in 5 tracks"}) {
    EXPECT_TRUE(has(result.out, line));
  }
  expect_failure(cudaintra_without_gpu({"verify", "--device=0", path("good.j2c")}), 1,
                 "cannot use the GPU: ");
}

TEST_F(Archive, VerifyReportsAsJson) {
  write_damaged_reel();
  write("reel/é\"\\\n\xFF.jp2", {});
  const ProgramResult result = cudaintra({"verify", "--json", path("reel")});
  EXPECT_EQ(result.exit_code, 1);
  write("report", {result.out.begin(), result.out.end()});
  const char* reader =
      "import json, sys; r = json.load(open(sys.argv[1], encoding='utf-8')); a, b = r['tracks'];"
      "print(r['ok'], r['frames'], r['bad_frames'], ascii(b['path'][-9:]),"
      "[(p['kind'], p['first_frame'], p['last_frame']) for p in a['problems'][:2]])";
  EXPECT_EQ(run_program({"python3", "-c", reader, path("report")}).out,
            R"(False 21 7 '\xe9"\\\n\ufffd.jp2' [('missing', 3, 5), ('damaged', 7, 7)])"
            "\n");
}

// Up to the end of the tracks, this is version 1 of the report, as the first release printed it.
TEST_F(Archive, TheJsonReportKeepsItsLayout) {
  const Data frame = opj_encode(make_picture({}, 1));
  for (const char* name : {"r/f1.j2c", "r/f4.j2c", "r/lone.j2k"}) write(name, frame);
  write("r/f3.j2c", {});
  EXPECT_EQ(
      cudaintra({"verify", "--json", "--backend=cpu", path("r")}).out,
      concat(R"({
  "ok": false,
  "frames": 5,
  "bad_frames": 2,
  "processor": "CPU",
  "tracks": [
    {"path": ")",
             path("r"),
             R"(/f%d.j2c", "kind": "sequence", "frames": 4, "bad_frames": 2, "problems": [
      {"kind": "missing", "first_frame": 1, "last_frame": 1, "cause": "there is no file numbered 2"},
      {"kind": "unreadable", "first_frame": 2, "last_frame": 2, "picture": "f3.j2c", "cause": "the file is empty"}
    ]},
    {"path": ")",
             path("r"), R"(/lone.j2k", "kind": "file", "frames": 1, "bad_frames": 0, "problems": []}
  ],
  "checksums": 0,
  "undecoded_frames": 0,
  "notes": [
    "nothing holds a checksum for these frames, so a change that still decodes would not show"
  ],
  "complete": true
}
)"));
}

TEST_F(Archive, ChecksumsAreThoseOfFfmpeg) {
  NEED_PROGRAM("ffmpeg");
  struct Case {
    Shape shape;
    bool is_planar;
    unsigned shift;
  };
  for (const auto& [shape, is_planar, shift] :
       {Case{{.type = {10}, .chroma_dx = 2}, true, 0},
        Case{{.chroma_dx = 2, .chroma_dy = 2}, true, 0}, Case{{.type = {12}}, false, 4},
        Case{{.width = 33, .height = 35, .components = 4}, false, 0},
        Case{{.width = 41, .height = 39, .components = 1, .type = {4}}, false, 4},
        Case{{.components = 2, .type = {12}}, false, 0},
        Case{{.components = 1, .type = {12, true}}, false, 4}}) {
    Picture picture = make_picture(shape, 3);
    write_file(input(), opj_encode(picture));
    Data raw;
    for (Samples& component : picture) {
      if (shape.type.is_signed) component = as_unsigned(component);
      for (int32_t& value : component.values) value <<= shift;
      component.type.depth = shape.type.depth > 8 ? 16 : 8;
      append(raw, interleave({component}));
    }
    if (!is_planar) raw = interleave(picture);
    const Words lines = checksums_of({input()});
    EXPECT_EQ(lines, Words{concat("0,          0,          0,        1, ", std::setw(8), raw.size(),
                                  ", ", md5sum(raw))});
    std::filesystem::rename(input(), path("plain.j2k"));
    EXPECT_TRUE(has(run_program({"ffmpeg", "-i", path("plain.j2k"), "-f", "framemd5", "-"}).out,
                    lines.at(0)));
  }
}

TEST_F(Archive, RangesSplitTheChecksums) {
  std::vector<Data> frames(50);
  for (unsigned i = 0; i < frames.size(); ++i) {
    frames[i] = i < 3 ? opj_encode(make_picture({}, i)) : frames[i % 3];
  }
  write("a.mxf", write_mxf(frames).bytes);
  const Words whole = checksums_of({path("a.mxf")});
  ASSERT_EQ(whole.size(), 50U);
  for (unsigned i = 0; i < 3; ++i) {
    EXPECT_TRUE(whole[45 + i].ends_with(md5sum(interleave(make_picture({}, i)))));
  }
  Words joined = checksums_of({"--frames=0-16", path("a.mxf")});
  for (const auto& line : checksums_of({"--frames=17-99", path("a.mxf")})) joined.push_back(line);
  EXPECT_EQ(joined, whole);
}

TEST_F(Archive, JpegXrChecksumsAreOfItsOwnPixels) {
  const Picture picture = make_picture({}, 1);
  write("a.jxr", jxrlib_encode(picture, 9));
  EXPECT_TRUE(checksums_of({path("a.jxr")}).at(0).ends_with(md5sum(interleave(picture))));
}

TEST_F(Archive, ChecksumsOverwriteNoFrameAndFailOnAFullDisk) {
  const Data file = write_mxf(numbered_codestreams(500)).bytes;
  write("a.mxf", file);
  expect_failure(cudaintra({"verify", "--framemd5", path("a.mxf"), path("b.mxf")}), 1,
                 "will not overwrite");
  EXPECT_TRUE(read_file(path("a.mxf")) == file);
  expect_failure(cudaintra({"verify", "--framemd5=/dev/full", path("a.mxf")}), 1, "No space left");
}

TEST_F(Archive, VerifyDrawsABarOnATerminal) {
  write("a.mxf", write_mxf(numbered_codestreams(4)).bytes);
  int terminal = -1, device = -1;
  ASSERT_EQ(openpty(&terminal, &device, nullptr, nullptr, nullptr), 0);
  run_program({"sh", "-c", R"(exec "$0" verify "$1" 2>"$2")", CUDAINTRA_COMMAND, path("a.mxf"),
               ttyname(device)});
  close(device);
  std::string shown(4096, ' ');
  shown.resize(std::max<ssize_t>(0, ::read(terminal, shown.data(), shown.size())));
  close(terminal);
  EXPECT_TRUE(has(shown, "[######..................] 25%  1/4"));
}

}  // namespace
}  // namespace cudaintra::test
