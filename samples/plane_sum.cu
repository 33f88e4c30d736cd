#include <stdexcept>

#include "samples/plane_sum.hpp"

namespace {

constexpr int kThreads = 256;

void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

/// A block for each row.
__global__ void add_rows(Plane plane, unsigned long long* total) {
  unsigned long long sum = 0;
  for (int x = threadIdx.x; x < plane.width; x += blockDim.x) sum += plane.at(x, blockIdx.x);
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(~0U, sum, distance);
  }
  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
}

}  // namespace

PlaneSum::PlaneSum() {
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  check(cudaMalloc(&total_, sizeof(uint64_t)));
}

PlaneSum::~PlaneSum() {
  cudaFree(total_);
  cudaStreamDestroy(stream_);
}

uint64_t PlaneSum::operator()(const Plane& plane) {
  uint64_t total = 0;
  check(cudaMemsetAsync(total_, 0, sizeof(total), stream_));
  add_rows<<<plane.height, kThreads, 0, stream_>>>(plane, static_cast<unsigned long long*>(total_));
  check(cudaGetLastError());
  check(cudaMemcpyAsync(&total, total_, sizeof(total), cudaMemcpyDeviceToHost, stream_));
  check(cudaStreamSynchronize(stream_));
  return total;
}
