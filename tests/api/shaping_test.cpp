// Choosing, padding and scaling, against the images' sources. tests/python has the colours.
#include "codec/base/portable.hpp"
#include "tests/api/library.hpp"
#include "tests/support/cases.hpp"

namespace cudaintra::test {
namespace {

class ShapingTest : public LibraryTest {};

TEST_P(ShapingTest, PadsChoosesAndScalesAnyCrop) {
  constexpr int kWidth = 37, kHeight = 21;
  const std::vector images{make_j2k({50, 40, 3, {12}}, 1), make_jxr(45, 33, 2)};
  const std::vector<uint32_t> channels{2, 0, 1, 1, 2};
  const std::vector<float> scales{1, 2, -3, 0.5, 255}, offsets{0, -1, 4, 0.25, 0};
  const cudaintra_shaping shaping{.struct_size = sizeof(cudaintra_shaping),
                                  .assumed_color = {},
                                  .assumed_matrix = 0,
                                  .assumed_transfer = 0,
                                  .assumed_range = {},
                                  .conversion = {},
                                  .pads = 1,
                                  .channels = channels.data(),
                                  .channel_count = 5,
                                  .float_type = CUDAINTRA_FLOAT32,
                                  .scale_count = 5,
                                  .scales = scales.data(),
                                  .offsets = offsets.data()};
  const std::vector<Image> crops = repeat(images, 8);
  std::vector<cudaintra_input> inputs = inputs_of(crops);
  Dice dice(3);
  for (cudaintra_input& input : inputs) {
    input.shaping = &shaping;
    input.region = {0, 0, kWidth, kHeight};
    (dice.one_in(2) ? input.left_padding : input.region.x) = dice.between(0, 30);
    (dice.one_in(2) ? input.top_padding : input.region.y) = dice.between(0, 20);
  }
  const BatchPtr batch = read(inputs);
  ASSERT_EQ(cudaintra_batch_group_count(batch.get()), 1U);
  auto output = sized<cudaintra_output>();
  output.layout = CUDAINTRA_INTERLEAVED;
  const SubmissionPtr submission = submit(batch, {output});
  ASSERT_EQ(cudaintra_submission_wait(submission.get()), CUDAINTRA_OK);
  for (size_t image = 0; image < crops.size(); ++image) {
    const Data made = pixels(batch, submission, image);
    ASSERT_EQ(made.size(), sizeof(float) * kWidth * kHeight * 5);
    for (size_t i = 0; i < made.size() / sizeof(float); ++i) {
      const Samples& source = crops[image].source[channels[i % 5]];
      const size_t x = i / 5 % kWidth + inputs[image].region.x - inputs[image].left_padding;
      const size_t y = i / 5 / kWidth + inputs[image].region.y - inputs[image].top_padding;
      const double expected =
          x < source.width && y < source.height
              ? source.at(x, y) / ((1 << source.type.depth) - 1.0) * scales[i % 5] + offsets[i % 5]
              : 0;
      ASSERT_NEAR(load<float>(&made[i * sizeof(float)]), expected, 1e-4) << image << ", " << i;
    }
  }
}

TEST_P(ShapingTest, GivesASubsampledTileAsRgb) {
  const std::vector<Image> tile{{read_case("ycbcr422-tile.j2k"), {}}};
  auto shaping = sized<cudaintra_shaping>();
  shaping.conversion = CUDAINTRA_CONVERT_TO_RGB;
  std::vector<cudaintra_input> inputs = inputs_of(tile);
  inputs[0].shaping = &shaping;
  const BatchPtr batch = read(inputs);
  EXPECT_EQ(group_of(batch, 0).image_bytes, 64U * 64 * 3);
  EXPECT_EQ(image_of(batch, 0).color, CUDAINTRA_COLOR_RGB);
  EXPECT_EQ(cudaintra_submission_wait(submit(batch).get()), CUDAINTRA_OK);
}

TEST_P(ShapingTest, RefusesWhatMakesNoSense) {
  const std::vector images{make_j2k({}, 1)};
  auto shaping = sized<cudaintra_shaping>();
  std::vector<cudaintra_input> inputs = inputs_of(images);
  inputs[0].shaping = &shaping;
  inputs[0].left_padding = 1;
  EXPECT_THROW(std::ignore = read(inputs), Refusal);
  inputs[0].left_padding = 0;
  shaping.float_type = CUDAINTRA_INT16;
  EXPECT_THROW(std::ignore = read(inputs), Refusal);
  shaping.float_type = {};
  shaping.pads = 1;
  inputs[0].region = {0, 0, 1 << 20, 1 << 20};
  EXPECT_EQ(image_of(read(inputs), 0).status, CUDAINTRA_OVER_LIMIT);
}

TEST_P(ShapingTest, LeavesZerosInAGap) {
  const std::vector<Image> images{{Data(40, 7), {}}, make_j2k({}, 1)};
  cudaintra_batch* made = nullptr;
  check(cudaintra_fill_gaps(read(images).get(), &made));
  const BatchPtr batch(made, cudaintra_batch_destroy);
  const size_t bytes = group_of(batch, 0).image_bytes;
  const auto memory = allocate(2 * bytes, 0xAA);
  const SubmissionPtr submission = submit(batch, {dense_output(memory.get(), 2 * bytes)});
  EXPECT_EQ(cudaintra_submission_wait(submission.get()), CUDAINTRA_SOME_FAILED);
  EXPECT_EQ(image_of(submission, 0).status, CUDAINTRA_DAMAGED);
  EXPECT_EQ(pixels(batch, submission, 0), Data(bytes, 0));
  EXPECT_EQ(pixels(batch, submission, 1), pack(images[1].source, 1));
}

INSTANTIATE_FOR_BACKENDS(ShapingTest, CUDAINTRA_BACKEND_CPU, CUDAINTRA_BACKEND_CUDA);

}  // namespace
}  // namespace cudaintra::test
