// Stands in for libFuzzer: runs a target once on every file in the folders given.
#include <iostream>

#include "tests/support/process.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int argc, char** argv) {
  size_t inputs = 0;
  for (const char* folder : std::span(argv, argc).subspan(1)) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      std::cerr << entry.path().filename() << '\n';
      const cudaintra::test::Data bytes = cudaintra::test::read_file(entry);
      LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
      ++inputs;
    }
  }
  return inputs > 0 ? 0 : 1;
}
