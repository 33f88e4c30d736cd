#include "codec/j2k/encode/main_header.hpp"

#include <bit>

#include "codec/j2k/encode/marker_writer.hpp"
#include "codec/j2k/syntax/markers.hpp"

namespace cudaintra::j2k {
namespace {

Data image_size(const RawFormat& format) {
  Data body;
  append_number(body, kHighThroughputRsiz, 2);
  // The image and its one tile are alike, and both start at zero.
  for (int i = 0; i < 2; ++i) {
    for (const uint32_t field : {format.width, format.height, 0U, 0U})
      append_number(body, field, 4);
  }
  append_number(body, format.channels.size(), 2);
  for (const RawFormat::Channel& channel : format.channels)
    append_bytes(body, Data{depth_field(format.type), channel.dx, channel.dy});
  return body;
}

Data coding_style(const EncodeSettings& settings, unsigned levels, bool joins_components) {
  const bool has_precincts = settings.profile == EncodeSettings::Profile::imf;
  Data body;
  append_number(body, has_precincts ? 1 : 0, 1);
  append_number(body, static_cast<unsigned>(settings.progression), 1);
  append_number(body, 1, 2);
  append_number(body, joins_components ? 1 : 0, 1);
  append_number(body, levels, 1);
  for (const unsigned side : {settings.block_width, settings.block_height})
    append_number(body, std::countr_zero(side) - 2, 1);
  append_number(body, block_style::kHighThroughput, 1);
  append_number(body, settings.mode == EncodeSettings::Mode::lossless ? 1 : 0, 1);
  // 128x128 at the lowest resolution, and 256x256 above.
  for (unsigned resolution = 0; has_precincts && resolution <= levels; ++resolution)
    body.push_back(resolution == 0 ? 0x77 : 0x88);
  return body;
}

Data quantization(std::span<const Quantizer::Step> steps, bool is_lossless) {
  constexpr unsigned kOneGuardBit = 1 << 5;
  const auto style = is_lossless ? Quantization::Style::none : Quantization::Style::expounded;
  Data body;
  append_number(body, kOneGuardBit | static_cast<unsigned>(style), 1);
  for (const auto& [exponent, mantissa] : steps)
    is_lossless ? append_number(body, exponent << 3, 1)
                : append_number(body, exponent << 11 | mantissa, 2);
  return body;
}

}  // namespace

Data write_main_header(const RawFormat& format, const EncodeSettings& settings, unsigned levels,
                       const Quantizer& quantizer, const Quantizer::Steps& steps) {
  const bool is_lossless = settings.mode == EncodeSettings::Mode::lossless;
  Data out;
  append_number(out, marker::kSoc, 2);
  write_segment(out, marker::kSiz, image_size(format));
  write_cap(out,
            {.is_irreversible = !is_lossless, .magnitude_bits = quantizer.magnitude_bound(steps)});
  write_segment(out, marker::kCod, coding_style(settings, levels, quantizer.joins_components()));
  const size_t count = 3 * levels + 1;
  const Data common = quantization(std::span(steps).first(count), is_lossless);
  write_segment(out, marker::kQcd, common);
  for (size_t component = 1; component < format.channels.size(); ++component) {
    Data own = quantization(std::span(steps).subspan(component * count, count), is_lossless);
    if (own == common) continue;
    own.insert(own.begin(), component);
    write_segment(out, marker::kQcc, own);
  }
  return out;
}

}  // namespace cudaintra::j2k
