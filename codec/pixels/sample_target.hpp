#pragma once

#include <cstddef>

#include "codec/base/portable.hpp"

namespace cudaintra {

/// Where one component or channel is written.
struct SampleTarget {
  /// Null if nothing shows the component.
  uint8_t* data = nullptr;
  size_t pitch = 0;
  /// The top of the component's range about zero, and what is added after clamping to it.
  int32_t highest = 0, offset = 0;
  /// Bytes from one sample to the next.
  int32_t step = 0;
  uint8_t bytes = 0;
  uint8_t shift = 0;

  /// `value` is centred on zero.
  [[nodiscard]] HOST_DEVICE int32_t code(int32_t value) const {
    const auto centred = static_cast<uint32_t>(clamped(value, -highest - 1, highest));
    return static_cast<int32_t>((centred + static_cast<uint32_t>(offset)) << shift);
  }

  [[nodiscard]] HOST_DEVICE uint8_t* address(size_t x, size_t y) const {
    return data + y * pitch + x * step;
  }

  /// An unsigned code, unless samples have four bytes.
  [[nodiscard]] HOST_DEVICE uint32_t read(size_t x, size_t y) const {
    const uint8_t* at = address(x, y);
    if (bytes == 1) return *at;
    return bytes == 2 ? *reinterpret_cast<const uint16_t*>(at)
                      : *reinterpret_cast<const uint32_t*>(at);
  }

  HOST_DEVICE void write(uint8_t* at, int32_t code_value) const {
    if (bytes == 1) {
      store(at, static_cast<uint8_t>(code_value));
    } else if (bytes == 2) {
      store(at, static_cast<uint16_t>(code_value));
    } else {
      store(at, code_value);
    }
  }
};

}  // namespace cudaintra
