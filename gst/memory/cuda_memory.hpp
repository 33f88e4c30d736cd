// Everything that needs GStreamer's CUDA library.
#pragma once

#include <memory>

#include "cuda/cuda.hpp"
#include "gst/memory/output_memory.hpp"

namespace cudaintra::gst {

/// Output into GstCudaMemory, in the CUDA context that the pipeline's elements share.
class CudaMemory : public OutputMemory {
 public:
  /// Finds or creates the pipeline's context. Null if GStreamer cannot; throws Error if our
  /// kernels cannot run in it.
  virtual std::shared_ptr<cuda::Context> join(int device_id) = 0;
  virtual void leave() = 0;
  /// Nothing, unless the buffer is in that context's memory.
  [[nodiscard]] virtual std::optional<DeviceAccess> access_to(GstBuffer* buffer) const = 0;
  /// These two may come from any thread.
  virtual void set_context(GstContext* context, int device_id) = 0;
  virtual bool answer_context_query(GstQuery* query) = 0;
};

/// Null in a build without GStreamer's CUDA library.
std::unique_ptr<CudaMemory> make_cuda_memory(GstElement* element);

}  // namespace cudaintra::gst
