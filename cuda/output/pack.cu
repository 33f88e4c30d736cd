#include "cuda/output/pack.hpp"

#include "cuda/runtime/kernel.cuh"

namespace cudaintra::cuda {
namespace {

constexpr unsigned kThreads = 256;

__global__ void __launch_bounds__(kThreads) pack(const __grid_constant__ Packing packing) {
  const uint32_t blocks_across = ceil_div(packing.width, kThreads);
  const uint32_t x = blockIdx.x % blocks_across * kThreads + threadIdx.x;
  if (x < packing.width) packing.write_pixel(x, blockIdx.x / blocks_across);
}

}  // namespace

void launch_pack(const Packing& packing, cudaStream_t stream) {
  launch(pack, ceil_div(packing.width, kThreads) * packing.height, kThreads, stream, packing);
}

cudaError_t probe_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, pack);
}

}  // namespace cudaintra::cuda
