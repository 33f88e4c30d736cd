// What tests can see of the emulated device, and do to it.
#pragma once

#include <atomic>
#include <cstdint>

namespace cudaintra::emulation {

struct Device {
  std::atomic<uint64_t> calls = 0;
  /// The call that brings `calls` to this number fails. Zero for none.
  std::atomic<uint64_t> failing_call = 0;
  std::atomic<uint64_t> allocations = 0;
  std::atomic<uint64_t> device_bytes = 0, peak_device_bytes = 0;
};

Device& device();

}  // namespace cudaintra::emulation
