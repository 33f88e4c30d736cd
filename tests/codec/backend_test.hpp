// These tests run on every backend: each test program links them with its own `make_backend`.
#pragma once

#include <gtest/gtest.h>

#include <memory>

#include "codec/codecs.hpp"
#include "codec/engine/decode_job.hpp"
#include "codec/engine/ordered_stream.hpp"
#include "tests/support/process.hpp"
#include "tests/support/samples.hpp"

namespace cudaintra::test {

/// Empty if this machine can run the backend.
std::string why_no_backend();
std::unique_ptr<Backend> make_backend(const Limits& limits, const Codec& codec = j2k::kCodec);
std::unique_ptr<Backend> make_coder(const Limits& limits);

/// A job with host memory of its own. Its rows are padded, and the padding is checked.
struct TestJob : DecodeJob {
  /// Without a format name, it asks for the components. "" is the best format.
  static std::shared_ptr<TestJob> make(Data frame, const DecodeOptions& options = {},
                                       const char* format = nullptr, const ColorOptions& color = {},
                                       const Codec& codec = j2k::kCodec);

  /// The components, or the format's channels. Throws the job's error.
  [[nodiscard]] Picture picture() const;

  Data frame;
  std::vector<Data> planes;
};

class BackendTest : public testing::Test {
 protected:
  explicit BackendTest(const Codec& codec = j2k::kCodec) : codec_(codec) {}
  void SetUp() override;

  /// Decodes the jobs, as many at once as the stream lets in.
  void decode_all(const std::vector<std::shared_ptr<TestJob>>& jobs);
  /// Fails the test if the frame is reported damaged.
  Picture decode(const std::shared_ptr<TestJob>& job);

  const Codec& codec_;
  std::unique_ptr<OrderedStream> stream_;
};

}  // namespace cudaintra::test
