#pragma once

#include "codec/pixels/cpu_packing.hpp"
#include "codec/pixels/output_route.hpp"
#include "tests/cuda/kernels/bench.hpp"

namespace cudaintra::test {

/// A destination and the route's scratch memory, on both sides. Rows are padded, as a pool's are.
class OutputPlanes {
 public:
  /// A copy on the device, or the host's.
  using Side = std::optional<unsigned>;

  explicit OutputPlanes(OutputSpec output)
      : spec(std::move(output)),
        route(spec),
        pixels(offset_of(plane_count(spec))),
        scratch(route.scratch_bytes()) {}

  std::vector<Plane> planes(Side side) {
    uint8_t* base = side ? pixels.device(*side) : pixels.host();
    std::vector<Plane> result(plane_count(spec));
    for (size_t i = 0; i < result.size(); ++i) result[i] = {base + offset_of(i), pitch_of(i)};
    return result;
  }

  uint8_t* scratch_on(Side side) { return side ? scratch.device(*side) : scratch.host(); }

  /// Where a codec writes.
  std::vector<SampleTarget> targets(Side side) {
    std::vector<SampleTarget> result;
    route.aim(planes(side), scratch_on(side), result);
    return result;
  }

  Packing packing(unsigned copy, const Mirror& color_tables) {
    return route.packing(planes(copy), scratch_on(copy),
                         {.colors = color_tables.device<ColorTables>()});
  }

  /// The reference for all that follows a codec.
  void pack_on_host() {
    pack_on_cpu(route, planes(std::nullopt), scratch.host(), [](size_t count, const auto& body) {
      for (size_t i = 0; i < count; ++i) body(i);
    });
  }

  const OutputSpec spec;
  const OutputRoute route;
  Mirror pixels, scratch;

 private:
  [[nodiscard]] size_t pitch_of(size_t plane) const {
    return round_up(plane_size(spec, plane).row_bytes + 1, 256);
  }

  [[nodiscard]] size_t offset_of(size_t plane) const {
    size_t offset = 0;
    for (size_t i = 0; i < plane; ++i) offset += pitch_of(i) * plane_size(spec, i).rows;
    return offset;
  }
};

/// Each component in a plane of the fewest bytes.
inline OutputSpec planar_output(ImageInfo image) {
  return {.image = std::move(image), .presentation = {}, .layout = {.bytes = 0}};
}

inline OutputSpec formatted_output(const ImageInfo& image, std::string_view format,
                                   const ColorOptions& color = {}) {
  OutputSpec spec{image, nullptr, present(image, color)};
  const auto found = std::ranges::find(spec.presentation.formats, format, &PixelFormat::name);
  if (found == spec.presentation.formats.end()) throw std::invalid_argument(std::string(format));
  spec.format = *found;
  return spec;
}

}  // namespace cudaintra::test
