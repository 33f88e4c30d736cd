// What only a real GPU can show: the order of work between streams.
#include <algorithm>
#include <thread>

#include "tests/api/encoder.hpp"
#include "tests/support/gate.hpp"

namespace cudaintra::test {

void while_held(void* stream, const std::function<void()>& body) {
  Gate gate;
  gate.close(static_cast<cudaStream_t>(stream), false);
  body();
  EXPECT_FALSE(gate.timed_out());
}

namespace {

class Ordering : public LibraryTest {};
INSTANTIATE_FOR_BACKENDS(Ordering, CUDAINTRA_BACKEND_CUDA);

// A fill that did not precede our writes would spoil the memory, and a copy that did not follow
// them would miss the pixels.
TEST_P(Ordering, WritesFollowOneStreamAndPrecedeAnother) {
  const auto images =
      repeat({make_j2k({48, 32}, 1), make_jxr(48, 32, 2), make_jxr(48, 32, 3)}, 400);
  Data expected;
  for (const Image& image : images)
    std::ranges::copy(pack(image.source, 1), back_inserter(expected));
  const BatchPtr batch = read(images);
  expect_sources(images, batch, submit(batch));

  const size_t bytes = expected.size();
  const auto memory = allocate(bytes, 0), copy = allocate(bytes, 0);
  const auto before = make_device_stream(), after = make_device_stream();
  const auto raw = [](const auto& stream) { return static_cast<cudaStream_t>(stream.get()); };
  const auto fill = [&] { check_cuda(cudaMemsetAsync(memory.get(), 1, bytes, raw(before))); };
  const auto snapshot = [&] {
    check_cuda(
        cudaMemcpyAsync(copy.get(), memory.get(), bytes, cudaMemcpyDeviceToDevice, raw(after)));
  };
  // The driver's own kernels are loaded on first use, too.
  fill();
  snapshot();
  check_cuda(cudaDeviceSynchronize());

  SubmissionPtr submission;
  while_held(before.get(), [&] {
    fill();
    submission = submit(batch, {dense_output(memory.get(), bytes)}, before.get());
    check(cudaintra_submission_stream_wait(submission.get(), after.get()));
    snapshot();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  });
  check_cuda(cudaStreamSynchronize(raw(after)));
  EXPECT_TRUE(fetch(copy.get(), bytes) == expected);
  EXPECT_TRUE(fetch(memory.get(), bytes) == expected);
}

TEST_P(Ordering, StreamOrderedMemoryIsADestination) {
  const std::vector images{make_j2k({48, 32}, 1)};
  const BatchPtr batch = read(images);
  const size_t bytes = group_of(batch, 0).image_bytes;
  void* memory = nullptr;
  check_cuda(cudaMallocAsync(&memory, bytes, cudaStreamPerThread));
  expect_sources(images, batch, submit(batch, {dense_output(memory, bytes)}, cudaStreamPerThread));
  check_cuda(cudaFreeAsync(memory, cudaStreamPerThread));
}

class EncoderOrdering : public EncoderTest {};
INSTANTIATE_FOR_BACKENDS(EncoderOrdering, CUDAINTRA_BACKEND_CUDA);

// Reading before the fill would encode zeros.
TEST_P(EncoderOrdering, ReadsFollowTheStream) {
  constexpr size_t kBytes = size_t{3} * 64 * 48;
  const auto memory = allocate(kBytes, 0);
  const std::vector pictures{picture_at(memory.get(), 64, 48, CUDAINTRA_MEMORY_DEVICE)};
  const auto stream = make_device_stream();
  result(encode(pictures), 0);
  EncodingPtr encoding;
  while_held(stream.get(), [&] {
    check_cuda(cudaMemsetAsync(memory.get(), 7, kBytes, static_cast<cudaStream_t>(stream.get())));
    encoding = encode(pictures, nullptr, stream.get());
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    EXPECT_EQ(cudaintra_encoding_poll(encoding.get()), CUDAINTRA_PENDING);
  });
  EXPECT_EQ(pack(opj_decode(result(encoding, 0)), 1), Data(kBytes, 7));
}

}  // namespace
}  // namespace cudaintra::test
