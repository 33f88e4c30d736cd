#include "tests/gst/jxr_clips.hpp"

#include <cmath>

#include "codec/error.hpp"
#include "tests/support/openjpeg.hpp"

namespace cudaintra::test {
namespace {

/// `format` is JxrEncApp's number for it.
Data encode(const Data& source, const std::string& suffix, int format) {
  const TempFolder folder;
  write_file(folder / ("in" + suffix), source);
  const ProgramResult result = run_program({"JxrEncApp", "-i", folder / ("in" + suffix), "-o",
                                            folder / "out.jxr", "-c", std::to_string(format)});
  if (result.exit_code != 0) throw std::runtime_error(concat("JxrEncApp failed: ", result.out));
  return read_file(folder / "out.jxr");
}

Data bytes_of(const std::string& text) {
  return {text.begin(), text.end()};
}

void put(Data& file, size_t value, int bytes) {
  for (int i = 0; i < bytes; ++i) file.push_back(static_cast<uint8_t>(value >> 8 * i));
}

}  // namespace

Clip make_jxr_clip(size_t frames, unsigned width, unsigned height) {
  Clip clip(frames);
  for (size_t index = 0; index < frames; ++index) {
    Raster& picture = clip[index].picture = {width, height, {}};
    for (const Samples& samples : make_picture({width, height}, index)) {
      picture.components.push_back(samples.values);
    }
    Data file = bytes_of(concat("P6\n", width, ' ', height, "\n255\n"));
    for (size_t i = 0; i < size_t{width} * height; ++i) {
      for (const auto& component : picture.components) put(file, component[i], 1);
    }
    clip[index].bytes = encode(file, ".pnm", 9);
  }
  return clip;
}

Data encode_half(unsigned width, const std::vector<uint16_t>& samples) {
  constexpr size_t kHeaderBytes = 8, kShort = 3, kLong = 4;
  const size_t bytes = 2 * samples.size(), height = samples.size() / 4 / width;
  const std::vector<std::array<size_t, 3>> tags{
      {256, kLong, width}, {257, kLong, height},       {258, kShort, 16}, {259, kShort, 1},
      {262, kShort, 2},    {273, kLong, kHeaderBytes}, {277, kShort, 4},  {278, kLong, height},
      {279, kLong, bytes}, {284, kShort, 1},           {338, kShort, 2},  {339, kShort, 3}};
  Data tiff{'I', 'I', 42, 0};
  put(tiff, kHeaderBytes + bytes, 4);
  for (const uint16_t sample : samples) put(tiff, sample, 2);
  put(tiff, tags.size(), 2);
  for (const auto& [tag, type, value] : tags) {
    put(tiff, tag, 2);
    put(tiff, type, 2);
    put(tiff, 1, 4);
    put(tiff, value, 4);
  }
  put(tiff, 0, 4);
  return encode(tiff, ".tif", 25);
}

Data encode_rgbe(unsigned width, const std::vector<uint8_t>& samples) {
  Data file = bytes_of(concat("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y ",
                              samples.size() / 4 / width, " +X ", width, "\n"));
  for (const uint8_t sample : samples) put(file, sample, 1);
  return encode(file, ".hdr", 16);
}

double half_value(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const double fraction = (bits & 1023) / 1024.0;
  const double size =
      exponent == 0 ? std::ldexp(fraction, -14) : std::ldexp(1 + fraction, exponent - 15);
  return bits >= 0x8000 ? -size : size;
}

Output JxrTest::decode(const Data& file, const std::string& after) {
  Pipeline pipeline(between_app_elements(decoder() + " " + after));
  pipeline.set("in", "caps", kJxrCaps);
  std::vector<Output> outputs = pipeline.run({{file, {}}});
  if (outputs.size() != 1) throw std::runtime_error(testing::PrintToString(pipeline.errors()));
  EXPECT_FALSE(GST_BUFFER_FLAG_IS_SET(outputs[0].buffer.get(), GST_BUFFER_FLAG_CORRUPTED));
  return std::move(outputs[0]);
}

}  // namespace cudaintra::test
