// Stands in for the CUDA runtime's header, so that the real backend and the real kernel source run
// on a CPU. Device memory is host memory, and every call completes before it returns.
#pragma once

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tests/cuda/emulation/fibers.hpp"

#define __global__
#define __device__
#define __grid_constant__
#define __launch_bounds__(...)
// A thread block runs to its end on the thread that launched it.
#define __shared__ static thread_local

using dim3 = cudaintra::emulation::Extent;
using cudaintra::emulation::blockDim;
using cudaintra::emulation::blockIdx;
using cudaintra::emulation::threadIdx;

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorNotReady,
  cudaErrorUnknown
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum : unsigned {
  cudaHostAllocDefault = 0,
  cudaHostRegisterDefault = 0,
  cudaStreamNonBlocking = 1,
  cudaEventBlockingSync = 1,
  cudaEventDisableTiming = 2
};

using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;

struct cudaDeviceProp {
  const char* name;
  int major, minor, multiProcessorCount, integrated;
};
struct cudaFuncAttributes {};
struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  cudaStream_t stream;
};

const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaMemGetInfo(size_t* free, size_t* total);
cudaError_t cudaMalloc(void** data, size_t size);
cudaError_t cudaFree(void* data);
cudaError_t cudaHostAlloc(void** data, size_t size, unsigned flags);
cudaError_t cudaFreeHost(void* data);
cudaError_t cudaHostRegister(void* data, size_t size, unsigned flags);
cudaError_t cudaHostUnregister(void* data);
cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* target, int value, size_t size, cudaStream_t stream);
cudaError_t cudaMemcpy2DAsync(void* target, size_t target_pitch, const void* source,
                              size_t source_pitch, size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream);
cudaError_t cudaMemset2DAsync(void* target, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);

namespace cudaintra::emulation {

/// Counts a call, and gives the failure that a test has asked for.
cudaError_t enter_call();
int resident_groups();

template <typename T>
T exchange_with(T value, int source) {
  uint32_t own[sizeof(T) / 4];
  static_assert(sizeof(own) == sizeof(T));
  std::memcpy(own, &value, sizeof(T));
  for (uint32_t& word : own) {
    const uint32_t* words = exchange_in_warp(word);
    if (source >= 0 && source < 32) word = words[source];
  }
  std::memcpy(&value, own, sizeof(T));
  return value;
}

}  // namespace cudaintra::emulation

template <typename Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*attributes*/, Kernel /*kernel*/) {
  return cudaintra::emulation::enter_call();
}

template <typename Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* groups, Kernel /*kernel*/,
                                                          int /*threads*/, size_t /*shared*/) {
  *groups = cudaintra::emulation::resident_groups();
  return cudaintra::emulation::enter_call();
}

template <typename Kernel, typename... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, Kernel kernel,
                               const Arguments&... arguments) {
  if (const cudaError_t error = cudaintra::emulation::enter_call(); error != cudaSuccess)
    return error;
  const bool ran = cudaintra::emulation::run_grid(config->gridDim, config->blockDim,
                                                  [&] { kernel(arguments...); });
  return ran ? cudaSuccess : cudaErrorInvalidValue;
}

inline void __syncthreads() {
  cudaintra::emulation::wait_for_block();
}

inline void __syncwarp(unsigned /*mask*/) {
  cudaintra::emulation::exchange_in_warp(0);
}

template <typename T>
T __shfl_sync(unsigned /*mask*/, T value, int source) {
  return cudaintra::emulation::exchange_with(value, source & 31);
}

template <typename T>
T __shfl_up_sync(unsigned /*mask*/, T value, int distance) {
  return cudaintra::emulation::exchange_with(value, static_cast<int>(threadIdx.x % 32) - distance);
}

template <typename T>
T __shfl_down_sync(unsigned /*mask*/, T value, int distance) {
  return cudaintra::emulation::exchange_with(value, static_cast<int>(threadIdx.x % 32) + distance);
}

inline unsigned __match_any_sync(unsigned /*mask*/, uint32_t value) {
  const uint32_t* words = cudaintra::emulation::exchange_in_warp(value);
  unsigned lanes = 0;
  for (unsigned lane = 0; lane < 32; ++lane) lanes |= (words[lane] == value ? 1U : 0U) << lane;
  return lanes;
}

inline unsigned __ballot_sync(unsigned mask, bool condition) {
  return __match_any_sync(mask, condition ? 1 : 0) ^ (condition ? 0 : mask);
}

inline int __any_sync(unsigned mask, bool condition) {
  return __ballot_sync(mask, condition) != 0 ? 1 : 0;
}

inline void atomicOr(uint32_t* word, uint32_t bits) {
  *word |= bits;
}

inline uint32_t atomicAdd(uint32_t* counter, uint32_t amount) {
  *counter += amount;
  return *counter - amount;
}

inline uint32_t atomicMax(uint32_t* largest, uint32_t value) {
  const uint32_t before = *largest;
  if (value > before) *largest = value;
  return before;
}

// NOLINTEND(readability-identifier-naming)
