#include "cuda/cuda.hpp"
#include "tests/codec/backend_test.hpp"
#include "tests/support/gpu.hpp"

namespace cudaintra::test {

std::string why_no_backend() {
  return why_no_gpu();
}

std::unique_ptr<Backend> make_backend(const Limits& limits, const Codec& codec) {
  return cuda::make_backend(codec, cuda::Context::primary(0), limits);
}

std::unique_ptr<Backend> make_coder(const Limits& limits) {
  return cuda::make_coder(cuda::Context::primary(0), limits);
}

}  // namespace cudaintra::test
