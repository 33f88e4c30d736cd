// Connects an image's components to a destination's planes.
#pragma once

#include <span>
#include <vector>

#include "codec/pixels/output_spec.hpp"
#include "codec/pixels/pixels.hpp"
#include "codec/pixels/resampling.hpp"

namespace cudaintra {

struct PlaneSize {
  size_t row_bytes = 0, rows = 0;
};

[[nodiscard]] size_t plane_count(const OutputSpec& output);
[[nodiscard]] PlaneSize plane_size(const OutputSpec& output, size_t plane);
[[nodiscard]] size_t output_bytes(const OutputSpec& output);

/// Where a backend has put what a Packing looks up.
struct PackingTables {
  const int32_t* palettes = nullptr;
  const IccTransform* icc = nullptr;
  const ColorTables* colors = nullptr;
};

/// Components go straight to the planes where they can, and a Packing converts any colours there.
/// Otherwise they go to scratch memory, from which a Packing makes the pixels. A Resampling comes
/// first if the codec cannot decode the very components, and TensorWriters last if there is a
/// tensor.
class OutputRoute {
 public:
  explicit OutputRoute(const OutputSpec& output);

  [[nodiscard]] bool is_direct() const { return is_direct_; }
  [[nodiscard]] size_t scratch_bytes() const;

  /// The channels' palettes, end to end, for a backend to put where it can read them.
  [[nodiscard]] std::vector<int32_t> palettes() const;
  /// Likewise: one, or none.
  [[nodiscard]] std::span<const IccTransform> icc() const;

  /// Fills in a target for each component that the codec decodes.
  void aim(std::span<const Plane> planes, uint8_t* scratch,
           std::vector<SampleTarget>& targets) const;

  [[nodiscard]] std::vector<Resampling> resamplings(std::span<const Plane> planes,
                                                    uint8_t* scratch) const;

  [[nodiscard]] Packing packing(std::span<const Plane> planes, uint8_t* scratch,
                                const PackingTables& tables) const;

  [[nodiscard]] std::vector<TensorWriter> tensor_writers(std::span<const Plane> planes,
                                                         uint8_t* scratch) const;

 private:
  /// Where the planes that a tensor is made from start, after the decoded components.
  [[nodiscard]] size_t picture_offset() const;
  /// Those, or else the destination's. `room` holds them.
  std::span<const Plane> picture_planes(std::span<const Plane> planes, uint8_t* scratch,
                                        std::vector<Plane>& room) const;
  [[nodiscard]] size_t scratch_offset(size_t channel) const;
  /// Where the decoded components start, after the channels.
  [[nodiscard]] size_t decoded_offset() const;
  void aim_output(std::span<const Plane> planes, uint8_t* scratch,
                  std::vector<SampleTarget>& targets) const;

  const OutputSpec& output_;
  bool uses_planes_, is_direct_;
};

}  // namespace cudaintra
