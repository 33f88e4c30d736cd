#include <algorithm>

#include "codec/engine/host.hpp"
#include "gst/common/gpu_failure.hpp"
#include "gst/common/processor.hpp"
#include "gst/memory/cuda_memory.hpp"
#include "gst/memory/pinned_memory.hpp"

namespace cudaintra::gst {
namespace {

class GpuProcessor final : public Processor {
 public:
  explicit GpuProcessor(GstElement* element)
      : Processor(element), cuda_memory_(make_cuda_memory(element)) {}

  void open(int device_id) override {
    try {
      find_context(device_id);
    } catch (const Error& error) {
      // A user who names a GPU gets the error itself.
      if (device_id < 0 && cuda::has_gpu()) note_gpu_failure(error.what());
      throw;
    }
    LOG_AT(log_, info, "device: ", cuda::describe(*context_),
           device_id >= 0 ? ", which device-id names" : ", since device-id names none",
           in_private_context_ ? "; GStreamer has no CUDA context, so output is in system memory"
                               : "; in the pipeline's CUDA context");
  }

  void close() override {
    system_memory_.stop();
    context_.reset();
    if (cuda_memory_) cuda_memory_->leave();
  }

  std::unique_ptr<Backend> make_backend(const Codec& codec, const Limits& limits) override {
    system_memory_.start(context_, host_budget(limits));
    auto backend = cuda::make_backend(codec, context_, limits);
    uploads_input_ = backend->uploads_input();
    return backend;
  }

  std::unique_ptr<Backend> make_coder(const Limits& limits) override {
    return cuda::make_coder(context_, limits);
  }

  [[nodiscard]] std::optional<DeviceAccess> access_to(GstBuffer* buffer) const override {
    return in_private_context_ ? std::nullopt : cuda_memory_->access_to(buffer);
  }

  std::shared_ptr<HostPool> make_input_memory(const Limits& limits) override {
    if (!uploads_input_) return nullptr;
    auto pool = std::make_shared<HostPool>();
    pool->pin_with(std::bind_front(cuda::map_pinned, context_), host_budget(limits));
    return pool;
  }

  std::vector<OutputMemory*> memories() override {
    if (!cuda_memory_ || in_private_context_) return {&system_memory_};
    return {cuda_memory_.get(), &system_memory_};
  }

  void set_context(GstContext* context, int device_id) override {
    if (cuda_memory_) cuda_memory_->set_context(context, device_id);
  }

  bool answer_context_query(GstQuery* query) override {
    return cuda_memory_ && cuda_memory_->answer_context_query(query);
  }

 private:
  void find_context(int device_id) {
    if (cuda_memory_) context_ = cuda_memory_->join(device_id);
    in_private_context_ = context_ == nullptr;
    // Where GStreamer found no GPU this finds none either, but it says why.
    if (in_private_context_) context_ = cuda::Context::primary(std::max(device_id, 0));
  }

  std::unique_ptr<CudaMemory> cuda_memory_;
  std::shared_ptr<cuda::Context> context_;
  PinnedMemory system_memory_;
  bool in_private_context_ = false, uploads_input_ = false;
};

}  // namespace

std::unique_ptr<Processor> make_gpu_processor(GstElement* element) {
  return std::make_unique<GpuProcessor>(element);
}

}  // namespace cudaintra::gst
