#include "cuda/j2k/wavelet_stage.hpp"

namespace cudaintra::cuda {
namespace {

using Role = WaveletKind::Role;

/// A patch reads a few rows beyond its own, so tall ones move least memory. But a warp takes its
/// rows in turn, so a launch with fewer warps than this for each multiprocessor gets lower patches.
constexpr uint32_t kFewestWarps = 4;
constexpr int kTallestPatch = 64, kLowestPatch = 4;

j2k::Level samples_as_level(const j2k::TileComponent& part) {
  j2k::Level level;
  level.x1 = static_cast<int32_t>(part.width);
  level.y1 = static_cast<int32_t>(part.height);
  level.result = part.samples;
  return level;
}

}  // namespace

void WaveletStage::clear() {
  for (auto& [kind, group] : groups_) group.jobs.clear();
}

void WaveletStage::add(const j2k::PlanOutline& plan, uint8_t* coefficients,
                       std::span<const SampleTarget> targets) {
  const std::span parts = plan.tile_components;
  for (const j2k::TileComponent& part : parts) {
    for (uint32_t index = 0; index < part.inner_levels; ++index) {
      const j2k::Level& level = plan.levels[part.first_level + index];
      if (level.empty()) continue;
      Group& group = groups_[{Role::inner_level, index, part.reversible, level.narrow, false}];
      group.jobs.push_back({level, coefficients, {}});
    }
  }
  for (size_t i = 0; i < parts.size(); i += parts[i].joined()) {
    add_output(plan, parts.subspan(i, parts[i].joined()), coefficients, targets);
  }
}

void WaveletStage::add_output(const j2k::PlanOutline& plan,
                              std::span<const j2k::TileComponent> joined, uint8_t* coefficients,
                              std::span<const SampleTarget> targets) {
  const j2k::TileComponent& first = joined.front();
  const bool has_level = first.has_output_level;
  Group& group = groups_[{has_level ? Role::output_level : Role::output_only, 0, first.reversible,
                          has_level && plan.output_level(first).narrow, first.leads_transform}];
  for (const j2k::TileComponent& part : joined) {
    SampleTarget target = targets[part.component];
    if (target.data != nullptr) target.data = target.address(part.x, part.y);
    group.jobs.push_back(
        {has_level ? plan.output_level(part) : samples_as_level(part), coefficients, target});
  }
}

void WaveletStage::Group::cut_into_patches(size_t joined, uint32_t fewest) {
  for (patch_height = kTallestPatch;; patch_height /= 2) {
    patches = 0;
    for (size_t i = 0; i < jobs.size(); i += joined) {
      jobs[i].first_patch = patches;
      patches += jobs[i].patches(patch_height);
    }
    if (patches >= fewest || patch_height == kLowestPatch) return;
  }
}

void WaveletStage::add_records(Upload& records) {
  for (auto& [kind, group] : groups_) {
    group.cut_into_patches(kind.joined ? 3 : 1, multiprocessors_ * kFewestWarps);
    group.slot = records.add(group.jobs);
  }
}

void WaveletStage::enqueue(bool inner, uint8_t* records, cudaStream_t stream) const {
  for (const auto& [kind, group] : groups_) {
    if (group.jobs.empty() || inner != (kind.role == Role::inner_level)) continue;
    launch_wavelet(kind,
                   {group.slot.in(records), static_cast<uint32_t>(group.jobs.size()), group.patches,
                    group.patch_height},
                   stream);
  }
}

void WaveletStage::enqueue_inner_levels(uint8_t* records, cudaStream_t stream) const {
  enqueue(true, records, stream);
}

void WaveletStage::enqueue_output(uint8_t* records, cudaStream_t stream) const {
  enqueue(false, records, stream);
}

}  // namespace cudaintra::cuda
