#include "gst/common/processor.hpp"

namespace cudaintra::gst {

#ifdef HAVE_CUDA
constexpr bool kHasGpuProcessor = true;
#else
constexpr bool kHasGpuProcessor = false;
#endif

std::unique_ptr<Processor> make_processor(bool on_gpu, GstElement* element) {
  if constexpr (kHasGpuProcessor) {
    if (on_gpu) return make_gpu_processor(element);
  }
  return std::make_unique<Processor>(element);
}

}  // namespace cudaintra::gst
