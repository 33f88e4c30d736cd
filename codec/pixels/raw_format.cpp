#include "codec/pixels/raw_format.hpp"

#include "codec/base/portable.hpp"

namespace cudaintra {

RawFormat RawFormat::of(const PixelFormat& format, uint32_t width, uint32_t height) {
  constexpr std::array kColors{ColorSpace::grey, ColorSpace::rgb, ColorSpace::yuv};
  RawFormat raw{.name = std::string(format.name),
                .width = width,
                .height = height,
                .type = {format.depth},
                .sample_bytes = static_cast<uint8_t>(format.sample_bytes()),
                .padding_bits = format.padding_bits,
                .color = kColors.at(static_cast<size_t>(format.model)),
                .has_alpha = format.has_alpha()};
  for (unsigned i = 0; i < format.channels; ++i) {
    const auto [plane, offset] = format.positions.at(i);
    raw.channels.push_back({plane, offset, format.steps.at(plane),
                            static_cast<uint8_t>(format.dx(i)),
                            static_cast<uint8_t>(format.dy(i))});
  }
  return raw;
}

uint32_t RawFormat::width_of(const Channel& channel) const {
  return ceil_div<uint64_t>(width, channel.dx);
}

uint32_t RawFormat::height_of(const Channel& channel) const {
  return ceil_div<uint64_t>(height, channel.dy);
}

std::vector<PlaneSize> RawFormat::plane_sizes() const {
  std::vector<PlaneSize> sizes;
  for (const Channel& channel : channels) {
    sizes.resize(std::max<size_t>(sizes.size(), channel.plane + 1));
    sizes[channel.plane] = {size_t{width_of(channel)} * channel.step * sample_bytes,
                            height_of(channel)};
  }
  return sizes;
}

}  // namespace cudaintra
