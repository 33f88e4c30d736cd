#include "cuda/output/pack.hpp"

#include "codec/pixels/linear_light.hpp"
#include "codec/pixels/uncommon_colors.hpp"
#include "cuda/output/wide_pack.hpp"
#include "cuda/runtime/kernel.cuh"

namespace cudaintra::cuda {
namespace {

constexpr unsigned kThreads = 256;

/// Few enough that their atomic operations cost nothing, and enough to fill a GPU.
constexpr unsigned kSurveyBlocks = 1024;

struct Point {
  uint32_t x, y;
};

/// A row takes whole thread blocks, so x may be past its end.
__device__ Point point_of_thread(uint32_t width) {
  const uint32_t blocks_across = ceil_div(width, kThreads);
  return {blockIdx.x % blocks_across * kThreads + threadIdx.x, blockIdx.x / blocks_across};
}

__global__ void __launch_bounds__(kThreads) resample(const __grid_constant__ Resampling step) {
  const Point at = point_of_thread(step.output.width);
  if (at.x < step.output.width) step.write_sample(at.x, at.y);
}

__global__ void __launch_bounds__(kThreads)
    pack(const __grid_constant__ Packing packing, uint32_t first_column) {
  const uint32_t columns = packing.writer.cells_across() - first_column;
  const Point at = point_of_thread(columns);
  if (at.x < columns) packing.write_cell(first_column + at.x, at.y);
}

__global__ void __launch_bounds__(kThreads) pack_uncommon(const __grid_constant__ Packing packing) {
  const Point at = point_of_thread(packing.writer.cells_across());
  if (at.x < packing.writer.cells_across()) UncommonColors(packing).write_cell(at.x, at.y);
}

__global__ void __launch_bounds__(kThreads) survey_light(const __grid_constant__ Packing packing) {
  const LinearLight light(packing);
  LightSurvey part;
  for (uint32_t y = blockIdx.x; y < packing.writer.height; y += kSurveyBlocks) {
    for (uint32_t x = threadIdx.x; x < packing.writer.width; x += kThreads)
      light.survey_pixel(x, y, part);
  }
  UNROLL
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    part.include({warp::from_left(part.peak, distance), warp::from_left(part.alpha, distance)});
  }
  if (warp::lane() == kWarpSize - 1) {
    atomicMax(&packing.survey->peak, part.peak);
    atomicMax(&packing.survey->alpha, part.alpha);
  }
}

__global__ void __launch_bounds__(kThreads) pack_light(const __grid_constant__ Packing packing) {
  const Point at = point_of_thread(packing.writer.cells_across());
  if (at.x < packing.writer.cells_across())
    LinearLight(packing).write_cell(at.x, at.y, *packing.survey);
}

__global__ void __launch_bounds__(kThreads)
    write_tensor(const __grid_constant__ TensorWriter writer) {
  const Point at = point_of_thread(writer.width());
  if (at.x < writer.width()) writer.write_pixel(at.x, at.y);
}

}  // namespace

void launch_tensor_writer(const TensorWriter& writer, cudaStream_t stream) {
  launch(write_tensor, ceil_div(writer.width(), kThreads) * writer.height(), kThreads, stream,
         writer);
}

void launch_resample(const Resampling& step, cudaStream_t stream) {
  launch(resample, ceil_div(step.output.width, kThreads) * step.output.height, kThreads, stream,
         step);
}

void launch_pack(const Packing& packing, cudaStream_t stream) {
  if (packing.is_common()) {
    const uint32_t done = launch_wide_pack(packing, stream);
    const uint32_t across = ceil_div(packing.writer.cells_across() - done, kThreads);
    if (across > 0)
      launch(pack, across * packing.writer.cells_down(), kThreads, stream, packing, done);
    return;
  }
  const unsigned blocks =
      ceil_div(packing.writer.cells_across(), kThreads) * packing.writer.cells_down();
  if (!is_linear(packing.conversion))
    return launch(pack_uncommon, blocks, kThreads, stream, packing);
  check(cudaMemsetAsync(packing.survey, 0, sizeof(LightSurvey), stream), "clearing a survey");
  launch(survey_light, lesser(packing.writer.height, kSurveyBlocks), kThreads, stream, packing);
  launch(pack_light, blocks, kThreads, stream, packing);
}

cudaError_t probe_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, pack);
}

}  // namespace cudaintra::cuda
