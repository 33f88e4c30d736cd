// What the programs that time encoders share.
#pragma once

#include <cmath>
#include <stdexcept>

#include "tests/bench/cpu_library.hpp"

#ifdef CUDAINTRA_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace cudaintra::bench {

/// How the clip's files hold their pictures: three planes, one after another.
struct RawShape {
  explicit RawShape(const Arguments& arguments)
      : width(arguments.count("width")),
        height(arguments.count("height")),
        depth(arguments.count("depth")),
        is_rgb(arguments.text("layout") == "rgb"),
        dx(is_rgb ? 1 : 2),
        dy(arguments.text("layout") == "420" ? 2 : 1) {}

  [[nodiscard]] Layout plane(size_t component) const {
    const uint32_t columns = component > 0 ? width / dx : width, bytes = depth > 8 ? 2 : 1;
    return {columns, component > 0 ? height / dy : height, size_t{columns} * bytes, bytes, depth};
  }

  [[nodiscard]] size_t offset(size_t component) const {
    size_t bytes = 0;
    for (size_t c = 0; c < component; ++c) bytes += plane(c).row_step * plane(c).height;
    return bytes;
  }

  /// Reports how far the CPU library's decoding of `coded` is from `raw`.
  void report_loss(Bytes coded, Bytes raw) const {
    Picture decoded, source;
    decode_with_library(coded, {}, decoded);
    for (size_t c = 0; c < 3; ++c) source.push_back(copy_samples(&raw[offset(c)], plane(c)));
    const Difference loss = compare(decoded, source);
    report("bytes", coded.size());
    report("peak_error", loss.peak);
    if (loss.peak > 0)
      report("psnr", 10 * std::log10(std::pow((1U << depth) - 1, 2) / loss.mean_square));
  }

  uint32_t width, height, depth;
  bool is_rgb;
  uint32_t dx, dy;
};

/// A copy of each of the clip's frames in device memory.
inline std::vector<std::shared_ptr<uint8_t>> upload([[maybe_unused]] const Clip& clip) {
  std::vector<std::shared_ptr<uint8_t>> frames;
#ifdef CUDAINTRA_HAVE_CUDA
  for (size_t i = 0; i < clip.size(); ++i) {
    void* data = nullptr;
    if (cudaMalloc(&data, clip.frame(i).size()) != cudaSuccess) break;
    frames.emplace_back(static_cast<uint8_t*>(data), cudaFree);
    cudaMemcpy(data, clip.frame(i).data(), clip.frame(i).size(), cudaMemcpyHostToDevice);
  }
  if (frames.size() == clip.size() && cudaDeviceSynchronize() == cudaSuccess) return frames;
#endif
  throw std::runtime_error("cannot upload the pictures");
}

}  // namespace cudaintra::bench
