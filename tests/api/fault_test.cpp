// What only the emulated device can show: a GPU that fails, or is short of memory.
#include <future>

#include "tests/api/encoder.hpp"
#include "tests/cuda/emulation/device.hpp"

namespace cudaintra::test {

using emulation::device;

void while_held(void* /*stream*/, const std::function<void()>& body) {
  device().is_held = true;
  auto done = std::async(std::launch::async, body);
  EXPECT_EQ(done.wait_for(std::chrono::seconds(60)), std::future_status::ready);
  device().let_go();
  done.get();
}

namespace {

class Faults : public LibraryTest {
 protected:
  void TearDown() override {
    device().failing_call = 0;
    device().stays_failed = false;
    device().capacity = UINT64_MAX;
  }

  struct Attempt {
    cudaintra_status status = CUDAINTRA_OK;
    bool has_failed = false;
    uint64_t quarantined_bytes = 0, leaked_bytes = 0;
  };

  /// A decoder's whole life, in which the device fails at one call.
  Attempt run_with_failing_call(uint64_t call) {
    auto options = sized<cudaintra_decoder_options>();
    options.max_images = 1;
    decoder_.reset();
    Attempt attempt;
    const uint64_t bytes_before = device().device_bytes;
    device().failing_call = device().calls + call;
    try {
      restart(options);
      const BatchPtr batch = read(images_);
      const SubmissionPtr submission = submit(batch);
      const cudaintra_status ordered = cudaintra_submission_stream_wait(submission.get(), nullptr);
      attempt.status = std::max(ordered, cudaintra_submission_wait(submission.get()));
      attempt.quarantined_bytes = counter("quarantined-bytes");
      for (size_t i = 0; i < images_.size(); ++i) expect_right_or_failed(batch, submission, i);
    } catch (const Refusal& refusal) {
      attempt.status = refusal.status;
    }
    decoder_.reset();
    attempt.has_failed = device().calls >= device().failing_call.exchange(0);
    attempt.leaked_bytes = device().device_bytes - bytes_before;
    return attempt;
  }

  /// Makes no call to the device, whose memory is the host's.
  void expect_right_or_failed(const BatchPtr& batch, const SubmissionPtr& submission,
                              size_t index) {
    const cudaintra_image image = image_of(submission, index);
    if (image.status != CUDAINTRA_OK) {
      EXPECT_STRNE(image.message, "");
      return;
    }
    const auto* data =
        static_cast<uint8_t*>(cudaintra_submission_data(submission.get(), image.group));
    EXPECT_EQ(Data(data, data + group_of(batch, image.group).image_bytes),
              pack(images_[index].source, 1));
  }

