// What a frame's headers say, in terms that no one codec owns.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "codec/base/bytes.hpp"
#include "codec/image/region.hpp"

namespace cudaintra {

enum class ColorSpace : uint8_t { unknown, grey, rgb, yuv, xyz, cmyk, cmy, ycck, lab };

/// What a file or a container says of its code values, in the code points of H.273.
struct ColorSignal {
  static constexpr uint8_t kUnspecified = 2;
  /// Above it lie GStreamer's own numbers, for what H.273 has no code point for.
  static constexpr uint8_t kLastCodePoint = 200;
  /// Table 2.
  static constexpr uint8_t kBt709Primaries = 1, kBt2020Primaries = 9, kXyzPrimaries = 10;
  /// Table 3.
  static constexpr uint8_t kBt709Transfer = 1, kLinear = 8, kSrgb = 13, kPq = 16, kCinema = 17,
                           kHlg = 18;
  /// Table 4.
  static constexpr uint8_t kIdentity = 0, kBt709 = 1, kBt601 = 6, kBt2020 = 9;
  enum class Range : uint8_t { unknown, full, narrow };

  uint8_t primaries = kUnspecified, transfer = kUnspecified, matrix = kUnspecified;
  Range range = Range::unknown;
  bool operator==(const ColorSignal&) const = default;
};

/// A CIELab file's own scales (T.801 M.11.7.4.1): a value is range * (code - offset) / highest
/// code.
struct LabScales {
  std::array<uint32_t, 3> ranges{}, offsets{};
  bool is_d65 = false;
  bool operator==(const LabScales&) const = default;
};

/// What a file's label says beyond its colour space and signal.
struct LabelDetails {
  /// Of a bi-level image.
  bool is_zero_white = false;
  /// The RGB is that of ISO 22028-2.
  bool is_romm = false;
  /// Plain JP2 readers pass it over: it is T.801's, or in the wrong place.
  bool is_extended = false;
  std::optional<LabScales> lab{};
  /// The name of a colour space that we cannot convert.
  std::string unsupported{};
  bool operator==(const LabelDetails&) const = default;
};

/// How a sample's integer code is to be read. All but `integer` are linear light, white at 1.
enum class Encoding : uint8_t {
  integer,
  /// Signed, with `fraction_bits` bits after the point.
  fixed_point,
  /// The bits of an IEEE 754 binary16, as an unsigned 16-bit code.
  half,
  /// The bits of an IEEE 754 binary32.
  single,
  /// An 8-bit mantissa, worth code * 2^(E - 136), or 0 if E is 0. E is the fourth component.
  rgbe,
};

struct SampleType {
  uint8_t depth = 0;
  bool is_signed = false;
  Encoding encoding = Encoding::integer;
  uint8_t fraction_bits = 0;
  bool operator==(const SampleType&) const = default;
};

/// One coded array of samples. Its sample (x, y) sits at ((x0 + x) * dx, (y0 + y) * dy) on the
/// image's grid.
struct Component {
  uint32_t x0 = 0, y0 = 0, width = 0, height = 0;
  uint8_t dx = 1, dy = 1;
  SampleType type;
  bool operator==(const Component&) const = default;
};

/// A colour or opacity signal: a component's samples, or what they select from a palette.
struct Channel {
  enum class Role : uint8_t { color, alpha, premultiplied_alpha, other };
  Role role = Role::color;
  uint16_t component = 0;
  SampleType type;
  std::vector<int32_t> palette;
  bool operator==(const Channel&) const = default;
};

/// A frame as it is output: after any reduction, and within any region.
struct ImageInfo {
  uint32_t x0 = 0, y0 = 0, width = 0, height = 0;
  std::vector<Component> components;
  /// The whole picture's size at full resolution, and the part of it that is output.
  uint32_t coded_width = 0, coded_height = 0;
  Region region;
  /// What the codec decodes, if it cannot give `components` directly: they are then cut from these,
  /// and halved `halvings` times.
  std::vector<Component> decoded;
  uint8_t halvings = 0;
  /// What the file's boxes define, colours first and in order. Empty if they define nothing:
  /// the components are then the channels.
  std::vector<Channel> channels;
  /// The file's own label; `yuv` is sYCC, unless `signal` says more.
  ColorSpace labelled_color = ColorSpace::unknown;
  ColorSignal signal;
  LabelDetails label;
  /// The palette's entries have more bits than the file declares, and are taken as stored.
  bool has_wide_palette = false;
  std::vector<uint8_t> icc_profile;
  bool has_component_transform = false;
  bool is_cinema = false;
  bool operator==(const ImageInfo&) const = default;
};

inline std::vector<Channel> channels_of_components(const ImageInfo& image) {
  std::vector<Channel> channels(image.components.size());
  for (size_t i = 0; i < channels.size(); ++i) {
    channels[i].component = static_cast<uint16_t>(i);
    channels[i].type = image.components[i].type;
  }
  return channels;
}

inline constexpr unsigned kMaxReduce = 32;
inline constexpr uint64_t kDefaultMaxPixels = uint64_t{1} << 28;

/// As `max_pixels`, for a frame that is only described: its headers are then held to no count.
inline constexpr uint64_t kAnySize = UINT64_MAX;

struct DecodeOptions {
  /// How often the picture's size is halved.
  unsigned reduce = 0;
  uint64_t max_pixels = kDefaultMaxPixels;
  /// Empty is the whole picture. It is clipped to the picture, and may not lie wholly outside.
  Region region{};
  /// A region takes no short cut through a large frame, and so finds all the damage on its way.
  bool reads_all_bytes = false;
  bool operator==(const DecodeOptions&) const = default;
};

}  // namespace cudaintra
