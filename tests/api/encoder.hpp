// The library's encoder, as its tests use it.
#pragma once

#include "tests/api/library.hpp"

namespace cudaintra::test {

using EncodingPtr = std::shared_ptr<cudaintra_encoding>;

class EncoderTest : public LibraryTest {
 protected:
  void SetUp() override {
    LibraryTest::SetUp();
    if (!IsSkipped()) restart_encoder();
  }

  void restart_encoder(cudaintra_encoder_options options = sized<cudaintra_encoder_options>()) {
    options.backend = GetParam();
    encoder_.reset();
    cudaintra_encoder* made = nullptr;
    check(cudaintra_encoder_create(&options, &made));
    encoder_.reset(made, cudaintra_encoder_destroy);
  }

  /// Planar RGB of 8 bits.
  static cudaintra_picture picture_at(const void* data, uint32_t width, uint32_t height,
                                      cudaintra_memory memory = CUDAINTRA_MEMORY_HOST) {
    auto picture = sized<cudaintra_picture>();
    picture.width = width;
    picture.height = height;
    picture.channel_count = 3;
    picture.color = CUDAINTRA_COLOR_RGB;
    picture.memory = memory;
    picture.data = data;
    picture.size = size_t{3} * width * height;
    return picture;
  }

  [[nodiscard]] EncodingPtr encode(const std::vector<cudaintra_picture>& pictures,
                                   const cudaintra_encode_settings* settings = nullptr,
                                   void* stream = nullptr) const {
    cudaintra_encoding* made = nullptr;
    check(cudaintra_encode(encoder_.get(), settings, pictures.data(), pictures.size(), stream,
                           &made));
    return {made, cudaintra_encoding_destroy};
  }

  /// Both wait.
  static cudaintra_encoded_image outcome(const EncodingPtr& encoding, size_t index) {
    cudaintra_encoding_wait(encoding.get());
    auto image = sized<cudaintra_encoded_image>();
    check(cudaintra_encoding_image(encoding.get(), index, &image));
    return image;
  }

  static Data result(const EncodingPtr& encoding, size_t index) {
    const cudaintra_encoded_image image = outcome(encoding, index);
    EXPECT_STREQ(image.message, "");
    const auto* bytes = static_cast<const uint8_t*>(image.data);
    return {bytes, bytes + image.size};
  }

  std::shared_ptr<cudaintra_encoder> encoder_;
};

}  // namespace cudaintra::test