  const std::vector<Image> images_{make_j2k({10, 6, 1}, 1), make_jxr(16, 16, 2)};
};
INSTANTIATE_FOR_BACKENDS(Faults, CUDAINTRA_BACKEND_CUDA);

TEST_P(Faults, EachFailedCallIsAnErrorThatLeaksNothing) {
  unsigned errors = 0;
  for (uint64_t call = 1;; ++call) {
    const Attempt attempt = run_with_failing_call(call);
    ASSERT_EQ(attempt.leaked_bytes, 0U) << "call " << call;
    if (attempt.status == CUDAINTRA_OK && !attempt.has_failed) break;
    // The last calls free things, and have no one to tell.
    if (attempt.status == CUDAINTRA_OK) continue;
    ASSERT_EQ(attempt.status, CUDAINTRA_DEVICE_ERROR) << "call " << call;
    ++errors;
  }
  EXPECT_GT(errors, 50U);
}

TEST_P(Faults, ADeviceThatStaysFailedGetsItsMemoryQuarantined) {
  device().stays_failed = true;
  unsigned uncertain = 0;
  for (uint64_t call = 1;; ++call) {
    const Attempt attempt = run_with_failing_call(call);
    if (!attempt.has_failed) break;
    const bool is_uncertain = attempt.status == CUDAINTRA_COMPLETION_UNCERTAIN;
    ASSERT_TRUE(is_uncertain || attempt.status == CUDAINTRA_DEVICE_ERROR ||
                attempt.status == CUDAINTRA_OK)
        << "call " << call;
    ASSERT_EQ(attempt.quarantined_bytes > 0, is_uncertain) << "call " << call;
    ASSERT_EQ(attempt.leaked_bytes > 0, is_uncertain) << "call " << call;
    uncertain += is_uncertain ? 1 : 0;
  }
  EXPECT_GT(uncertain, 20U);
}

TEST_P(Faults, ADecoderOutlivesAFailureThatSettled) {
  const BatchPtr batch = read(images_);
  expect_sources(images_, batch, submit(batch));
  // Threads order the calls in many ways, and some calls may fail harmlessly.
  cudaintra_status status = CUDAINTRA_OK;
  for (uint64_t call = 8; call < 24 && status == CUDAINTRA_OK; ++call) {
    device().failing_call = device().calls + call;
    status = cudaintra_submission_wait(submit(batch).get());
  }
  EXPECT_EQ(status, CUDAINTRA_DEVICE_ERROR);
  expect_sources(images_, batch, submit(batch));
}

TEST_P(Faults, ALackOfMemoryShrinksTheBatch) {
  for (const Image& image : {make_j2k({96, 64}, 1), make_jxr(96, 64, 2)}) {
    restart();
    const auto images = repeat({image}, 40);
    const BatchPtr batch = read(images);
    const size_t bytes = images.size() * group_of(batch, 0).image_bytes;
    const auto memory = allocate(bytes, 0);
    device().capacity = device().device_bytes + (1 << 20);
    expect_sources(images, batch, submit(batch, {dense_output(memory.get(), bytes)}));
    EXPECT_GT(counter("memory-shortages"), 0U);
    EXPECT_LT(counter("largest-batch"), 10U);
    device().capacity = UINT64_MAX;
  }
}

TEST_P(Faults, AnImageThatCannotFitAloneFailsAlone) {
  const std::vector images{images_[0], make_j2k({610, 400}, 1), images_[0]};
  const BatchPtr batch = read(images);
  device().capacity = device().device_bytes + (2 << 20);
  const SubmissionPtr submission = submit(batch);
  EXPECT_EQ(cudaintra_submission_wait(submission.get()), CUDAINTRA_SOME_FAILED);
  EXPECT_EQ(image_of(submission, 1).status, CUDAINTRA_OUT_OF_MEMORY);
  EXPECT_TRUE(std::string(image_of(submission, 1).message).starts_with("out of GPU memory"));
  for (const size_t i : {0, 2}) EXPECT_EQ(pixels(batch, submission, i), pack(images[i].source, 1));
}

TEST_P(Faults, AnotherDecodersIdleMemoryIsGivenUp) {
  const std::vector large{make_j2k({200, 160}, 1)};
  const BatchPtr batch = read(large);
  expect_sources(large, batch, submit(batch));
  const DecoderPtr idle = std::move(decoder_);
  restart();
  device().capacity = device().device_bytes.load();
  expect_sources(images_, read(images_), submit(read(images_)));
}

TEST_P(Faults, ACallersContextTakesOnlyItsOwnMemory) {
  int context = 0;
  auto options = sized<cudaintra_decoder_options>();
  options.context = &context;
  restart(options);
  const std::vector images{images_[0]};
  const BatchPtr batch = read(images);
  expect_sources(images, batch, submit(batch));
  const auto primary = allocate(60, 0);
  EXPECT_THROW(static_cast<void>(submit(batch, {dense_output(primary.get(), 60)})), Refusal);
  EXPECT_STREQ(cudaintra_last_error(),
               "output 0: the memory belongs to another CUDA context or device");
  decoder_.reset();
}

class EncoderFaults : public EncoderTest {
 protected:
  void TearDown() override {
    device().failing_call = 0;
    device().capacity = UINT64_MAX;
  }

  const Data samples_ = pack(make_picture({32, 16}, 1), 1);
  const std::vector<cudaintra_picture> pictures_{picture_at(samples_.data(), 32, 16)};
};
INSTANTIATE_FOR_BACKENDS(EncoderFaults, CUDAINTRA_BACKEND_CUDA);

TEST_P(EncoderFaults, AFailedCallGivesAnErrorOrTheRightBytes) {
  const Data expected = result(encode(pictures_), 0);
  unsigned failures = 0;
  for (uint64_t call = 1, calls = 1; call <= calls; ++call) {
    const uint64_t before = device().calls;
    device().failing_call = before + call;
    const EncodingPtr encoding = encode(pictures_);
    const cudaintra_status status = cudaintra_encoding_wait(encoding.get());
    calls = device().calls - before;
    failures += status == CUDAINTRA_DEVICE_ERROR ? 1 : 0;
    EXPECT_TRUE(status == CUDAINTRA_DEVICE_ERROR || result(encoding, 0) == expected) << call;
  }
  EXPECT_GT(failures, 10U);
}

TEST_P(EncoderFaults, ShortOfMemoryItTakesFewerAtOnce) {
  const Data expected = result(encode(pictures_), 0);
  device().capacity = device().device_bytes.load();
  const EncodingPtr encoding = encode(std::vector(30, pictures_[0]));
  for (size_t i = 0; i < 30; ++i) EXPECT_EQ(result(encoding, i), expected);
}

}  // namespace
}  // namespace cudaintra::test
