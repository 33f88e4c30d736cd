#include "api/shaping.hpp"

#include "api/failure.hpp"

namespace cudaintra::api {
namespace {

uint8_t code_point(uint32_t code) {
  require(code <= ColorSignal::kLastCodePoint, code, " is no code point of H.273");
  return code != 0 ? code : ColorSignal::kUnspecified;
}

ColorOptions assumptions_of(const cudaintra_shaping& asked) {
  constexpr std::array kSpaces{ColorSpace::unknown, ColorSpace::unknown, ColorSpace::rgb,
                               ColorSpace::yuv, ColorSpace::xyz};
  require_known(asked.assumed_color, CUDAINTRA_COLOR_XYZ, "colour space to assume");
  require_known(asked.assumed_range, CUDAINTRA_RANGE_NARROW, "range");
  ColorOptions options{.hint = kSpaces.at(asked.assumed_color)};
  options.signal.matrix = code_point(asked.assumed_matrix);
  if (options.hint == ColorSpace::rgb) options.signal.matrix = ColorSignal::kIdentity;
  options.signal.transfer = code_point(asked.assumed_transfer);
  options.signal.range = static_cast<ColorSignal::Range>(asked.assumed_range);
  return options;
}

}  // namespace

Shaping::Shaping(const cudaintra_shaping& asked)
    : is_given(true), color(assumptions_of(asked)), pads(asked.pads != 0) {
  constexpr size_t kMostChannels = 16384;
  require_known(asked.conversion, CUDAINTRA_KEEP_PALETTE_INDICES, "conversion");
  conversion = asked.conversion;
  require(asked.channels != nullptr || asked.channel_count == 0, "the channels are null");
  require(std::max<size_t>(asked.channel_count, asked.scale_count) <= kMostChannels,
          "there are more than ", kMostChannels, " channels");
  channels.assign(asked.channels, asked.channels + asked.channel_count);

  require_known(asked.float_type, CUDAINTRA_FLOAT32, "sample type");
  require(asked.float_type == 0 || asked.float_type >= CUDAINTRA_FLOAT16,
          "the float type is an integer");
  if (asked.float_type != 0) float_type = asked.float_type;
  if (asked.scales == nullptr && asked.offsets == nullptr) return;
  require(float_type && asked.scale_count > 0, "scales and offsets need a float type and a count");
  const auto copy = [&](const float* given, float otherwise) {
    return given != nullptr ? std::vector(given, given + asked.scale_count)
                            : std::vector(asked.scale_count, otherwise);
  };
  scales = copy(asked.scales, 1);
  offsets = copy(asked.offsets, 0);
}

}  // namespace cudaintra::api
