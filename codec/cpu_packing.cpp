#include "codec/cpu_packing.hpp"

#include <algorithm>
#include <mutex>

#include "codec/linear_light.hpp"

namespace cudaintra {
namespace {

constexpr uint32_t kRowsPerTask = 32;

/// Some rows of a frame. The packing is a copy, so that the compiler knows that the pixels written
/// are not part of it.
struct Band {
  Packing packing;
  uint32_t first_row = 0;

  template <typename Visit>
  void for_each_pixel(const Visit& visit) const {
    const uint32_t rows = std::min(kRowsPerTask, packing.height - first_row);
    for (uint32_t y = first_row; y < first_row + rows; ++y) {
      for (uint32_t x = 0; x < packing.width; ++x) visit(x, y);
    }
  }
};

template <typename Visit>
void for_each_band(const Packing& packing, TaskGroup& workers, const Visit& visit) {
  workers.for_each(ceil_div(packing.height, kRowsPerTask), [&](size_t task) {
    visit(Band{packing, static_cast<uint32_t>(task * kRowsPerTask)});
  });
}

void resample(const Resampling& shared, TaskGroup& workers) {
  workers.for_each(ceil_div(shared.output.height, kRowsPerTask), [&](size_t task) {
    const Resampling step = shared;
    const uint32_t first = task * kRowsPerTask;
    for (uint32_t y = first; y < std::min(first + kRowsPerTask, step.output.height); ++y) {
      for (uint32_t x = 0; x < step.output.width; ++x) step.write_sample(x, y);
    }
  });
}

LightSurvey survey_light(const Packing& packing, TaskGroup& workers) {
  LightSurvey whole;
  std::mutex mutex;
  for_each_band(packing, workers, [&](const Band& band) {
    const LinearLight light(band.packing);
    LightSurvey part;
    band.for_each_pixel([&](uint32_t x, uint32_t y) { light.survey_pixel(x, y, part); });
    const std::scoped_lock lock(mutex);
    whole.include(part);
  });
  return whole;
}

void pack_light(const Packing& packing, TaskGroup& workers) {
  const LightSurvey survey = survey_light(packing, workers);
  for_each_band(packing, workers, [&](const Band& band) {
    const LinearLight light(band.packing);
    band.for_each_pixel([&](uint32_t x, uint32_t y) { light.write_pixel(x, y, survey); });
  });
}

}  // namespace

void pack_on_cpu(const OutputRoute& route, std::span<const Plane> planes, uint8_t* scratch,
                 TaskGroup& workers) {
  for (const Resampling& step : route.resamplings(planes, scratch)) resample(step, workers);
  if (route.is_direct()) return;
  const std::vector<int32_t> palettes = route.palettes();
  const Packing packing = route.packing(planes, scratch, palettes.data(), &color_tables());
  if (is_linear(packing.conversion)) return pack_light(packing, workers);
  for_each_band(packing, workers, [](const Band& band) {
    band.for_each_pixel([&](uint32_t x, uint32_t y) { band.packing.write_pixel(x, y); });
  });
}

}  // namespace cudaintra
