#include "codec/j2k/cpu/wavelet.hpp"

#include "codec/j2k/cpu/blocks.hpp"
#include "cuda/j2k/wavelet_stage.hpp"
#include "tests/cuda/kernels/j2k_frame.hpp"
#include "tests/cuda/kernels/output_planes.hpp"
#include "tests/support/openjpeg.hpp"

namespace cudaintra::test {
namespace {

/// What is left of a plan when only one inner level is to run.
j2k::PlanOutline only_level(j2k::PlanOutline plan, uint32_t index) {
  for (j2k::TileComponent& part : plan.tile_components) {
    for (uint32_t other = 0; other < part.inner_levels; ++other) {
      if (other != index) plan.levels[part.first_level + other] = {};
    }
  }
  return plan;
}

class WaveletKernels : public KernelTest {
 protected:
  /// Both filters, with narrow and wide subbands, joined and not, and with no level at all.
  std::vector<Input> streams() {
    std::vector<Input> made;
    const auto add = [&](uint8_t depth, const std::string& options) {
      const auto [width, height] = draw_size();
      made.push_back({concat(depth, " bits ", options),
                      opj_encode(make_picture({width, height, 3, {depth}}, draw_seed()), options)});
    };
    for (const char* filter : {"", "-I "}) {
      for (const char* joined : {"-mct 0", "-mct 1"}) {
        add(8, concat(filter, joined, " -n 3"));
        add(16, concat(filter, joined, " -n 3 -d 3,1"));
        add(12, concat(filter, joined, " -n 1"));
      }
    }
    return made;
  }

  /// Runs the plan's inner levels or its output.
  static void launch(const std::string& name, const j2k::PlanOutline& plan, bool is_inner,
                     J2kFrame& frame, OutputPlanes& output) {
    cuda::WaveletStage stage(context().multiprocessors());
    for (unsigned i = 0; i < bench_options().frames; ++i) {
      stage.add(plan, frame.coefficients.device(i), output.targets(i));
    }
    launch(name, stage, is_inner);
  }

  static void launch(const std::string& name, cuda::WaveletStage& stage, bool is_inner) {
    cuda::Upload upload;
    stage.add_records(upload);
    Mirror records(upload.size(), 1);
    upload.stage(records.host());
    records.keep_as_input();
    run(name, {}, [&] {
      is_inner ? stage.enqueue_inner_levels(records.device(), nullptr)
               : stage.enqueue_output(records.device(), nullptr);
    });
  }

  static void check_inner_level(const std::string& name, uint32_t index, J2kFrame& frame,
                                OutputPlanes& output) {
    frame.coefficients.keep_as_input();
    for (const j2k::TileComponent& part : frame.plan.tile_components) {
      if (index >= part.inner_levels) continue;
      const j2k::Level& level = frame.plan.levels[part.first_level + index];
      if (level.empty()) continue;
      j2k::synthesize_strip(level, part, {0, level.y1 - level.y0}, frame.coefficients.host());
    }
    launch(concat("wavelet level ", index, ", ", name), only_level(frame.plan, index), true, frame,
           output);
    EXPECT_TRUE(frame.coefficients.agrees()) << "level " << index;
  }

  static void finish_on_host(J2kFrame& frame, OutputPlanes& output) {
    frame.coefficients.keep_as_input();
    const auto& parts = frame.plan.tile_components;
    for (size_t i = 0; i < parts.size(); i += parts[i].joined()) {
      j2k::finish_strip(frame.plan, {&parts[i], parts[i].joined()},
                        {0, static_cast<int>(parts[i].height)}, frame.coefficients.host(),
                        output.targets(std::nullopt));
    }
  }

  static void check_output(const std::string& name, J2kFrame& frame, OutputPlanes& output) {
    finish_on_host(frame, output);
    launch("wavelet output, " + name, frame.plan, false, frame, output);
    EXPECT_TRUE(output.pixels.agrees());
  }

