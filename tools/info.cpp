// `cudaintra info`: prints what a frame's headers say.
#include <iomanip>
#include <iostream>
#include <limits>

#include "codec/j2k/j2k.hpp"
#include "codec/presentation.hpp"
#include "tools/command.hpp"
#include "tools/files.hpp"

namespace cudaintra::tool {
namespace {

template <typename... Parts>
void print(std::string_view name, const Parts&... value) {
  std::cout << std::left << std::setw(23) << concat(name, ':') << ' ' << concat(value...) << '\n';
}

const char* name_of(j2k::Wrapping wrapping) {
  switch (wrapping) {
    case j2k::Wrapping::jp2_file:
      return "JP2 file";
    case j2k::Wrapping::jp2c_box:
      return "JPEG 2000 codestream in a jp2c box";
    default:
      return "JPEG 2000 codestream";
  }
}

const char* name_of(ColorSpace space) {
  switch (space) {
    case ColorSpace::grey:
      return "grey";
    case ColorSpace::rgb:
      return "RGB";
    case ColorSpace::yuv:
      return "YUV";
    case ColorSpace::xyz:
      return "XYZ";
    case ColorSpace::cmyk:
      return "CMYK";
    default:
      return "unknown";
  }
}

/// A run of like components shares a line.
void print_components(const std::vector<Component>& components) {
  print("components", components.size());
  for (size_t first = 0, last = 0; first < components.size(); first = ++last) {
    const Component& c = components[first];
    while (last + 1 < components.size() && components[last + 1] == c) ++last;
    print(first == last ? concat("component ", first) : concat("components ", first, '-', last),
          c.width, 'x', c.height, ", ", c.type.depth, "-bit ",
          c.type.is_signed ? "signed" : "unsigned",
          c.dx * c.dy > 1 ? concat(", subsampled ", c.dx, 'x', c.dy) : "");
  }
}

void print_presentation(const ImageInfo& image) {
  const Presentation presentation = present(image, {});
  print("colour", name_of(presentation.color_space), presentation.has_alpha() ? " with alpha" : "",
        image.has_icc_profile ? ", ICC profile" : "");
  print("video format", presentation.formats.front()->name);
  for (const std::string& warning : presentation.warnings) print("note", warning);
}

void print_frame(Bytes frame) {
  // Nothing is decoded, so no frame is too large.
  const j2k::Summary summary =
      j2k::inspect(frame, {.max_pixels = std::numeric_limits<uint64_t>::max()});
  const ImageInfo& image = summary.image;
  print("format", name_of(summary.wrapping));
  print("size", image.width, 'x', image.height);
  if (image.x0 != 0 || image.y0 != 0) print("origin", image.x0, ',', image.y0);
  print_components(image.components);
  print_presentation(image);
  for (const auto& [name, value] : j2k::describe(frame)) print(name, value);
}

}  // namespace

void run_info(Words words) {
  const std::string path = Arguments(words, {}, {"FILE"}).operand(0);
  try {
    print_frame(read_file(path));
  } catch (const Error& error) {
    fail(error.fault(), path, ": ", error.what());
  }
}

}  // namespace cudaintra::tool
