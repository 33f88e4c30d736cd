// What code shared by the CPU backend and the kernels needs from either compiler.
#pragma once

#include <cassert>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HOST_DEVICE inline __attribute__((always_inline))
#endif

#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define ASSUME(condition) __builtin_assume(condition)
#else
#define UNROLL
#define NO_UNROLL
#define ASSUME(condition) assert(condition)
#endif

namespace cudaintra {

/// `word` must not be zero.
HOST_DEVICE int leading_zeros(uint32_t word) {
#ifdef __CUDA_ARCH__
  // One instruction, where __clz takes two.
  int zeros = 0;
  asm("bfind.shiftamt.u32 %0, %1;" : "=r"(zeros) : "r"(word));
  return zeros;
#else
  return __builtin_clz(word);
#endif
}

/// `word` must not be zero.
HOST_DEVICE int trailing_zeros(uint64_t word) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(word)) - 1;
#else
  return __builtin_ctzll(word);
#endif
}

/// Which bit is the only one set in `word`.
HOST_DEVICE int position_of(uint32_t word) {
#ifdef __CUDA_ARCH__
  int position = 0;
  asm("bfind.u32 %0, %1;" : "=r"(position) : "r"(word));
  return position;
#else
  return __builtin_ctz(word);
#endif
}

HOST_DEVICE int count_ones(uint32_t word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

HOST_DEVICE uint32_t swap_bytes(uint32_t word) {
#ifdef __CUDA_ARCH__
  return __byte_perm(word, 0, 0x0123);
#else
  return __builtin_bswap32(word);
#endif
}

/// The entry that the top byte of `word` picks.
HOST_DEVICE uint32_t by_top_byte(const uint32_t* table, uint32_t word) {
#ifdef __CUDA_ARCH__
  // One instruction on the multiplier, which is less busy than the unit for shifts and masks.
  const uint32_t offset = __dp4a(word, uint32_t{sizeof(uint32_t)} << 24, 0U);
  return *reinterpret_cast<const uint32_t*>(reinterpret_cast<const uint8_t*>(table) + offset);
#else
  return table[word >> 24];
#endif
}

/// Shifts bits from `low` into `high`; fewer than 32.
HOST_DEVICE uint32_t funnel_left(uint32_t high, uint32_t low, int shift) {
#ifdef __CUDA_ARCH__
  return __funnelshift_l(low, high, shift);
#else
  return static_cast<uint32_t>((uint64_t{high} << 32 | low) << shift >> 32);
#endif
}

/// Shifts bits from `high` into `low`; fewer than 32.
HOST_DEVICE uint32_t funnel_right(uint32_t high, uint32_t low, int shift) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(low, high, shift);
#else
  return static_cast<uint32_t>((uint64_t{high} << 32 | low) >> shift);
#endif
}

/// Samples that a kernel moves with one instruction.
template <typename T, int kCount>
struct alignas(sizeof(T) * kCount < 16 ? sizeof(T) * kCount : 16) Vector {
  T at[kCount];
};

template <typename T>
HOST_DEVICE bool is_aligned_for(const void* address) {
  return reinterpret_cast<uintptr_t>(address) % alignof(T) == 0;
}

/// Reads memory that no running kernel writes. Only a GPU needs it aligned.
template <typename T>
HOST_DEVICE T load(const void* address) {
#ifdef __CUDA_ARCH__
  T value;
  if constexpr (sizeof(T) == 4 && alignof(T) == 4) {
    const unsigned word = __ldg(static_cast<const unsigned*>(address));
    memcpy(&value, &word, sizeof(T));
  } else if constexpr (sizeof(T) <= 2) {
    value = __ldg(static_cast<const T*>(address));
  } else if constexpr (sizeof(T) == 8 && alignof(T) == 8) {
    const uint2 words = __ldg(static_cast<const uint2*>(address));
    memcpy(&value, &words, sizeof(T));
  } else {
    value = *static_cast<const T*>(address);
  }
#else
  T value;
  std::memcpy(&value, address, sizeof(T));
#endif
  return value;
}

/// Only a GPU needs the address aligned.
template <typename T>
HOST_DEVICE void store(void* address, const T& value) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
  *static_cast<T*>(address) = value;
#else
  std::memcpy(address, &value, sizeof(T));
#endif
}

template <typename T>
HOST_DEVICE constexpr T ceil_div(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <typename T>
HOST_DEVICE constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return ceil_div(value, multiple) * multiple;
}

template <typename T>
HOST_DEVICE constexpr T lesser(T a, T b) {
  return a < b ? a : b;
}

template <typename T>
HOST_DEVICE constexpr T greater(T a, T b) {
  return a > b ? a : b;
}

template <typename T>
HOST_DEVICE constexpr T clamped(T value, T low, T high) {
  return lesser(greater(value, low), high);
}

/// To the nearest, ties to even. Saturates, and takes NaN to zero.
HOST_DEVICE int32_t round_to_int(float value) {
#ifdef __CUDA_ARCH__
  return __float2int_rn(value);
#else
  // From 2^23 up, floats are whole: adding that much rounds, and vectorises on any CPU.
  const float whole = __builtin_copysignf(0x1p23F, value);
  const float rounded = __builtin_fabsf(value) < 0x1p23F ? (value + whole) - whole : value;
  const float finite = rounded == rounded ? clamped(rounded, -0x1p31F, 0x1.fffffep30F) : 0.0F;
  return rounded >= 0x1p31F ? INT32_MAX : static_cast<int32_t>(finite);
#endif
}

/// The same for a value from 0 to 2^23. A GPU adds four times as fast as it converts.
HOST_DEVICE uint32_t round_code(float value) {
  const float whole = value + 0x1p23F;
  uint32_t bits = 0;
  memcpy(&bits, &whole, sizeof bits);
  return bits - 0x4B000000;
}

}  // namespace cudaintra
