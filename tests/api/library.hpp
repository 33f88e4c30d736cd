// The library as its tests use it: through the C interface alone.
#pragma once

#include <gtest/gtest.h>

#include "api/cudaintra.h"
#include "tests/api/device.hpp"
#include "tests/support/jxrlib.hpp"
#include "tests/support/openjpeg.hpp"

namespace cudaintra::test {

using DecoderPtr = std::unique_ptr<cudaintra_decoder, decltype(&cudaintra_decoder_destroy)>;
using BatchPtr = std::shared_ptr<cudaintra_batch>;
using SubmissionPtr = std::shared_ptr<cudaintra_submission>;

template <typename Struct>
Struct sized() {
  Struct value{};
  value.struct_size = sizeof(Struct);
  return value;
}

struct Refusal : std::runtime_error {
  explicit Refusal(cudaintra_status refused)
      : std::runtime_error(cudaintra_last_error()), status(refused) {}
  cudaintra_status status;
};

/// Throws Refusal unless the status is CUDAINTRA_OK.
void check(cudaintra_status status);

/// A lossless file, and what it was made from.
struct Image {
  Data file;
  Picture source;
};

Image make_j2k(const Shape& shape, unsigned seed);
Image make_jxr(uint32_t width, uint32_t height, unsigned seed);
/// `count` of the images, in turn.
std::vector<Image> repeat(const std::vector<Image>& images, size_t count);

/// The samples as a dense output holds them.
Data pack(const Picture& picture, size_t sample_bytes, cudaintra_layout layout = CUDAINTRA_PLANAR);

std::vector<cudaintra_input> inputs_of(const std::vector<Image>& images);
cudaintra_group group_of(const BatchPtr& batch, size_t index);
cudaintra_image image_of(const BatchPtr& batch, size_t index);
cudaintra_image image_of(const SubmissionPtr& submission, size_t index);
cudaintra_output dense_output(void* data, size_t size);

/// The parameter is the backend.
class LibraryTest : public testing::TestWithParam<cudaintra_backend> {
 protected:
  void SetUp() override;

  void restart(cudaintra_decoder_options options = sized<cudaintra_decoder_options>());
  [[nodiscard]] bool is_cuda() const { return GetParam() == CUDAINTRA_BACKEND_CUDA; }
  [[nodiscard]] uint64_t counter(const char* name) const;

  [[nodiscard]] BatchPtr read(const std::vector<cudaintra_input>& inputs,
                              decltype(cudaintra_inspect) reader = cudaintra_inspect) const;
  [[nodiscard]] BatchPtr read(const std::vector<Image>& images) const {
    return read(inputs_of(images));
  }
  [[nodiscard]] SubmissionPtr submit(const BatchPtr& batch,
                                     const std::vector<cudaintra_output>& outputs = {},
                                     void* stream = nullptr) const;

  /// In the backend's own kind of memory.
  [[nodiscard]] std::shared_ptr<uint8_t> allocate(size_t bytes, uint8_t fill) const;
  [[nodiscard]] Data fetch(const void* memory, size_t bytes) const;
  /// One image of a dense output there.
  [[nodiscard]] Data pixels(const BatchPtr& batch, const SubmissionPtr& submission,
                            size_t index) const;
  /// Waits, and compares planar 8-bit images with their sources.
  void expect_sources(const std::vector<Image>& images, const BatchPtr& batch,
                      const SubmissionPtr& submission) const;

  DecoderPtr decoder_{nullptr, cudaintra_decoder_destroy};
};

#define INSTANTIATE_FOR_BACKENDS(suite, ...)                                             \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(__VA_ARGS__), [](const auto& test) { \
    return std::string(test.param == CUDAINTRA_BACKEND_CUDA ? "cuda" : "cpu");           \
  })

}  // namespace cudaintra::test
