// The last step for those who compute on pixels: it chooses channels, pads them, and may make
// floats of them. Both backends run this code.
#pragma once

#include <vector>

#include "codec/image/image.hpp"
#include "codec/pixels/floats.hpp"
#include "codec/pixels/sample_target.hpp"

namespace cudaintra {

/// What is made of a frame's planes, which then lie in scratch memory.
struct Tensor {
  struct Channel {
    uint16_t plane = 0;
    /// Of that plane's samples.
    SampleType type;
    uint32_t width = 0, height = 0;
    /// Where the plane's first sample goes. What it does not cover is zero.
    uint32_t left = 0, top = 0;
    /// For floats.
    float scale = 1, offset = 0;
  };

  std::vector<Channel> channels;
  /// Of a sample. Floats are half or single by this.
  uint8_t bytes = 1;
  bool is_float = false, is_interleaved = false;
};

/// Writes a few channels of one size.
struct TensorWriter {
  static constexpr unsigned kChannels = 4;

  struct Route {
    Tensor::Channel channel;
    SampleTarget source, target;
    uint32_t source_width = 0, source_height = 0;
  };

  Route routes[kChannels];
  uint8_t count = 0;
  bool is_float = false;

  [[nodiscard]] HOST_DEVICE uint32_t width() const { return routes[0].channel.width; }
  [[nodiscard]] HOST_DEVICE uint32_t height() const { return routes[0].channel.height; }

  HOST_DEVICE void write_pixel(uint32_t x, uint32_t y) const {
    for (unsigned i = 0; i < count; ++i) {
      const Route& route = routes[i];
      // Before the first, these wrap around.
      const uint32_t column = x - route.channel.left, row = y - route.channel.top;
      uint32_t code = 0;
      if (column < route.source_width && row < route.source_height)
        code = convert(route, route.source.read(column, row));
      route.target.write(route.target.address(x, y), static_cast<int32_t>(code));
    }
  }

 private:
  [[nodiscard]] HOST_DEVICE uint32_t convert(const Route& route, uint32_t code) const {
    const SampleType type = route.channel.type;
    if (type.is_signed) {
      const int spare = 32 - 8 * route.source.bytes;
      code = static_cast<uint32_t>(static_cast<int32_t>(code << spare) >> spare);
    }
    if (!is_float) return code;
    const float value = normalized(type, code) * route.channel.scale + route.channel.offset;
    return route.target.bytes == 2 ? half_of(value) : plain_bits_of(value);
  }

  /// Integers run from 0 to 1, or from -1 if they are signed.
  HOST_DEVICE static float normalized(SampleType type, uint32_t code) {
    if (type.encoding == Encoding::single) return float_of(code);
    if (type.encoding == Encoding::half) return float_of_half(code);
    if (!type.is_signed)
      return static_cast<float>(code) / static_cast<float>(~0U >> (32 - type.depth));
    const int fraction_bits =
        type.encoding == Encoding::fixed_point ? type.fraction_bits : type.depth - 1;
    return static_cast<float>(static_cast<int32_t>(code)) * power_of_two(-fraction_bits);
  }
};

}  // namespace cudaintra
