// Times copies from the GPU to pinned memory: the ceiling for output to system memory.
#include <cuda_runtime_api.h>

#include <stdexcept>

#include "tests/bench/harness.hpp"
#include "tests/bench/owned.hpp"
#include "tests/bench/timing.hpp"

namespace cudaintra::bench {
namespace {

constexpr size_t kBytes = size_t{128} << 20;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void time_bus(const Arguments& /*arguments*/, const Clip& /*clip*/) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, kBytes));
  const Owned<void, cudaFree> device(memory);
  check(cudaMallocHost(&memory, kBytes));
  const Owned<void, cudaFreeHost> host(memory);
  const Seconds time = median_latency(
      [&] { check(cudaMemcpy(host.get(), device.get(), kBytes, cudaMemcpyDeviceToHost)); });
  report("name", "the bus");
  report("bytes_per_second", kBytes / time.count());
}

}  // namespace
}  // namespace cudaintra::bench

int main(int argc, char** argv) {
  return cudaintra::bench::run_program(argc, argv, cudaintra::bench::time_bus);
}
