#include <cuda_runtime.h>
#include <malloc.h>

#include <cstdio>
#include <cstdlib>

#include "codec/error.hpp"
#include "cuda/runtime/driver.hpp"
#include "tests/cuda/emulation/device.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.

struct CUstream_st {};
struct CUevent_st {};

using cudaintra::emulation::device;
using cudaintra::emulation::enter_call;

namespace {

thread_local int pushed_contexts = 0;

template <typename Action>
cudaError_t call(const Action& action) {
  const cudaError_t result = enter_call();
  if (result == cudaSuccess) action();
  return result;
}

/// Filled with a pattern, so that a read of what nothing wrote spoils the picture.
void* allocate(size_t size) {
  ++device().allocations;
  return std::memset(std::aligned_alloc(256, size), 0xCB, size);
}

}  // namespace

namespace cudaintra {

emulation::Device& emulation::device() {
  static Device instance;
  return instance;
}

cudaError_t emulation::enter_call() {
  if (pushed_contexts == 0) {
    std::fputs("emulated runtime: a call was made with no current context\n", stderr);
    std::abort();
  }
  return ++device().calls == device().failing_call ? cudaErrorUnknown : cudaSuccess;
}

std::shared_ptr<void> cuda::driver::retain_primary_context(int device) {
  if (device != 0) fail(Fault::device, "finding GPU ", device, " failed: invalid device ordinal");
  return std::make_shared<int>();
}

void cuda::driver::push_context(void* /*context*/) {
  ++pushed_contexts;
}

void cuda::driver::pop_context() noexcept {
  --pushed_contexts;
}

}  // namespace cudaintra

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorInvalidValue ? "invalid argument" : "emulated failure";
}

cudaError_t cudaGetDevice(int* device) {
  return call([&] { *device = 0; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  return call([&] { *properties = {"emulated GPU", 9, 0, 2}; });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return call([&] { *free = *total = size_t{2} << 30; });
}

cudaError_t cudaMalloc(void** data, size_t size) {
  return call([&] {
    *data = allocate(size);
    const uint64_t held = device().device_bytes += malloc_usable_size(*data);
    if (held > device().peak_device_bytes) device().peak_device_bytes = held;
  });
}

cudaError_t cudaFree(void* data) {
  device().device_bytes -= malloc_usable_size(data);
  return cudaFreeHost(data);
}

cudaError_t cudaHostAlloc(void** data, size_t size, unsigned /*flags*/) {
  return call([&] { *data = allocate(size); });
}

cudaError_t cudaFreeHost(void* data) {
  std::free(data);
  return enter_call();
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t size, cudaMemcpyKind /*kind*/,
                            cudaStream_t /*stream*/) {
  return call([&] { std::memcpy(target, source, size); });
}

cudaError_t cudaMemsetAsync(void* target, int value, size_t size, cudaStream_t /*stream*/) {
  return call([&] { std::memset(target, value, size); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned /*flags*/,
                                         int /*priority*/) {
  return call([&] { *stream = new CUstream_st; });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return enter_call();
}

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) {
  return enter_call();
}

cudaError_t cudaStreamWaitEvent(cudaStream_t /*stream*/, cudaEvent_t /*event*/,
                                unsigned /*flags*/) {
  return enter_call();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return call([&] { *event = new CUevent_st; });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return enter_call();
}

cudaError_t cudaEventRecord(cudaEvent_t /*event*/, cudaStream_t /*stream*/) {
  return enter_call();
}

cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/) {
  return enter_call();
}

// NOLINTEND(readability-identifier-naming)
