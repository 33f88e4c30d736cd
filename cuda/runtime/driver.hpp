// The few driver calls that the CUDA runtime has no equivalent for. The driver is loaded on first
// use, so that the plugin loads without one.
#pragma once

#include <cstdint>
#include <memory>

namespace cudaintra::cuda::driver {

inline constexpr const char* kForkedAdvice =
    "CUDA cannot be used in a child of fork once the parent has used it; start the child with exec "
    "(in Python, with the start method spawn), or decode on the CPU";

/// Whether the machine has an NVIDIA GPU, usable or not, that the user has not hidden from CUDA.
/// Goes by what the driver has said so far, and does not call it.
bool has_gpu();

/// The result points at the CUcontext, and releases it when dropped. Throws Error.
std::shared_ptr<void> retain_primary_context(int device);

/// Throws Error.
void push_context(void* context);
void pop_context() noexcept;

/// Makes the CUevent stand for the work queued on all streams of the context, which is current. A
/// driver older than 555 waits for that work instead. Throws Error.
void record_all_work(void* context, void* event);

/// All zero for memory that CUDA does not know.
struct PointerFacts {
  bool is_on_device = false, is_managed = false, is_pinned = false;
  void* context = nullptr;
  int device = 0;
  /// Of the allocation.
  uintptr_t begin = 0;
  size_t size = 0;
};

/// Throws Error.
PointerFacts describe_pointer(const void* address);

}  // namespace cudaintra::cuda::driver
