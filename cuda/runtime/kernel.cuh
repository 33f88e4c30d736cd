// Launches, and the operations between threads. Tests run kernels on a CPU by standing in for
// <cuda_runtime.h>, so a kernel uses no intrinsic that is not wrapped here or in portable.hpp.
#pragma once

#include <cuda_runtime.h>

#include "codec/base/portable.hpp"
#include "cuda/runtime/check.hpp"

namespace cudaintra::cuda {

inline constexpr int kWarpSize = 32;

template <typename... Parameters, typename... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, cudaStream_t stream,
            const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = grid;
  config.blockDim = block;
  config.stream = stream;
  check_launch(cudaLaunchKernelEx(&config, kernel, arguments...));
}

/// How many thread blocks of this size a multiprocessor of the current GPU holds at once.
template <typename... Parameters>
unsigned resident_groups(void (*kernel)(Parameters...), int threads) {
  int groups = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&groups, kernel, threads, 0),
        "asking for a kernel's occupancy");
  return groups;
}

/// All 32 lanes must make these calls together. Thread blocks that use them are one-dimensional.
namespace warp {

inline constexpr unsigned kAll = 0xFFFFFFFF;

__device__ inline int lane() {
  return static_cast<int>(threadIdx.x % kWarpSize);
}

__device__ inline unsigned index_in_grid() {
  return blockIdx.x * (blockDim.x / kWarpSize) + threadIdx.x / kWarpSize;
}

__device__ inline void sync() {
  __syncwarp(kAll);
}

template <typename T>
__device__ T from_lane(T value, int source) {
  return __shfl_sync(kAll, value, source);
}

template <typename T>
__device__ T object_from_lane(T object, int source) {
  uint32_t words[sizeof(T) / sizeof(uint32_t)];
  static_assert(sizeof(words) == sizeof(T) && std::is_trivially_copyable_v<T>);
  memcpy(words, &object, sizeof(T));
  UNROLL
  for (uint32_t& word : words) word = from_lane(word, source);
  memcpy(static_cast<void*>(&object), words, sizeof(T));
  return object;
}

/// As `opaque`, for shared memory, whose base would be worked out again at every use.
template <typename T>
__device__ T* opaque_shared(T* pointer) {
#ifdef __CUDA_ARCH__
  const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
  return static_cast<T*>(__cvta_shared_to_generic(from_lane(address, lane())));
#else
  // GCC would fold indices that cannot occur into thread-local addresses that do not link.
  asm("" : "+r"(pointer));
  return pointer;
#endif
}

/// Lanes with no such neighbour get their own value.
template <typename T>
__device__ T from_left(T value, int distance = 1) {
  return __shfl_up_sync(kAll, value, distance);
}

template <typename T>
__device__ T from_right(T value) {
  return __shfl_down_sync(kAll, value, 1);
}

__device__ inline bool any(bool condition) {
  return __any_sync(kAll, condition) != 0;
}

__device__ inline uint32_t lanes_where(bool condition) {
  return __ballot_sync(kAll, condition);
}

__device__ inline uint32_t lanes_with_same(uint32_t value) {
  return __match_any_sync(kAll, value);
}

/// The sum over this lane and those before it.
__device__ inline uint32_t running_sum(uint32_t value) {
  UNROLL
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
#ifdef __CUDA_ARCH__
    // The shuffle itself can tell whether there is such a lane, which halves the instructions.
    asm volatile(
        "{ .reg .b32 earlier; .reg .pred exists;"
        "shfl.sync.up.b32 earlier|exists, %0, %1, 0, 0xFFFFFFFF;"
        "@exists add.u32 %0, %0, earlier; }"
        : "+r"(value)
        : "r"(distance));
#else
    const uint32_t earlier = from_left(value, distance);
    if (lane() >= distance) value += earlier;
#endif
  }
  return value;
}

}  // namespace warp

/// Keeps a pointer to device memory in registers as it is. The compiler would otherwise add up its
/// terms again at every use.
template <typename T>
__device__ T* opaque(T* pointer) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

/// The whole thread block copies a table, and waits for it.
template <typename Table>
__device__ void copy_to_shared(Table& shared, const Table& global) {
  static_assert(alignof(Table) >= sizeof(uint32_t));
  for (unsigned i = threadIdx.x; i < sizeof(Table) / sizeof(uint32_t); i += blockDim.x) {
    reinterpret_cast<uint32_t*>(&shared)[i] = reinterpret_cast<const uint32_t*>(&global)[i];
  }
  __syncthreads();
}

}  // namespace cudaintra::cuda
