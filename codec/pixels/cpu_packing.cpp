#include "codec/pixels/cpu_packing.hpp"

#include <algorithm>
#include <mutex>

#include "codec/pixels/linear_light.hpp"
#include "codec/pixels/uncommon_colors.hpp"

namespace cudaintra {
namespace {

constexpr uint32_t kRowsPerTask = 32;

/// Spreads a grid's rows over the workers. Each task gets a copy of the step, so that the compiler
/// knows that the pixels written are not part of it.
template <typename Step, typename Visit>
void for_each_band(const Step& shared, uint32_t rows, const ForEach& for_each, const Visit& visit) {
  for_each(ceil_div(rows, kRowsPerTask), [&](size_t task) {
    const Step step = shared;
    const uint32_t first = task * kRowsPerTask;
    visit(step, first, std::min(first + kRowsPerTask, rows));
  });
}

template <typename Step, typename Visit>
void for_each_point(const Step& shared, uint32_t columns, uint32_t rows, const ForEach& for_each,
                    const Visit& visit) {
  for_each_band(shared, rows, for_each, [&](const Step& step, uint32_t first, uint32_t end) {
    for (uint32_t y = first; y < end; ++y) {
      for (uint32_t x = 0; x < columns; ++x) visit(step, x, y);
    }
  });
}

LightSurvey survey_light(const Packing& shared, const ForEach& for_each) {
  LightSurvey whole;
  std::mutex mutex;
  for_each_band(shared, shared.writer.height, for_each,
                [&](const Packing& packing, uint32_t first, uint32_t end) {
                  LightSurvey part;
                  for (uint32_t y = first; y < end; ++y) {
                    for (uint32_t x = 0; x < packing.writer.width; ++x)
                      LinearLight(packing).survey_pixel(x, y, part);
                  }
                  const std::scoped_lock lock(mutex);
                  whole.include(part);
                });
  return whole;
}

void pack(const Packing& shared, const ForEach& for_each) {
  const uint32_t columns = shared.writer.cells_across();
  const uint32_t rows = shared.writer.cells_down();
  if (shared.is_common()) {
    return for_each_point(
        shared, columns, rows, for_each,
        [](const Packing& packing, uint32_t x, uint32_t y) { packing.write_cell(x, y); });
  }
  if (!is_linear(shared.conversion)) {
    return for_each_point(shared, columns, rows, for_each,
                          [](const Packing& packing, uint32_t x, uint32_t y) {
                            UncommonColors(packing).write_cell(x, y);
                          });
  }
  const LightSurvey survey = survey_light(shared, for_each);
  for_each_point(shared, columns, rows, for_each,
                 [&](const Packing& packing, uint32_t x, uint32_t y) {
                   LinearLight(packing).write_cell(x, y, survey);
                 });
}

}  // namespace

void pack_on_cpu(const OutputRoute& route, std::span<const Plane> planes, uint8_t* scratch,
                 const ForEach& for_each) {
  for (const Resampling& shared : route.resamplings(planes, scratch)) {
    for_each_point(shared, shared.output.width, shared.output.height, for_each,
                   [](const Resampling& step, uint32_t x, uint32_t y) { step.write_sample(x, y); });
  }
  if (!route.is_direct()) {
    const std::vector<int32_t> palettes = route.palettes();
    pack(route.packing(planes, scratch, {palettes.data(), route.icc().data(), &color_tables()}),
         for_each);
  }
  for (const TensorWriter& shared : route.tensor_writers(planes, scratch)) {
    for_each_point(
        shared, shared.width(), shared.height(), for_each,
        [](const TensorWriter& writer, uint32_t x, uint32_t y) { writer.write_pixel(x, y); });
  }
}

}  // namespace cudaintra
