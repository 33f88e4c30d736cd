// `cudaintra info`: prints what a frame's headers say.
#include <iomanip>
#include <iostream>
#include <limits>

#include "codec/presentation.hpp"
#include "tools/codecs.hpp"
#include "tools/command.hpp"
#include "tools/files.hpp"

namespace cudaintra::tool {
namespace {

template <typename... Parts>
void print(std::string_view name, const Parts&... value) {
  std::cout << std::left << std::setw(23) << concat(name, ':') << ' ' << concat(value...) << '\n';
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

const char* name_of(SampleType type) {
  switch (type.encoding) {
    case Encoding::fixed_point:
      return "fixed point";
    case Encoding::half:
    case Encoding::single:
      return "floating point";
    case Encoding::rgbe:
      return "RGBE";
    default:
      return type.is_signed ? "signed" : "unsigned";
  }
}

/// A run of like components shares a line.
void print_components(const std::vector<Component>& components) {
  print("components", components.size());
  for (size_t first = 0, last = 0; first < components.size(); first = ++last) {
    const Component& c = components[first];
    while (last + 1 < components.size() && components[last + 1] == c) ++last;
    print(first == last ? concat("component ", first) : concat("components ", first, '-', last),
          c.width, 'x', c.height, ", ", c.type.depth, "-bit ", name_of(c.type),
          c.dx * c.dy > 1 ? concat(", subsampled ", c.dx, 'x', c.dy) : "");
  }
}

void print_presentation(const Header& header) {
  const ImageInfo& image = header.image;
  const Presentation presentation = present(image, {.from_pq = header.is_pq});
  print("colour", name_of(presentation.color_space), presentation.has_alpha() ? " with alpha" : "",
        image.icc_profile.empty() ? "" : ", ICC profile", header.is_pq ? " (BT.2100 PQ)" : "");
  print("video format", presentation.formats.front()->name);
  for (const std::string& warning : presentation.warnings) print("note", warning);
}

void print_frame(Bytes frame) {
  const Codec& codec = codec_of(frame);
  // Nothing is decoded, so no frame is too large.
  const Header header = codec.inspect(frame, {.max_pixels = std::numeric_limits<uint64_t>::max()});
  const ImageInfo& image = header.image;
  print("format", header.format);
  print("size", image.width, 'x', image.height);
  if (image.x0 != 0 || image.y0 != 0) print("origin", image.x0, ',', image.y0);
  for (const auto& [name, value] : header.facts) print(name, value);
  print_components(image.components);
  print_presentation(header);
  for (const auto& [name, value] : codec.describe(frame)) print(name, value);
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
