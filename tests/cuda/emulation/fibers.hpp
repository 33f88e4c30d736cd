// Runs a grid of CUDA threads as fibers on the calling thread, one thread block at a time.
#pragma once

#include <cstdint>
#include <functional>

namespace cudaintra::emulation {

struct Extent {
  constexpr Extent(unsigned along_x = 1, unsigned along_y = 1) : x(along_x), y(along_y) {}
  unsigned x, y;
};

/// Of the running kernel.
inline constinit thread_local Extent threadIdx, blockIdx,
    blockDim;  // NOLINT(readability-identifier-naming)

/// False if a GPU would refuse the sizes. Aborts if threads wait for others that never come.
bool run_grid(Extent grid, Extent block, const std::function<void()>& kernel);

/// These are for the running kernel.
void wait_for_block();
/// Waits for all 32 lanes, and returns what each gave. Valid until the next exchange.
const uint32_t* exchange_in_warp(uint32_t value);

}  // namespace cudaintra::emulation
