#include "tools/processor.hpp"

#include <climits>

namespace cudaintra::tool {

Processor::Processor(const Arguments& arguments)
    : device_(static_cast<int>(arguments.number("--device", 0, SHRT_MAX))) {
  const std::string_view choice = arguments.option("--backend", "auto");
  if (choice != "auto" && choice != "cpu" && choice != "cuda") {
    throw UsageError(concat("--backend takes auto, cpu or cuda, not '", choice, "'"));
  }
  may_use_gpu_ = choice != "cpu";
  needs_gpu_ = choice == "cuda" || arguments.has("--device");
  if (needs_gpu_ && !may_use_gpu_) throw UsageError("--device names a GPU, but --backend is cpu");
}

void Processor::open_gpu() {
#ifdef CUDAINTRA_HAVE_CUDA
  if (!context_) context_ = cuda::Context::primary(device_);
#else
  fail(Fault::device, "this build has no CUDA support for device ", device_);
#endif
}

std::unique_ptr<Backend> Processor::make_backend(const Codec& codec) {
  try {
    if (may_use_gpu_) {
      open_gpu();
      return codec.make_cuda_backend(context_, {});
    }
  } catch (const Error& error) {
    if (needs_gpu_) throw std::runtime_error(concat("cannot use the GPU: ", error.what()));
    may_use_gpu_ = false;
    context_.reset();
  }
  return codec.make_cpu_backend({});
}

std::string Processor::name() const {
  return context_ ? context_->name() : "CPU";
}

}  // namespace cudaintra::tool
