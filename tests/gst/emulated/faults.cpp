#include "tests/cuda/emulation/device.hpp"

/// The prefix gets it exported from the plugin.
extern "C" cudaintra::emulation::Device* gst_plugin_cudaintra_emulated_device() {
  return &cudaintra::emulation::device();
}
