#pragma once

#include <cuda_runtime.h>

#include <compare>

#include "codec/j2k/plan/plan.hpp"
#include "cuda/output/span_format.hpp"

namespace cudaintra::cuda {

/// One level of one tile-component. A warp makes a patch of it.
struct WaveletJob {
  /// Of each lane.
  static constexpr int kColumns = 4;

  /// The last lane of a warp, and so many first ones, only supply their neighbours.
  HOST_DEVICE static constexpr int patch_width(int left_lanes) {
    return (31 - left_lanes) * kColumns;
  }

  /// With no level to run, this has only the size, and the samples as its `result`.
  j2k::Level level;
  uint8_t* coefficients = nullptr;
  /// For the tile-component's first sample. Unused by inner levels.
  SampleTarget target;
  /// Among the launch's patches. Joined jobs share those of the first.
  uint32_t first_patch = 0;

  [[nodiscard]] HOST_DEVICE int patches_across(int left_lanes) const {
    return ceil_div(level.x1, patch_width(left_lanes));
  }
};

/// What the jobs of one launch have in common. Launches run in this type's order.
struct WaveletKind {
  enum class Role : uint8_t { inner_level, output_level, output_only };

  Role role = Role::inner_level;
  /// Of inner levels, from the coarsest.
  uint32_t index = 0;
  bool reversible = false, deep = false;
  bool narrow = false;
  /// How many jobs a warp takes together: three for the component transform, or two for chroma
  /// that it packs.
  uint8_t joined = 1;
  /// Set if an output level goes on to this format. Its jobs' targets are then the format's.
  std::optional<SpanFormat> packs{};

  static constexpr int kFilteringLeftLanes = 2;
  [[nodiscard]] int left_lanes() const {
    return packs && packs->is_semiplanar && packs->is_xyz() ? kFilteringLeftLanes : 1;
  }

  auto operator<=>(const WaveletKind&) const = default;
};

struct WaveletLaunch {
  const WaveletJob* jobs = nullptr;
  uint32_t job_count = 0;
  uint32_t patches = 0;
  int patch_height = 0;
};

void launch_wavelet(const WaveletKind& kind, const WaveletLaunch& work, cudaStream_t stream);
/// For the kinds that pack.
void launch_packing_wavelet(const WaveletKind& kind, const WaveletLaunch& work,
                            cudaStream_t stream);

}  // namespace cudaintra::cuda
