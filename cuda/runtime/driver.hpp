// The few driver calls that the CUDA runtime has no equivalent for. The driver is loaded on first
// use, so that the plugin loads without one.
#pragma once

#include <memory>

namespace cudaintra::cuda::driver {

/// The result points at the CUcontext, and releases it when dropped. Throws Error.
std::shared_ptr<void> retain_primary_context(int device);

/// Throws Error.
void push_context(void* context);
void pop_context() noexcept;

}  // namespace cudaintra::cuda::driver
