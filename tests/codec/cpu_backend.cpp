#include "codec/j2k/encode/coding.hpp"
#include "tests/codec/backend_test.hpp"

namespace cudaintra::test {

std::string why_no_backend() {
  return "";
}

std::unique_ptr<Backend> make_backend(const Limits& limits, const Codec& codec) {
  return codec.make_cpu_backend(limits);
}

std::unique_ptr<Backend> make_coder(const Limits& limits) {
  return j2k::make_cpu_coder(limits);
}

}  // namespace cudaintra::test
