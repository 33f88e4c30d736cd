// Decoded frames in one layout, so that any two decoders can be compared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace cudaintra::bench {

/// One unsigned component of up to 16 bits, as all the workloads have.
struct Samples {
  uint32_t width = 0, height = 0;
  std::vector<uint16_t> values;

  void resize(uint32_t new_width, uint32_t new_height) {
    width = new_width;
    height = new_height;
    values.resize(size_t{width} * height);
  }
};

using Picture = std::vector<Samples>;

/// Where a decoder left a component. Distances are in bytes.
struct Layout {
  uint32_t width = 0, height = 0;
  size_t row_step = 0, pixel_step = 0;
  unsigned depth = 0;
};

Samples copy_samples(const uint8_t* data, const Layout& layout);

struct Difference {
  unsigned peak = 0;
  /// Of the worst component.
  double mean_square = 0;

  void include(const Difference& other);
};

/// Throws if their shapes differ.
Difference compare(const Picture& actual, const Picture& expected);

}  // namespace cudaintra::bench
