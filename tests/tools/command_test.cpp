// Runs the real `cudaintra` program.
#include <gtest/gtest.h>

#include <filesystem>

#include "tests/support/openjpeg.hpp"
#include "tests/support/process.hpp"
#include "tests/support/samples.hpp"

namespace cudaintra::test {
namespace {

using Words = std::vector<std::string>;

ProgramResult cudaintra(Words words) {
  words.insert(words.begin(), CUDAINTRA_COMMAND);
  return run_program(words);
}

/// As on a machine with no GPU, whatever this one has.
ProgramResult cudaintra_without_gpu(Words words) {
  words.insert(words.begin(), {"env", "CUDA_VISIBLE_DEVICES=", CUDAINTRA_COMMAND});
  return run_program(words);
}

testing::AssertionResult has(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no '" << part << "' in:\n" << text;
}

void expect_failure(const ProgramResult& result, int exit_code, const std::string& cause) {
  EXPECT_EQ(result.exit_code, exit_code) << cause;
  EXPECT_TRUE(has(result.err, cause));
  EXPECT_EQ(result.out, "");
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
      {{"decode", "a", "b.png"}, "must end in .pgx"},
      {{"decode", "a", "b.pgx", "--reduce"}, "--reduce needs a value"},
      {{"decode", "--reduce", "-1", "a", "b.pgx"}, "not '-1'"},
      {{"decode", "--reduce=1x", "a", "b.pgx"}, "not '1x'"},
      {{"decode", "--reduce=33", "a", "b.pgx"}, "from 0 to 32"},
      {{"decode", "--backend=opencl", "a", "b.pgx"}, "not 'opencl'"},
  };
  for (const auto& [words, cause] : cases) expect_failure(cudaintra(words), 2, cause);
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

}  // namespace
}  // namespace cudaintra::test
