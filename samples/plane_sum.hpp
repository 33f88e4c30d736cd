// The application's own GPU work, for cuda_consumer.cpp.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

/// One component of a frame. Distances are in bytes.
struct Plane {
  const uint8_t* data;
  int width, height;
  size_t pitch, pixel_stride;
  bool is_16_bit;

  [[nodiscard]] __host__ __device__ unsigned at(int x, int y) const {
    const uint8_t* sample = data + y * pitch + x * pixel_stride;
    return is_16_bit ? sample[0] | sample[1] << 8 : sample[0];
  }
};

/// Adds up a plane's samples on a stream of its own, in the context that is current.
class PlaneSum {
 public:
  PlaneSum();
  ~PlaneSum();
  PlaneSum(const PlaneSum&) = delete;
  PlaneSum& operator=(const PlaneSum&) = delete;

  /// Has finished reading the plane when it returns.
  uint64_t operator()(const Plane& plane);

 private:
  cudaStream_t stream_ = nullptr;
  void* total_ = nullptr;
};
