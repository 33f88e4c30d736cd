// Any bytes end in a picture or an error on the CPU backends.
#include "codec/j2k/j2k.hpp"
#include "codec/jxr/jxr.hpp"
#include "tests/fuzz/decoding.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cudaintra;
  using test::AnyDecoder;
  static AnyDecoder decoder(j2k::make_cpu_backend(AnyDecoder::kLimits),
                            jxr::make_cpu_backend(AnyDecoder::kLimits));
  decoder.decode({data, size}, 1 << 13, 0);
  return 0;
}
