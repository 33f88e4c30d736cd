#pragma once

#include <stdexcept>

#include "tests/bench/harness.hpp"

#ifdef CUDAINTRA_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace cudaintra::bench {

/// The clip, or with `--input=pinned` a copy of it in pinned memory.
inline Clip in_input_memory(const Arguments& arguments, const Clip& clip) {
  if (arguments.all("input").empty() || arguments.text("input") != "pinned") return clip;
  return clip.copied_with([]([[maybe_unused]] size_t bytes) -> std::shared_ptr<void> {
#ifdef CUDAINTRA_HAVE_CUDA
    void* data = nullptr;
    if (cudaHostAlloc(&data, bytes, cudaHostAllocPortable) == cudaSuccess)
      return {data, cudaFreeHost};
#endif
    throw std::runtime_error("cannot pin a frame");
  });
}

}  // namespace cudaintra::bench
