#include "cuda/output/pack.hpp"
#include "tests/cuda/kernels/output_planes.hpp"

namespace cudaintra::test {
namespace {

class OutputKernels : public KernelTest {
 protected:
  ImageInfo draw_image(SampleType type, ColorSpace space, uint8_t chroma_dx = 1) {
    const auto [width, height] = draw_size();
    return make_image(width, height, type, space, chroma_dx);
  }

  static ImageInfo make_image(uint32_t width, uint32_t height, SampleType type, ColorSpace space,
                              uint8_t chroma_dx) {
    ImageInfo image;
    image.width = image.coded_width = width;
    image.height = image.coded_height = height;
    image.region = {0, 0, width, height};
    image.labelled_color = space;
    image.components.assign(3, {0, 0, width / chroma_dx, height, chroma_dx, 1, type});
    image.components[0] = {0, 0, width, height, 1, 1, type};
    return image;
  }

  /// Writes noise where a codec would write, and then does the rest on the host.
  void run_reference(OutputPlanes& output) {
    const ImageInfo& image = output.spec.image;
    const auto& components = image.decoded.empty() ? image.components : image.decoded;
    const auto targets = output.targets(std::nullopt);
    for (size_t c = 0; c < targets.size(); ++c) {
      const SampleTarget& target = targets[c];
      for (size_t i = 0; i < size_t{components[c].width} * components[c].height; ++i) {
        const auto value =
            static_cast<int32_t>(dice_.between(0, 2 * target.highest + 1)) - target.highest - 1;
        target.write(target.address(i % components[c].width, i / components[c].width),
                     target.code(value));
      }
    }
    output.pixels.keep_as_input();
    output.scratch.keep_as_input();
    output.pack_on_host();
  }

  void check_packing(const std::string& name, const ImageInfo& image, std::string_view format,
                     const ColorOptions& color = {}) {
    OutputPlanes output(formatted_output(image, format, color));
    ASSERT_FALSE(output.route.is_direct()) << name;
    run_reference(output);
    const Mirror tables = Mirror::of(std::span(&color_tables(), 1));
    std::vector<Packing> packings;
    packings.reserve(bench_options().frames);
    for (unsigned i = 0; i < bench_options().frames; ++i) {
      packings.push_back(output.packing(i, tables));
    }
    run(concat("packing, ", name, " to ", format), {&output.pixels}, [&] {
      for (const Packing& packing : packings) cuda::launch_pack(packing, nullptr);
    });
    EXPECT_TRUE(output.pixels.agrees()) << name << " to " << format;
  }
};

TEST_F(OutputKernels, Packing) {
  const ImageInfo xyz = draw_image({12}, ColorSpace::xyz);
  check_packing("XYZ", xyz, "GBR_12LE");
  check_packing("XYZ", xyz, "NV12");
  check_packing("4:2:2", draw_image({10}, ColorSpace::yuv, 2), "P010_10LE");
  check_packing("4:2:2", draw_image({8}, ColorSpace::yuv, 2), "BGRA");
}

TEST_F(OutputKernels, PackingBySpansAndItsRaggedEdge) {
  for (const uint32_t width : {8, 22, 75}) {
    const auto image = [&](uint8_t depth, ColorSpace space, uint8_t chroma_dx) {
      return make_image(width, 6, {depth}, space, chroma_dx);
    };
    for (const char* format : {"NV12", "P010_10LE"}) {
      check_packing("XYZ", image(12, ColorSpace::xyz, 1), format);
      check_packing("RGB", image(10, ColorSpace::rgb, 1), format);
      check_packing("4:4:4", image(12, ColorSpace::yuv, 1), format);
      check_packing("4:2:2", image(9, ColorSpace::yuv, 2), format);
    }
    for (const char* format : {"GBR_10LE", "GBR_12LE", "GBR_16LE"})
      check_packing("XYZ", image(12, ColorSpace::xyz, 1), format);
  }
}

TEST_F(OutputKernels, RegradesAndUncommonSpaces) {
  check_packing("XYZ as BT.709", draw_image({12}, ColorSpace::xyz), "NV12",
                {.target = kBt709Colors});
  const ImageInfo video = draw_image({10}, ColorSpace::yuv, 2);
  check_packing("PQ as BT.709", video, "I422_10LE", {.signal = kPqColors, .target = kBt709Colors});
  check_packing("HLG as sRGB", video, "BGRA",
                {.signal = {9, ColorSignal::kHlg}, .target = kSrgbColors});
  check_packing("BT.709 as PQ", video, "P010_10LE", {.signal = kBt709Colors, .target = kPqColors});
  check_packing("CIELab", draw_image({8}, ColorSpace::lab), "GBR_16LE");
}

TEST_F(OutputKernels, SurveyAndPackingOfLinearLight) {
  const ImageInfo image = draw_image({16, true, Encoding::fixed_point, 13}, ColorSpace::rgb);
  check_packing("linear light", image, "RGBA");
  check_packing("linear light, as PQ", image, "P010_10LE", {.target = kPqColors});
  check_packing("linear light, as BT.709", image, "NV12", {.target = kBt709Colors});
}

TEST_F(OutputKernels, Resampling) {
  ImageInfo image = draw_image({10}, ColorSpace::rgb);
  image.decoded = image.components;
  image.halvings = 1;
  image.width /= 2;
  image.height /= 2;
  image.components.assign(3, {0, 0, image.width, image.height, 1, 1, {10}});
  OutputPlanes output(planar_output(image));
  run_reference(output);
  std::vector<Resampling> steps;
  for (unsigned i = 0; i < bench_options().frames; ++i) {
    std::ranges::copy(output.route.resamplings(output.planes(i), output.scratch_on(i)),
                      std::back_inserter(steps));
  }
  run("resampling, to half", {}, [&] {
    for (const Resampling& step : steps) cuda::launch_resample(step, nullptr);
  });
  EXPECT_TRUE(output.pixels.agrees());
}

}  // namespace
}  // namespace cudaintra::test
