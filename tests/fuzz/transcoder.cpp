// Any bytes are refused, or become HTJ2K with the same samples, on the CPU and the emulated GPU
// alike.
#include <cstdlib>

#include "codec/j2k/encode/transcoding.hpp"
#include "cuda/cuda.hpp"
#include "tests/fuzz/decoding.hpp"

namespace cudaintra::test {
namespace {

constexpr uint64_t kMostPixels = 1 << 12;

/// Empty if the frame is refused.
j2k::Data transcode(OrderedStream& stream, Bytes frame) {
  const auto job = std::make_shared<j2k::TranscodeJob>();
  job->input = frame;
  job->max_pixels = kMostPixels;
  job->wrapping = j2k::Wrapping::jp2_file;
  stream.push(job);
  stream.pop();
  return {job->bytes().begin(), job->bytes().end()};
}

std::optional<Decoded> decode_whole(j2k::Data frame) {
  static AnyDecoder decoder;
  frame.resize(frame.size() + kChoiceBytes);
  return decoder.decode(frame, kMostPixels, 0);
}

void check(Bytes input) {
  constexpr Limits kLimits{.threads = 1};
  static OrderedStream cpu(j2k::make_cpu_coder(kLimits), kLimits);
  // Never destroyed: the emulation's thread-local state would be gone by then.
  static auto* const device =
      new OrderedStream(cuda::make_coder(cuda::Context::primary(0), kLimits), kLimits);
  // The seeds end in the decoders' choices.
  const j2k::Data frame(input.begin(), input.end() - std::min(input.size(), kChoiceBytes));
  const std::optional<Decoded> before = decode_whole(frame);
  if (!before) return;
  const j2k::Data recoded = transcode(cpu, frame);
  if (transcode(*device, frame) != recoded) std::abort();
  if (!recoded.empty() && decode_whole(recoded) != before) std::abort();
}

}  // namespace
}  // namespace cudaintra::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  cudaintra::test::check({data, size});
  return 0;
}
