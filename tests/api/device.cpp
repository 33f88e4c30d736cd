#include "tests/api/device.hpp"

#include "cuda/runtime/handles.hpp"

namespace cudaintra::test {
namespace {

const std::shared_ptr<cuda::Context>& shared_context() {
  static const auto* const kept = new auto(cuda::Context::primary(0));
  return *kept;
}

const cuda::Context& context() {
  return *shared_context();
}

}  // namespace

std::shared_ptr<uint8_t> allocate_on_device(size_t bytes, uint8_t fill) {
  const cuda::ContextGuard guard(context());
  void* memory = nullptr;
  cuda::check(cudaMalloc(&memory, bytes), "allocating");
  cuda::check(cudaMemsetAsync(memory, fill, bytes, nullptr), "filling");
  cuda::check(cudaStreamSynchronize(nullptr), "filling");
  return {static_cast<uint8_t*>(memory),
          [](uint8_t* unused) { cuda::try_in(context(), [unused] { return cudaFree(unused); }); }};
}

std::shared_ptr<void> allocate_pinned(size_t bytes) {
  return cuda::allocate_pinned(shared_context(), bytes);
}

Data download(const void* memory, size_t bytes) {
  const cuda::ContextGuard guard(context());
  Data data(bytes);
  cuda::check(cudaMemcpyAsync(data.data(), memory, bytes, cudaMemcpyDeviceToHost, nullptr),
              "copying");
  cuda::check(cudaStreamSynchronize(nullptr), "copying");
  return data;
}

std::shared_ptr<void> make_device_stream() {
  const auto stream =
      std::make_shared<cuda::Stream>(cuda::make_stream(context(), cuda::Priority::normal));
  return {stream->get(), [stream](void*) { stream->reset(); }};
}

}  // namespace cudaintra::test
