#include "codec/jxr/syntax/file_format.hpp"

#include <algorithm>

#include "codec/base/error.hpp"

namespace cudaintra::jxr {
namespace {

/// Table A.4, and the ICC profile's tag from TIFF.
enum Tag : uint16_t {
  kIccProfile = 0x8773,
  kPixelFormat = 0xBC01,
  kOrientation = 0xBC02,
  kImageOffset = 0xBCC0,
  kImageBytes = 0xBCC1,
  kAlphaOffset = 0xBCC2,
  kAlphaBytes = 0xBCC3,
};

struct Directory {
  Bytes pixel_format;
  std::optional<uint8_t> orientation;
  uint32_t image_offset = 0, image_bytes = 0, alpha_offset = 0, alpha_bytes = 0;
  Bytes icc_profile;
};

Bytes part(Bytes file, size_t offset, size_t size, const char* name) {
  if (offset > file.size() || size > file.size() - offset) {
    fail(Fault::damaged, name, " lies beyond the end of the file");
  }
  return file.subspan(offset, size);
}

/// Encoders overstate byte counts, or leave them 0.
Bytes bytes_at(Bytes file, size_t offset, size_t size) {
  const Bytes rest = file.subspan(std::min(offset, file.size()));
  return size == 0 ? rest : rest.first(std::min(size, rest.size()));
}

uint32_t entry_value(const uint8_t* entry) {
  enum : uint8_t { kByte = 1, kShort = 3 };
  const auto type = load<uint16_t>(entry + 2);
  if (load<uint32_t>(entry + 4) == 1 && (type == kByte || type == kShort)) {
    return type == kByte ? entry[8] : load<uint16_t>(entry + 8);
  }
  return load<uint32_t>(entry + 8);
}

Directory read_directory(Bytes file) {
  constexpr size_t kEntryBytes = 12;
  const size_t offset = load<uint32_t>(part(file, 4, 4, "the directory's offset").data());
  const size_t count = load<uint16_t>(part(file, offset, 2, "the directory").data());
  const Bytes entries = part(file, offset + 2, count * kEntryBytes, "the directory");
  Directory directory;
  for (size_t i = 0; i < count; ++i) {
    const uint8_t* entry = entries.data() + i * kEntryBytes;
    const auto tag = load<uint16_t>(entry);
    const uint32_t value = entry_value(entry);
    if (tag == kIccProfile)
      directory.icc_profile = bytes_at(file, value, load<uint32_t>(entry + 4));
    if (tag == kPixelFormat) directory.pixel_format = part(file, value, 16, "the pixel format");
    if (tag == kOrientation) directory.orientation = value < 8 ? value : 0;
    if (tag == kImageOffset) directory.image_offset = value;
    if (tag == kImageBytes) directory.image_bytes = value;
    if (tag == kAlphaOffset) directory.alpha_offset = value;
    if (tag == kAlphaBytes) directory.alpha_bytes = value;
  }
  if (directory.image_offset == 0) fail(Fault::damaged, "the directory lists no image");
  return directory;
}

/// The picture is worth showing without its alpha, which is the first thing that a cut file loses.
void add_planar_alpha(Bytes bytes, Frame& frame) {
  try {
    Codestream alpha = read_headers(bytes);
    if (alpha.width != frame.image.width || alpha.height != frame.image.height ||
        alpha.depth != frame.image.depth || alpha.planes[0].components != 1) {
      fail(Fault::damaged, "it does not match the image");
    }
    frame.planar_alpha = std::move(alpha);
    frame.alpha = AlphaMode::planar;
  } catch (const Error& error) {
    frame.damage = concat("the alpha plane is left out: ", error.what());
  }
}

bool is_file(Bytes bytes) {
  return bytes.size() >= 4 && bytes[0] == 'I' && bytes[1] == 'I' && bytes[2] == 0xBC;
}

}  // namespace

Frame read_frame(Bytes bytes) {
  Frame frame;
  frame.wrapping = is_file(bytes) ? Wrapping::file : Wrapping::codestream;
  const Directory directory = is_file(bytes) ? read_directory(bytes) : Directory{};
  frame.image = read_headers(bytes_at(bytes, directory.image_offset, directory.image_bytes));
  frame.orientation = directory.orientation.value_or(frame.image.orientation);
  frame.icc_profile = directory.icc_profile;
  frame.format = format_with_guid(directory.pixel_format, frame.image);

  if (frame.format == nullptr || frame.format->has(NamedFormat::kAlpha)) {
    if (frame.image.planes.size() > 1) {
      frame.alpha = AlphaMode::interleaved;
    } else if (directory.alpha_offset != 0) {
      add_planar_alpha(bytes_at(bytes, directory.alpha_offset, directory.alpha_bytes), frame);
    }
  }
  if (frame.format == nullptr) {
    frame.format = format_fitting(frame.image, frame.alpha != AlphaMode::none);
  }
  return frame;
}

}  // namespace cudaintra::jxr
