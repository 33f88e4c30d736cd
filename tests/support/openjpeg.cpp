#include "tests/support/openjpeg.hpp"

#include <algorithm>

#include "codec/j2k/j2k.hpp"

namespace cudaintra::test {
namespace {

void append_big_endian(const Samples& samples, Data& file) {
  const int bytes = samples.type.depth <= 8 ? 1 : samples.type.depth <= 16 ? 2 : 4;
  for (const int32_t value : samples.values) {
    for (int byte = bytes - 1; byte >= 0; --byte) file.push_back(value >> 8 * byte & 0xFF);
  }
}

std::string raw_format(const Picture& picture) {
  const Samples& first = picture[0];
  std::string format = concat("-F ", first.width, ",", first.height, ",", picture.size(), ",",
                              first.type.depth, first.type.is_signed ? ",s" : ",u");
  for (const Samples& samples : picture) {
    format += concat(&samples == &first ? "@" : ":", first.width / samples.width, "x",
                     first.height / samples.height);
  }
  return format;
}

}  // namespace

Picture make_picture(const Shape& shape, unsigned seed) {
  Picture picture;
  for (unsigned i = 0; i < shape.components; ++i) {
    const bool is_chroma = i == 1 || i == 2;
    picture.push_back(make_samples(shape.width / (is_chroma ? shape.chroma_dx : 1),
                                   shape.height / (is_chroma ? shape.chroma_dy : 1), shape.type,
                                   seed * 31 + i));
  }
  return picture;
}

Data opj_encode(const Picture& picture, const std::string& options, const std::string& suffix) {
  const Samples& first = picture[0];
  const bool is_deep = first.type.depth > 16;
  if (is_deep && first.type.is_signed)
    return mark_signed(opj_encode({as_unsigned(first)}, options));
  const std::string header =
      is_deep ? concat("PG ML + ", first.type.depth, " ", first.width, " ", first.height, "\n")
              : "";
  Data file(header.begin(), header.end());
  for (const Samples& samples : picture) append_big_endian(samples, file);

  const TempFolder folder;
  const auto source = folder / (is_deep ? "in.pgx" : "in.raw");
  const auto target = folder / ("out." + suffix);
  write_file(source, file);
  const bool is_subsampled = picture.size() > 1 && picture[1].values.size() != first.values.size();
  run_tool({"opj_compress", "-i", source, "-o", target},
           concat(is_deep ? "" : raw_format(picture), is_subsampled ? " -mct 0 " : " ", options));
  return read_file(target);
}

Picture opj_decode(Bytes codestream, const std::string& options) {
  const auto components = j2k::inspect(codestream).image.components;
  // Given all of these at once, the program converts them to RGB.
  const bool looks_like_yuv = components.size() == 3 && components[1].dx != components[0].dx;
  const TempFolder folder;
  write_file(folder / "in.j2k", codestream);
  const std::vector<std::string> command{"opj_decompress", "-i", folder / "in.j2k", "-o",
                                         folder / "out.pgx"};
  if (!looks_like_yuv) run_tool(command, options);
  Picture picture;
  for (size_t i = 0; i < components.size(); ++i) {
    if (looks_like_yuv) run_tool(command, concat(options, " -c ", i));
    picture.push_back(
        parse_pgx(read_file(folder / concat("out_", looks_like_yuv ? 0 : i, ".pgx"))));
  }
  return picture;
}

}  // namespace cudaintra::test
