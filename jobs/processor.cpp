#include "jobs/processor.hpp"

#include "codec/engine/host.hpp"
#include "codec/j2k/encode/coding.hpp"

namespace cudaintra::jobs {

Processor::Processor(Choice choice, int device, const Log& log)
    : choice_(choice), device_(device), limits_{.log = log} {
  if (choice == Choice::cpu) LOG_AT(log, info, "device: the CPU, as asked");
}

std::unique_ptr<Backend> Processor::make_gpu_backend([[maybe_unused]] const Codec* codec) {
#ifdef CUDAINTRA_HAVE_CUDA
  if (!context_) {
    context_ = cuda::Context::primary(device_);
    LOG_AT(log(), info, "device: ", cuda::describe(*context_),
           choice_ == Choice::gpu ? ", as asked" : ", since it is usable");
  }
  auto backend = codec != nullptr ? cuda::make_backend(*codec, context_, limits_)
                                  : cuda::make_coder(context_, limits_);
  memory_->pin_with(std::bind_front(cuda::map_pinned, context_), host_budget(limits_));
  return backend;
#else
  fail(Fault::device, "this build has no CUDA support for device ", device_);
#endif
}

std::unique_ptr<Backend> Processor::make_backend(const Codec* codec) {
  try {
    if (choice_ != Choice::cpu) return make_gpu_backend(codec);
  } catch (const Error& error) {
    if (choice_ == Choice::gpu)
      throw std::runtime_error(concat("cannot use the GPU: ", error.what()));
    LOG_AT(log(), warning, "device: the CPU, since the GPU cannot be used: ", error.what());
    choice_ = Choice::cpu;
    context_.reset();
  }
  return codec != nullptr ? codec->make_cpu_backend(limits_) : j2k::make_cpu_coder(limits_);
}

Processor::Stream Processor::open_stream(const Codec& codec) {
  std::unique_ptr<Backend> backend = make_backend(&codec);
  const bool can_check_only = backend->can_check_only();
  return {std::make_unique<OrderedStream>(std::move(backend), limits_), can_check_only};
}

std::unique_ptr<BulkQueue> Processor::open_queue(const Codec& codec) {
  return std::make_unique<BulkQueue>(make_backend(&codec), limits_);
}

std::unique_ptr<BulkQueue> Processor::open_coding_queue() {
  return std::make_unique<BulkQueue>(make_backend(nullptr), limits_);
}

std::string Processor::name() const {
  return context_ ? context_->name() : "CPU";
}

}  // namespace cudaintra::jobs
