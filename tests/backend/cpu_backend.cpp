#include "codec/j2k/j2k.hpp"
#include "tests/backend/backend_test.hpp"

std::unique_ptr<cudaintra::Backend> cudaintra::test::make_backend(const Limits& limits) {
  return j2k::make_cpu_backend(limits);
}
