#include "codec/j2k/encode/jph.hpp"

#include <algorithm>

#include "codec/base/byte_reader.hpp"
#include "codec/j2k/syntax/boxes.hpp"
#include "codec/j2k/syntax/limits.hpp"

namespace cudaintra::j2k {
namespace {

using namespace std::string_view_literals;

constexpr size_t kBoxHeadBytes = 8, kSignatureBytes = 12;

template <typename Range>
void write_box(Data& out, std::string_view type, const Range& contents) {
  check_limit(kBoxHeadBytes + contents.size(), UINT32_MAX, "bytes in a box");
  append_number(out, kBoxHeadBytes + contents.size(), 4);
  append_bytes(out, type);
  append_bytes(out, contents);
}

Data header_of(const ImageInfo& image) {
  constexpr uint8_t kMixedDepths = 255, kJpeg2000 = 7, kUnknownColors = 1, kNoRights = 0;
  Data depths, ihdr, header;
  for (const Component& component : image.components)
    depths.push_back((component.type.depth - 1) | (component.type.is_signed ? 0x80 : 0));
  const bool is_uniform = std::ranges::count(depths, depths.front()) == std::ssize(depths);
  append_number(ihdr, image.height, 4);
  append_number(ihdr, image.width, 4);
  append_number(ihdr, depths.size(), 2);
  append_bytes(
      ihdr, Data{is_uniform ? depths.front() : kMixedDepths, kJpeg2000, kUnknownColors, kNoRights});
  write_box(header, "ihdr", ihdr);
  if (!is_uniform) write_box(header, "bpcc", depths);
  return header;
}

/// Of a JP2 file, after its signature and its brands.
Bytes own_boxes(Bytes outer) {
  ByteReader reader(outer, "the file type box");
  reader.take(kSignatureBytes);
  ByteReader first = reader;
  const uint32_t length = reader.size() >= kBoxHeadBytes ? first.u32() : 0;
  if (length > 0 && std::ranges::equal(first.take(4), "ftyp"sv)) reader.take(length);
  return reader.rest();
}

}  // namespace

Data make_jph(Bytes codestream, Bytes source) {
  const Boxes boxes = unwrap(source);
  const bool has_boxes = boxes.wrapping == Wrapping::jp2_file;
  Data file;
  write_box(file, "jP  ", "\r\n\x87\n"sv);
  write_box(file, "ftyp", "jph \0\0\0\0jph "sv);
  has_boxes ? append_bytes(file, own_boxes(boxes.outer))
            : write_box(file, "jp2h", header_of(inspect(codestream).image));
  write_box(file, "jp2c", codestream);
  if (has_boxes) append_bytes(file, boxes_after_codestream(source, boxes));
  return file;
}

}  // namespace cudaintra::j2k
