#include "cuda/runtime/driver.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <fstream>

#include "codec/base/error.hpp"

namespace cudaintra::cuda::driver {
namespace {

constexpr int kNeverStarted = -1;
/// What cuInit returned.
constinit std::atomic<int> start_result = kNeverStarted;

bool pci_bus_has_gpu() {
  constexpr unsigned kNvidia = 0x10DE, kDisplayControllers = 0x03;
  std::error_code ignored;
  for (const auto& device : std::filesystem::directory_iterator("/sys/bus/pci/devices", ignored)) {
    unsigned vendor = 0, device_class = 0;
    std::ifstream(device.path() / "vendor") >> std::hex >> vendor;
    std::ifstream(device.path() / "class") >> std::hex >> device_class;
    if (vendor == kNvidia && device_class >> 16 == kDisplayControllers) return true;
  }
  return false;
}

class Driver {
  // First, because the initialisers below use it.
  void* library_ = open();

 public:
  Driver() {
    const CUresult result = find<decltype(cuInit)>("cuInit")(0);
    start_result = result;
    check(result, "starting the NVIDIA driver");
    check_version();
  }

  void check(CUresult result, const char* what) const {
    if (result == CUDA_SUCCESS) return;
    // Every call follows cuInit, so this is how the driver says that another library's use of it
    // came before a fork.
    if (result == CUDA_ERROR_NOT_INITIALIZED) {
      fail(Fault::device, what, " failed with an initialization error. ", kForkedAdvice);
    }
    const char* text = nullptr;
    error_string(result, &text);
    fail(Fault::device, what, " failed: ", text != nullptr ? text : "unknown error");
  }

  decltype(cuGetErrorString)* const error_string =
      find<decltype(cuGetErrorString)>("cuGetErrorString");
  decltype(cuDeviceGet)* const get_device = find<decltype(cuDeviceGet)>("cuDeviceGet");
  decltype(cuDevicePrimaryCtxRetain)* const retain =
      find<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  decltype(cuDevicePrimaryCtxRelease)* const release =
      find<decltype(cuDevicePrimaryCtxRelease)>("cuDevicePrimaryCtxRelease_v2");
  decltype(cuCtxPushCurrent)* const push = find<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2");
  decltype(cuCtxPopCurrent)* const pop = find<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2");
  decltype(cuPointerGetAttributes)* const pointer_attributes =
      find<decltype(cuPointerGetAttributes)>("cuPointerGetAttributes");
  CUresult (*const synchronize)() = find<CUresult()>("cuCtxSynchronize");
  /// Null before CUDA 12.5.
  using Record = CUresult(CUcontext, CUevent);
  Record* const record = reinterpret_cast<Record*>(dlsym(library_, "cuCtxRecordEvent"));

 private:
  static void* open() {
    void* library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library == nullptr) fail(Fault::device, "no NVIDIA driver is installed (", dlerror(), ")");
    return library;
  }

  void check_version() const {
    constexpr int kMajor = CUDA_VERSION / 1000;
    int version = 0;
    check(find<decltype(cuDriverGetVersion)>("cuDriverGetVersion")(&version), "asking the driver");
    if (version / 1000 >= kMajor) return;
    fail(Fault::device, "the NVIDIA driver is too old: it supports CUDA ", version / 1000, ".",
         version % 1000 / 10, ", and this build needs CUDA ", kMajor,
         kMajor == 12   ? " (driver 525 or newer)"
         : kMajor == 13 ? " (driver 580 or newer)"
                        : "");
  }

  template <typename Function>
  Function* find(const char* name) const {
    void* symbol = dlsym(library_, name);
    if (symbol == nullptr) fail(Fault::device, "the NVIDIA driver is too old: it lacks ", name);
    return reinterpret_cast<Function*>(symbol);
  }
};

const Driver& loaded() {
  static const Driver driver;
  return driver;
}

}  // namespace

bool has_gpu() {
  const int result = start_result;
  if (result == kNeverStarted || result == CUDA_ERROR_STUB_LIBRARY) return pci_bus_has_gpu();
  return result != CUDA_ERROR_NO_DEVICE;
}

std::shared_ptr<void> retain_primary_context(int device) {
  const Driver& driver = loaded();
  CUdevice handle = 0;
  driver.check(driver.get_device(&handle, device), concat("finding GPU ", device).c_str());
  CUcontext context = nullptr;
  driver.check(driver.retain(&context, handle), "creating a CUDA context");
  return {context, [&driver, handle](void*) { driver.release(handle); }};
}

void push_context(void* context) {
  loaded().check(loaded().push(static_cast<CUcontext>(context)), "entering the CUDA context");
}

void pop_context() noexcept {
  CUcontext popped = nullptr;
  loaded().pop(&popped);
}

void record_all_work(void* context, void* event) {
  const Driver& driver = loaded();
  driver.check(driver.record != nullptr
                   ? driver.record(static_cast<CUcontext>(context), static_cast<CUevent>(event))
                   : driver.synchronize(),
               "marking the context's work");
}

PointerFacts describe_pointer(const void* address) {
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_CONTEXT,          CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  PointerFacts facts;
  unsigned type = 0;
  unsigned is_managed = 0;
  std::array<void*, attributes.size()> values{&type,         &is_managed,  &facts.context,
                                              &facts.device, &facts.begin, &facts.size};
  loaded().check(loaded().pointer_attributes(attributes.size(), attributes.data(), values.data(),
                                             reinterpret_cast<CUdeviceptr>(address)),
                 "asking about a pointer");
  facts.is_on_device = type == CU_MEMORYTYPE_DEVICE;
  facts.is_managed = is_managed != 0;
  facts.is_pinned = type == CU_MEMORYTYPE_HOST && !facts.is_managed;
  return facts;
}

}  // namespace cudaintra::cuda::driver
