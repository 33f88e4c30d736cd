// A stand-in for libcuda.so.1 with just enough in it for GStreamer's CUDA contexts, streams and
// pools. As on the emulated GPU, device memory is host memory and all work is done at once.
#include <cuda.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace {

constexpr size_t kPitchAlignment = 512;

template <typename Handle>
CUresult create(Handle* handle, size_t bytes = 1) {
  void* memory = std::malloc(bytes);
  if (memory == nullptr) return CUDA_ERROR_OUT_OF_MEMORY;
  std::memset(memory, 0xA5, bytes);
  *handle = reinterpret_cast<Handle>(memory);
  return CUDA_SUCCESS;
}

template <typename Handle>
CUresult destroy(Handle handle) {
  std::free(reinterpret_cast<void*>(handle));
  return CUDA_SUCCESS;
}

template <typename Value>
CUresult answer(Value* out, Value value) {
  *out = value;
  return CUDA_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

/// How many frames are allocated, and how many a test allows.
std::atomic<int> emulated_frames = 0, emulated_most_frames = INT32_MAX;

CUresult cuGetErrorName(CUresult /*error*/, const char** text) {
  return answer(text, "emulated");
}
CUresult cuGetErrorString(CUresult error, const char** text) {
  return cuGetErrorName(error, text);
}

CUresult cuDeviceGetCount(int* count) {
  return answer(count, 1);
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return answer(device, ordinal);
}
CUresult cuDeviceGetName(char* name, int /*size*/, CUdevice /*device*/) {
  return answer(name, '\0');
}
CUresult cuDeviceCanAccessPeer(int* can, CUdevice /*device*/, CUdevice /*peer*/) {
  return answer(can, 0);
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  return answer(value,
                attribute == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT ? int{kPitchAlignment} : 0);
}

CUresult cuCtxCreate_v2(CUcontext* context, unsigned /*flags*/, CUdevice /*device*/) {
  return create(context);
}
CUresult cuCtxDestroy(CUcontext context) {
  return destroy(context);
}
CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  return create(stream);
}
CUresult cuStreamDestroy(CUstream stream) {
  return destroy(stream);
}

CUresult cuMemAllocHost(void** memory, size_t bytes) {
  return create(memory, bytes);
}
CUresult cuMemFreeHost(void* memory) {
  return destroy(memory);
}
CUresult cuMemFree(CUdeviceptr memory) {
  --emulated_frames;
  return destroy(memory);
}
CUresult cuMemAllocPitch(CUdeviceptr* memory, size_t* pitch, size_t width, size_t height,
                         unsigned /*element_size*/) {
  if (emulated_frames >= emulated_most_frames) return CUDA_ERROR_OUT_OF_MEMORY;
  ++emulated_frames;
  *pitch = (width + kPitchAlignment - 1) / kPitchAlignment * kPitchAlignment;
  return create(memory, *pitch * height);
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream /*stream*/) {
  const auto* from = static_cast<const char*>(copy->srcMemoryType == CU_MEMORYTYPE_HOST
                                                  ? copy->srcHost
                                                  : reinterpret_cast<void*>(copy->srcDevice));
  auto* to = static_cast<char*>(copy->dstMemoryType == CU_MEMORYTYPE_HOST
                                    ? copy->dstHost
                                    : reinterpret_cast<void*>(copy->dstDevice));
  for (size_t row = 0; row < copy->Height; ++row) {
    std::memcpy(to + row * copy->dstPitch, from + row * copy->srcPitch, copy->WidthInBytes);
  }
  return CUDA_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
