// What the programs that time nvJPEG2000 share.
#pragma once

#include <cuda_runtime_api.h>
#include <nvjpeg2k.h>

#include <cstdlib>
#include <stdexcept>

#include "codec/base/error.hpp"
#include "tests/bench/owned.hpp"

namespace cudaintra::bench {

inline void check(cudaError_t status, const char* action) {
  if (status != cudaSuccess) {
    throw std::runtime_error(concat("cannot ", action, ": ", cudaGetErrorString(status)));
  }
}

inline void check(nvjpeg2kStatus_t status, const char* action) {
  if (status != NVJPEG2K_STATUS_SUCCESS) {
    throw std::runtime_error(
        concat("nvJPEG2000 cannot ", action, ": status ", static_cast<int>(status)));
  }
}

/// Calls a function that returns its new object through a pointer.
template <typename Owner, typename Create>
Owner create(const char* action, Create function) {
  typename Owner::pointer object = nullptr;
  check(function(&object), action);
  return Owner(object);
}

using Stream = Owned<CUstream_st, cudaStreamDestroy>;

inline Stream make_stream() {
  return create<Stream>("create a stream", [](auto** out) {
    return cudaStreamCreateWithFlags(out, cudaStreamNonBlocking);
  });
}

/// Before CUDA starts. With the default of 8, streams share hardware queues and wait for each
/// other.
inline void allow_many_streams() {
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 1);
}

/// Of the library that is loaded, which need not be the one built against.
inline std::string nvjpeg2k_name() {
  const auto version = [](libraryPropertyType part) {
    int value = 0;
    check(nvjpeg2kGetProperty(part, &value), "tell its version");
    return value;
  };
  return concat("nvJPEG2000 ", version(MAJOR_VERSION), '.', version(MINOR_VERSION), '.',
                version(PATCH_LEVEL));
}

}  // namespace cudaintra::bench
