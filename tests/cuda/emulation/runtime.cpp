#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <vector>

#include "codec/base/error.hpp"
#include "cuda/runtime/driver.hpp"
#include "tests/cuda/emulation/device.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.

struct CUstream_st {};
struct CUevent_st {
  std::chrono::steady_clock::time_point recorded;
};

using cudaintra::emulation::device;
using cudaintra::emulation::enter_call;

namespace {

thread_local std::vector<void*> pushed_contexts;

/// The device and pinned allocations, by their addresses.
struct Heap {
  std::mutex mutex;
  std::map<uintptr_t, cudaintra::cuda::driver::PointerFacts> blocks;
};

Heap& heap() {
  static auto* const instance = new Heap;
  return *instance;
}

cudaError_t wait_for_device() {
  const cudaError_t result = enter_call();
  if (result == cudaSuccess) device().is_held.wait(true);
  return result;
}

template <typename Action>
cudaError_t call(const Action& action) {
  const cudaError_t result = enter_call();
  if (result == cudaSuccess) action();
  return result;
}

void note_pinned(void* data, size_t size) {
  const auto begin = reinterpret_cast<uintptr_t>(data);
  const std::lock_guard lock(heap().mutex);
  heap().blocks[begin] = {false, false, true, pushed_contexts.back(), 0, begin, size};
}

/// Filled with a pattern, so that a read of what nothing wrote spoils the picture.
void* allocate(size_t size) {
  ++device().allocations;
  return std::memset(std::aligned_alloc(256, (size + 255) / 256 * 256), 0xCB, size);
}

}  // namespace

namespace cudaintra {

emulation::Device& emulation::device() {
  static Device instance;
  return instance;
}

int emulation::resident_groups() {
  return device().resident_groups;
}

cudaError_t emulation::enter_call() {
  if (pushed_contexts.empty()) {
    std::fputs("emulated runtime: a call was made with no current context\n", stderr);
    std::abort();
  }
  const uint64_t number = ++device().calls;
  const uint64_t failing = device().failing_call;
  const bool fails =
      number == failing || (device().stays_failed && failing != 0 && number > failing);
  return fails ? cudaErrorUnknown : cudaSuccess;
}

bool cuda::driver::has_gpu() {
  return true;
}

std::shared_ptr<void> cuda::driver::retain_primary_context(int device) {
  if (device != 0) fail(Fault::device, "finding GPU ", device, " failed: invalid device ordinal");
  static const auto primary = std::make_shared<int>();
  return primary;
}

void cuda::driver::push_context(void* context) {
  pushed_contexts.push_back(context);
}

void cuda::driver::pop_context() noexcept {
  pushed_contexts.pop_back();
}

void cuda::driver::record_all_work(void* /*context*/, void* event) {
  if (cudaEventRecord(static_cast<cudaEvent_t>(event), nullptr) != cudaSuccess)
    fail(Fault::device, "marking the context's work failed");
}

cuda::driver::PointerFacts cuda::driver::describe_pointer(const void* address) {
  const auto at = reinterpret_cast<uintptr_t>(address);
  const std::lock_guard lock(heap().mutex);
  const auto after = heap().blocks.upper_bound(at);
  if (after == heap().blocks.begin()) return {};
  const PointerFacts& block = std::prev(after)->second;
  return at - block.begin < block.size ? block : PointerFacts{};
}

}  // namespace cudaintra

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorInvalidValue ? "invalid argument" : "emulated failure";
}

cudaError_t cudaGetDevice(int* device) {
  return call([&] { *device = 0; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  return call([&] { *properties = {"emulated GPU", 9, 0, 2, device().is_integrated ? 1 : 0}; });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return call([&] {
    *free = device().free_bytes;
    *total = cudaintra::emulation::Device::kTotalBytes;
  });
}

cudaError_t cudaMalloc(void** data, size_t size) {
  if (const cudaError_t result = enter_call(); result != cudaSuccess) return result;
  const std::lock_guard lock(heap().mutex);
  if (device().device_bytes + size > device().capacity) return cudaErrorMemoryAllocation;
  *data = allocate(size);
  const auto begin = reinterpret_cast<uintptr_t>(*data);
  heap().blocks[begin] = {true, false, false, pushed_contexts.back(), 0, begin, size};
  const uint64_t held = device().device_bytes += size;
  if (held > device().peak_device_bytes) device().peak_device_bytes = held;
  return cudaSuccess;
}

cudaError_t cudaFree(void* data) {
  device().device_bytes -= cudaintra::cuda::driver::describe_pointer(data).size;
  return cudaFreeHost(data);
}

cudaError_t cudaHostAlloc(void** data, size_t size, unsigned /*flags*/) {
  return call([&] { note_pinned(*data = allocate(size), size); });
}

cudaError_t cudaHostRegister(void* data, size_t size, unsigned /*flags*/) {
  return call([&] { note_pinned(data, size); });
}

cudaError_t cudaHostUnregister(void* data) {
  const std::lock_guard lock(heap().mutex);
  heap().blocks.erase(reinterpret_cast<uintptr_t>(data));
  return enter_call();
}

cudaError_t cudaFreeHost(void* data) {
  const cudaError_t result = cudaHostUnregister(data);
  std::free(data);
  return result;
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t size, cudaMemcpyKind /*kind*/,
                            cudaStream_t /*stream*/) {
  return call([&] { std::memcpy(target, source, size); });
}

cudaError_t cudaMemcpy2DAsync(void* target, size_t target_pitch, const void* source,
                              size_t source_pitch, size_t width, size_t height,
                              cudaMemcpyKind /*kind*/, cudaStream_t /*stream*/) {
  return call([&] {
    for (size_t y = 0; y < height; ++y) {
      std::memcpy(static_cast<char*>(target) + y * target_pitch,
                  static_cast<const char*>(source) + y * source_pitch, width);
    }
  });
}

cudaError_t cudaMemsetAsync(void* target, int value, size_t size, cudaStream_t /*stream*/) {
  return call([&] { std::memset(target, value, size); });
}

cudaError_t cudaMemset2DAsync(void* target, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t /*stream*/) {
  return call([&] {
    for (size_t y = 0; y < height; ++y)
      std::memset(static_cast<char*>(target) + y * pitch, value, width);
  });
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
  return wait_for_device();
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

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
  return call([&] { event->recorded = std::chrono::steady_clock::now(); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/) {
  return wait_for_device();
}

cudaError_t cudaEventQuery(cudaEvent_t /*event*/) {
  const cudaError_t result = enter_call();
  return result == cudaSuccess && device().is_held ? cudaErrorNotReady : result;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call([&] {
    *milliseconds =
        std::chrono::duration<float, std::milli>(end->recorded - start->recorded).count();
  });
}

// NOLINTEND(readability-identifier-naming)
