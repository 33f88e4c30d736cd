#include "codec/j2k/encode/jph.hpp"

#include <algorithm>

#include "codec/base/byte_reader.hpp"
#include "codec/j2k/encode/marker_writer.hpp"
#include "codec/j2k/syntax/boxes.hpp"

namespace cudaintra::j2k {
namespace {

using namespace std::string_view_literals;

constexpr size_t kBoxHeadBytes = 8, kSignatureBoxBytes = 12;

template <typename Range>
void write_box(Data& out, std::string_view type, const Range& contents) {
  write_box_head(out, type, contents.size());
  append_bytes(out, contents);
}

Wrapper start(Wrapping wrapping) {
  Wrapper wrapper{.has_box = wrapping != Wrapping::codestream};
  if (wrapping != Wrapping::jp2_file) return wrapper;
  write_box(wrapper.before, "jP  ", "\r\n\x87\n"sv);
  write_box(wrapper.before, "ftyp", "jph \0\0\0\0jph "sv);
  return wrapper;
}

/// `depths` are as in SIZ.
Data start_header(uint32_t width, uint32_t height, const Data& depths, bool has_color) {
  constexpr uint8_t kMixedDepths = 255, kJpeg2000 = 7, kNoRights = 0;
  const bool is_uniform = std::ranges::count(depths, depths.front()) == std::ssize(depths);
  Data ihdr, header;
  append_number(ihdr, height, 4);
  append_number(ihdr, width, 4);
  append_number(ihdr, depths.size(), 2);
  append_bytes(ihdr, Data{is_uniform ? depths.front() : kMixedDepths, kJpeg2000,
                          static_cast<uint8_t>(has_color ? 0 : 1), kNoRights});
  write_box(header, "ihdr", ihdr);
  if (!is_uniform) write_box(header, "bpcc", depths);
  return header;
}

/// Whether one of JP2's three colour spaces, which all readers know, says as much.
bool is_plain(const RawFormat& format) {
  const auto is = [](uint8_t code, uint8_t plain) {
    return code == plain || code == ColorSignal::kUnspecified;
  };
  const ColorSignal& signal = format.signal;
  return format.color != ColorSpace::xyz && signal.range != ColorSignal::Range::narrow &&
         is(signal.primaries, ColorSignal::kBt709Primaries) &&
         is(signal.transfer, ColorSignal::kSrgb) &&
         (format.color != ColorSpace::yuv || is(signal.matrix, ColorSignal::kBt601));
}

/// T.800 Table I.10, or else the code points of T.814 D.4.
Data color_box(const RawFormat& format) {
  constexpr uint8_t kEnumerated = 1, kCodePoints = 5, kSrgb = 16, kGrey = 17, kSycc = 18;
  const bool is_grey = format.color == ColorSpace::grey, is_yuv = format.color == ColorSpace::yuv;
  if (is_plain(format))
    return {kEnumerated, 0, 0, 0, 0, 0, is_grey ? kGrey : (is_yuv ? kSycc : kSrgb)};
  ColorSignal signal = format.signal;
  if (format.color == ColorSpace::xyz) signal.primaries = ColorSignal::kXyzPrimaries;
  if (!is_yuv) signal.matrix = is_grey ? ColorSignal::kUnspecified : ColorSignal::kIdentity;
  Data box{kCodePoints, 0, 0};
  for (const uint8_t code : {signal.primaries, signal.transfer, signal.matrix})
    append_number(box, code <= ColorSignal::kLastCodePoint ? code : ColorSignal::kUnspecified, 2);
  box.push_back(signal.range == ColorSignal::Range::narrow ? 0 : 0x80);
  return box;
}

/// I.5.3.6.
Data alpha_definition(size_t channels) {
  Data box;
  append_number(box, channels, 2);
  for (size_t i = 0; i < channels; ++i) {
    const bool is_alpha = i + 1 == channels;
    append_number(box, i, 2);
    append_number(box, is_alpha ? 1 : 0, 2);
    append_number(box, is_alpha ? 0 : i + 1, 2);
  }
  return box;
}

/// Of a JP2 file, after its signature and its brands.
Bytes own_boxes(Bytes outer) {
  ByteReader reader(outer, "the file type box");
  reader.take(kSignatureBoxBytes);
  ByteReader first = reader;
  const uint32_t length = reader.size() >= kBoxHeadBytes ? first.u32() : 0;
  if (length > 0 && std::ranges::equal(first.take(4), "ftyp"sv)) reader.take(length);
  return reader.rest();
}

}  // namespace

void write_box_head(Data& out, std::string_view type, size_t content_bytes) {
  append_number(out, kBoxHeadBytes + content_bytes, 4);
  append_bytes(out, type);
}

Wrapper Wrapper::of(Wrapping wrapping, const RawFormat& format) {
  Wrapper wrapper = start(wrapping);
  if (wrapping != Wrapping::jp2_file) return wrapper;
  const bool has_color = format.color != ColorSpace::unknown;
  Data header = start_header(format.width, format.height,
                             Data(format.channels.size(), depth_field(format.type)), has_color);
  if (has_color) write_box(header, "colr", color_box(format));
  if (format.has_alpha) write_box(header, "cdef", alpha_definition(format.channels.size()));
  write_box(wrapper.before, "jp2h", header);
  return wrapper;
}

Wrapper Wrapper::of(Wrapping wrapping, Bytes source) {
  Wrapper wrapper = start(wrapping);
  if (wrapping != Wrapping::jp2_file) return wrapper;
  if (const Boxes boxes = unwrap(source); boxes.wrapping == Wrapping::jp2_file) {
    append_bytes(wrapper.before, own_boxes(boxes.outer));
    append_bytes(wrapper.after, boxes_after_codestream(source, boxes));
    return wrapper;
  }
  const ImageInfo image = inspect(source, {.max_pixels = UINT64_MAX}).image;
  Data depths;
  for (const Component& component : image.components) depths.push_back(depth_field(component.type));
  write_box(wrapper.before, "jp2h", start_header(image.width, image.height, depths, false));
  return wrapper;
}

}  // namespace cudaintra::j2k
