#include "tests/cuda/emulation/device.hpp"

/// The prefix gets it exported from the plugin.
extern "C" void gst_plugin_cudaintra_fail_next_call() {
  auto& device = cudaintra::emulation::device();
  device.failing_call = device.calls + 1;
}
