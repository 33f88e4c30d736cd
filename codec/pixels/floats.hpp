// The bits of IEEE 754 floats. Both backends run this code.
#pragma once

#include "codec/base/portable.hpp"

namespace cudaintra {

HOST_DEVICE float float_of(uint32_t bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

HOST_DEVICE uint32_t bits_of(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

HOST_DEVICE bool is_nan(float value) {
  return (bits_of(value) & 0x7FFFFFFF) > 0x7F800000;
}

/// Processors differ in the NaN that they make, so all become one.
HOST_DEVICE uint32_t plain_bits_of(float value) {
  return is_nan(value) ? 0x7FC00000 : bits_of(value);
}

/// Zero below the normal range.
HOST_DEVICE float power_of_two(int exponent) {
  return float_of(static_cast<uint32_t>(greater(exponent + 127, 0)) << 23);
}

HOST_DEVICE float float_of_half(uint32_t code) {
  const uint32_t sign = (code & 0x8000) << 16, exponent = code >> 10 & 31, fraction = code & 0x3FF;
  if (exponent == 31) return float_of(sign | 0x7F800000 | fraction << 13);
  const auto mantissa = static_cast<float>(exponent == 0 ? fraction : fraction | 0x400);
  return float_of(sign |
                  bits_of(mantissa * power_of_two(static_cast<int>(greater(exponent, 1U)) - 25)));
}

/// To the nearest, ties to even.
HOST_DEVICE uint32_t half_of(float value) {
  constexpr uint32_t kInfinity = 0x7C00, kNan = 0x7E00;
  if (is_nan(value)) return kNan;
  const uint32_t sign = bits_of(value) >> 16 & 0x8000, magnitude = bits_of(value) & 0x7FFFFFFF;
  // Below the normal range, a code counts units of 2^-24.
  if (magnitude < bits_of(0x1p-14F)) return sign | round_code(float_of(magnitude) * 0x1p24F);
  const uint32_t rebased = magnitude - ((127 - 15) << 23);
  return sign | lesser((rebased + 0xFFF + (rebased >> 13 & 1)) >> 13, kInfinity);
}

}  // namespace cudaintra
