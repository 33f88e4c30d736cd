// Headers, and what they are taken to mean.
#include <gmock/gmock-matchers.h>

#include <algorithm>

#include "codec/j2k/j2k.hpp"
#include "codec/pixels/presentation.hpp"
#include "tests/support/corpus.hpp"
#include "tests/support/openjpeg.hpp"

namespace cudaintra::test {
namespace {

using testing::HasSubstr;

/// Offsets in a codestream of three components from OpenJPEG.
constexpr size_t kRsiz = 6, kXsiz = 8, kXtsiz = 24, kSsiz = 42, kCod = 51;

Data patched(Data stream, size_t offset, const Data& bytes) {
  std::ranges::copy(bytes, stream.begin() + static_cast<ptrdiff_t>(offset));
  return stream;
}

void expect_refusal(const Data& frame, Fault fault, const char* cause) {
  try {
    j2k::inspect(frame);
    ADD_FAILURE() << "accepted; expected: " << cause;
  } catch (const Error& error) {
    EXPECT_EQ(error.fault(), fault) << cause;
    EXPECT_THAT(error.what(), HasSubstr(cause));
  }
}

TEST(Inspect, RefusalsNameTheirCause) {
  const Data good = opj_encode(make_picture({}, 1));
  expect_refusal({}, Fault::damaged, "empty");
  expect_refusal(Data(100), Fault::damaged, "not JPEG 2000");
  expect_refusal({good.begin(), good.begin() + 60}, Fault::damaged, "cut short");
  const Data huge{0, 0, 0xEA, 0x60, 0, 0, 0xEA, 0x60};
  expect_refusal(patched(patched(good, kXsiz, huge), kXtsiz, huge), Fault::over_limit,
                 "3600000000 pixels");
  expect_refusal(patched(good, kXsiz, huge), Fault::damaged, "1172500 tiles");
  expect_refusal(patched(good, kXtsiz, {0, 0, 0, 0}), Fault::damaged, "first tile");
  expect_refusal(patched(good, kSsiz, {34}), Fault::unsupported, "35 bits");
  expect_refusal(patched(good, kSsiz + 1, {0}), Fault::damaged, "subsamples by zero");
  expect_refusal(patched(good, kCod + 5, {9}), Fault::damaged, "progression order 9");
  expect_refusal(patched(good, kCod + 10, {8, 8}), Fault::damaged, "too large");
  expect_refusal(patched(good, kCod + 13, {2}), Fault::unsupported, "wavelet 2");
}

TEST(Inspect, TellsTheWrappingFromTheBytes) {
  const Picture picture = make_picture({}, 1);
  const Data bare = opj_encode(picture);
  Data boxed{1, 2, 0, 0, 'c', '2', 'p', 'j'};
  boxed.insert(boxed.end(), bare.begin(), bare.end());
  Data file = opj_encode(picture, "", "jp2");
  file.insert(file.end(), {0, 0, 0, 8, 'f', 'r', 'e', 'e'});
  for (const auto& [frame, wrapping] : {std::pair{bare, j2k::Wrapping::codestream},
                                        {boxed, j2k::Wrapping::jp2c_box},
                                        {file, j2k::Wrapping::jp2_file}}) {
    const j2k::Summary summary = j2k::inspect(frame);
    EXPECT_EQ(summary.wrapping, wrapping);
    EXPECT_TRUE(std::ranges::equal(summary.codestream, bare));
  }
}

TEST(Inspect, ReadsTheMatrixOfAParameterizedColourBox) {
  Data file = opj_encode(make_picture({}, 1), "-mct 0", "jp2");
  // The box grows by three bytes, and so does the header box around it.
  const auto find = [&](std::string_view type) { return std::ranges::search(file, type).begin(); };
  find("jp2h")[-1] += 3;
  find("colr")[-1] += 3;
  file.insert(find("colr") + 4, 3, 0);
  const size_t contents = find("colr") + 4 - file.begin();
  for (const auto& [matrix, space] :
       {std::pair<uint8_t, ColorSpace>{0, ColorSpace::rgb}, {5, ColorSpace::yuv}}) {
    const Data frame = patched(file, contents, {5, 0, 0, 0, 1, 0, 13, 0, matrix, 0x80});
    EXPECT_EQ(present(j2k::inspect(frame).image, {}).color_space, space);
  }
}

TEST(Inspect, RefusesPartsThatItDoesNotKnow) {
  Data stream = opj_encode(make_picture({}, 1));
  stream.insert(stream.begin() + kCod, {0xFF, 0x50, 0, 8, 0, 0x40, 0, 0, 0, 0});
  expect_refusal(stream, Fault::unsupported, "needs Part 10");
}

TEST(Inspect, OnlyCinemaProfilesMeanXyz) {
  const Data stream = opj_encode(make_picture({}, 1));
  EXPECT_TRUE(j2k::inspect(patched(stream, kRsiz, {0, 3})).image.is_cinema);
  EXPECT_FALSE(j2k::inspect(patched(stream, kRsiz, {1, 3})).image.is_cinema);
}

TEST(Present, WeighsTheEvidenceForAColourSpaceInOrder) {
  ImageInfo image;
  image.components.assign(3, {.type = {8}});
  ColorOptions options;
  const auto space = [&] { return present(image, options).color_space; };
  EXPECT_EQ(space(), ColorSpace::rgb);
  options.hint = ColorSpace::yuv;
  EXPECT_EQ(present(image, options).signal.range, ColorSignal::Range::narrow);
  image.has_component_transform = true;
  EXPECT_EQ(space(), ColorSpace::rgb);
  image.labelled_color = ColorSpace::yuv;
  EXPECT_EQ(present(image, options).signal.range, ColorSignal::Range::full);
  image.labelled_color = ColorSpace::rgb;
  image.components[1].dx = image.components[2].dx = 2;
  EXPECT_EQ(space(), ColorSpace::yuv);
  image.is_cinema = true;
  EXPECT_EQ(space(), ColorSpace::xyz);
  options.forced = ColorSpace::rgb;
  EXPECT_EQ(space(), ColorSpace::rgb);
}

TEST(Present, WarnsOfDroppedComponents) {
  ImageInfo image;
  image.components.assign(7, {.type = {8}});
  EXPECT_THAT(present(image, {}).warnings, testing::ElementsAre(HasSubstr("4 of the image's 7")));
}

TEST(Present, RealFilesGetTheFormatOfTheirSamples) {
  for (const auto& [name, format] : {std::pair{"conformance/file2.jp2", "Y444"},
                                     {"conformance/file3.jp2", "I420"},
                                     {"conformance/file6.jp2", "GRAY16_LE"},
                                     {"field/rgba5551.jp2", "GBRA"},
                                     {"field/grey_alpha.jp2", "GBRA"},
                                     {"field/kakadu_dci_2k.j2c", "GBR_12LE"},
                                     {"field/yuv422_10bit.j2c", "I422_10LE"},
                                     {"field/dicom_mask_1bit.j2k", "GRAY8"}}) {
    NEED_CORPUS(concat("j2k/", name));
    const ImageInfo image = j2k::inspect(read_file(corpus_path("j2k") / name)).image;
    EXPECT_EQ(present(image, {}).formats.front()->name, format) << name;
  }
}

}  // namespace
}  // namespace cudaintra::test
