#include "tests/api/encoder.hpp"

namespace cudaintra::test {
namespace {

class Encoder : public EncoderTest {
 protected:
  [[nodiscard]] uint64_t count(const char* name) const {
    uint64_t value = 0;
    check(cudaintra_encoder_counter(encoder_.get(), name, &value));
    return value;
  }
};
INSTANTIATE_FOR_BACKENDS(Encoder, CUDAINTRA_BACKEND_CPU, CUDAINTRA_BACKEND_CUDA);

TEST_P(Encoder, EncodesWhatTheDecoderLeftInItsOwnMemory) {
  const std::vector images{make_j2k({264, 30}, 1), make_j2k({264, 30}, 2)};
  const SubmissionPtr submission = submit(read(images));
  check(cudaintra_submission_wait(submission.get()));
  const auto* pixels = static_cast<const uint8_t*>(cudaintra_submission_data(submission.get(), 0));
  const EncodingPtr encoding =
      encode({picture_at(pixels, 264, 30, CUDAINTRA_MEMORY_DEFAULT),
              picture_at(pixels + 3 * 264 * 30, 264, 30, CUDAINTRA_MEMORY_DEFAULT)});
  encoder_.reset();
  for (size_t i = 0; i < images.size(); ++i)
    EXPECT_TRUE(matches_peer(opj_decode(result(encoding, i)), images[i].source, true));
}

TEST_P(Encoder, TakesInterleavedSignedSamplesWithAPitchAndWritesAFile) {
  const Picture source = make_picture({21, 8, 4, {12, true}}, 1);
  Data samples = pack(source, 2, CUDAINTRA_INTERLEAVED);
  // The left 20 columns.
  const cudaintra_plane plane{samples.data(), samples.size(), size_t{21} * 4 * 2};
  cudaintra_picture picture = picture_at(nullptr, 20, 8);
  picture.size = 0;
  picture.channel_count = 4;
  picture.sample_type = CUDAINTRA_INT16;
  picture.depth = 12;
  picture.layout = CUDAINTRA_INTERLEAVED;
  picture.planes = &plane;
  picture.plane_count = 1;
  auto settings = sized<cudaintra_encode_settings>();
  settings.levels = CUDAINTRA_NO_LEVELS;
  EXPECT_EQ(opj_decode(result(encode({picture}, &settings), 0))[3].at(19, 7), source[3].at(19, 7));

  settings.container = CUDAINTRA_JPH;
  const std::vector<Image> file{{result(encode({picture}, &settings), 0), {}}};
  const BatchPtr batch = read(file);
  auto alpha = sized<cudaintra_channel>();
  check(cudaintra_batch_channel(batch.get(), 0, 3, &alpha));
  EXPECT_EQ(alpha.role, CUDAINTRA_ROLE_ALPHA);
  EXPECT_EQ(image_of(batch, 0).color, CUDAINTRA_COLOR_RGB);
}

TEST_P(Encoder, APictureThatTheSettingsDoNotSuitCostsNoOther) {
  const Data samples = pack(make_picture({}, 1), 1);
  std::vector pictures(3, picture_at(samples.data(), 64, 48));
  pictures[1].color = CUDAINTRA_COLOR_GREY;
  pictures[1].channel_count = 2;
  auto settings = sized<cudaintra_encode_settings>();
  settings.profile = CUDAINTRA_PROFILE_DICOM;
  const EncodingPtr encoding = encode(pictures, &settings);
  EXPECT_EQ(cudaintra_encoding_wait(encoding.get()), CUDAINTRA_SOME_FAILED);
  EXPECT_TRUE(
      std::string(cudaintra_last_error()).starts_with("image 1: the dicom profile forbids"));
  EXPECT_EQ(outcome(encoding, 1).status, CUDAINTRA_UNSUPPORTED);
  EXPECT_EQ(result(encoding, 0), result(encoding, 2));
  EXPECT_EQ(count("frames"), 2U);
  EXPECT_EQ(cudaintra_encoding_wait(encode({}).get()), CUDAINTRA_OK);
}

TEST_P(Encoder, RefusesWhatBreaksTheInterfacesRules) {
  const Data samples(size_t{3} * 64 * 48);
  const auto refusal = [&](const auto& spoil) -> std::string {
    cudaintra_picture picture = picture_at(samples.data(), 64, 48);
    auto settings = sized<cudaintra_encode_settings>();
    spoil(picture, settings);
    try {
      return encode({picture}, &settings) ? "taken" : "";
    } catch (const Refusal& error) {
      return error.status == CUDAINTRA_INVALID_ARGUMENT ? error.what() : "";
    }
  };
  EXPECT_EQ(refusal([](auto& picture, auto&) { --picture.size; }),
            "picture 0: a size of 3071 is too small for 3072 bytes");
  EXPECT_EQ(refusal([](auto& picture, auto&) { picture.depth = 9; }),
            "picture 0: its depth is more than its samples hold");
  EXPECT_EQ(refusal([](auto& picture, auto&) { picture.chroma_dx = 2; }),
            "picture 0: only planar YUV can be subsampled");
  EXPECT_EQ(refusal([](auto& picture, auto&) { picture.width = 0; }),
            "picture 0: it has no samples");
  EXPECT_EQ(refusal([](auto&, auto& settings) { settings.quality = 101; }),
            "the quality must be from 1 to 100");
  EXPECT_TRUE(refusal([](auto& picture, auto&) {
                picture.memory = CUDAINTRA_MEMORY_DEVICE;
              }).starts_with("picture 0: the"));
}

TEST_P(Encoder, TranscodesAndNamesADamagedInput) {
  std::vector images{make_j2k({}, 1), make_j2k({}, 2), make_jxr(16, 16, 3)};
  images[1].file.resize(900);
  const auto inputs = inputs_of(images);
  cudaintra_encoding* made = nullptr;
  check(cudaintra_transcode(encoder_.get(), CUDAINTRA_CODESTREAM, inputs.data(), inputs.size(),
                            &made));
  const EncodingPtr encoding(made, cudaintra_encoding_destroy);
  EXPECT_TRUE(matches_peer(opj_decode(result(encoding, 0)), images[0].source, true));
  EXPECT_EQ(outcome(encoding, 1).status, CUDAINTRA_DAMAGED);
  EXPECT_NE(outcome(encoding, 2).status, CUDAINTRA_OK);
}

TEST_P(Encoder, LargeFramesNeedNoCopyOnTheHostAndNoNewMemory) {
  Dice dice(1);
  Picture source = make_picture({320, 300}, 1);
  for (Samples& component : source) {
    for (int32_t& value : component.values) value = static_cast<int32_t>(dice.between(0, 255));
  }
  const Data samples = pack(source, 1);
  const auto run = [&] { return result(encode({picture_at(samples.data(), 320, 300)}), 0); };
  EXPECT_TRUE(matches_peer(opj_decode(run()), source, true));
  const uint64_t allocations = count("allocations");
  for (int frame = 0; frame < 6; ++frame) run();
  EXPECT_EQ(count("allocations"), allocations);
  EXPECT_EQ(count("host-copied-bytes"), 0U);
}

}  // namespace
}  // namespace cudaintra::test