  /// False if the last level leaves the packing to another kernel.
  static bool check_packed(const Data& stream, ColorSpace space, std::string_view format) {
    ImageInfo image = j2k::inspect(stream).image;
    image.labelled_color = space;
    const std::string name = concat(image.width, "x", image.height, " to ", format);
    SCOPED_TRACE(name);
    J2kFrame frame(stream);
    OutputPlanes output(formatted_output(image, format));
    const Mirror tables = Mirror::of(std::span(&color_tables(), 1));
    cuda::WaveletStage stage(context().multiprocessors());
    for (unsigned i = 0; i < bench_options().frames; ++i) {
      if (!stage.add_packed(frame.plan, frame.coefficients.device(i), output.targets(i),
                            output.packing(i, tables)))
        return false;
    }
    j2k::decode_blocks(frame.on_host(), 0, frame.plan.blocks.size());
    finish_on_host(frame, output);
    output.pack_on_host();
    launch("wavelet output and packing, " + name, stage, false);
    EXPECT_TRUE(output.pixels.agrees());
    return true;
  }

  /// With one level.
  Data film_frame(uint32_t width, uint32_t height, uint8_t chroma_dx, const std::string& options) {
    const Shape shape{
        width, height, 3, {static_cast<uint8_t>(chroma_dx == 1 ? 12 : 10)}, chroma_dx};
    return opj_encode(make_picture(shape, draw_seed()), "-n 2 " + options);
  }
};

TEST_F(WaveletKernels, EachLevel) {
  const auto all = inputs(j2k::kCodec, [this] { return streams(); });
  if (all.empty()) GTEST_SKIP() << "no input is JPEG 2000";
  for (const auto& [name, bytes] : all) {
    SCOPED_TRACE(name);
    J2kFrame frame(bytes);
    OutputPlanes output(planar_output(j2k::inspect(bytes).image));
    j2k::decode_blocks(frame.on_host(), 0, frame.plan.blocks.size());
    const uint32_t levels =
        std::ranges::max(frame.plan.tile_components, {}, &j2k::TileComponent::inner_levels)
            .inner_levels;
    for (uint32_t index = 0; index < levels; ++index) check_inner_level(name, index, frame, output);
    check_output(name, frame, output);
  }
}

TEST_F(WaveletKernels, TheLastLevelPacksFilms) {
  // Patches of every kind: ragged at either edge, and regular between.
  using Size = std::pair<uint32_t, uint32_t>;
  for (const auto& [width, height] : bench_options().is_timing
                                         ? std::vector{draw_size()}
                                         : std::vector<Size>{{4, 2}, {118, 4}, {750, 12}}) {
    const Data cinema = film_frame(width, height, 1, "-I -mct 1 -r 4");
    for (const char* format : {"GBR_12LE", "GBR_16LE", "NV12", "P010_10LE"})
      EXPECT_TRUE(check_packed(cinema, ColorSpace::xyz, format)) << format;
    for (const char* options : {"-I -mct 0 -r 4", "-mct 0"})
      EXPECT_TRUE(
          check_packed(film_frame(width, height, 2, options), ColorSpace::yuv, "P010_10LE"));
  }
}

TEST_F(WaveletKernels, TheLastLevelLeavesOtherPackings) {
  for (const char* options : {"-I -mct 0", "-mct 1", "-I -mct 1 -t 16,16", "-I -mct 1 -d 1,0"})
    EXPECT_FALSE(check_packed(film_frame(32, 8, 1, options), ColorSpace::xyz, "NV12")) << options;
  EXPECT_FALSE(check_packed(film_frame(33, 8, 1, "-I -mct 1"), ColorSpace::xyz, "NV12"));
  EXPECT_FALSE(check_packed(film_frame(32, 9, 1, "-I -mct 1"), ColorSpace::xyz, "NV12"));
  EXPECT_FALSE(check_packed(film_frame(32, 8, 2, "-mct 0"), ColorSpace::yuv, "NV12"));
}

}  // namespace
}  // namespace cudaintra::test
