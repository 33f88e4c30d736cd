#include "cuda/j2k/wavelet_stage.hpp"

namespace cudaintra::cuda {
namespace {

using Role = WaveletKind::Role;

j2k::Level samples_as_level(const j2k::TileComponent& part) {
  j2k::Level level;
  level.x1 = static_cast<int32_t>(part.width);
  level.y1 = static_cast<int32_t>(part.height);
  level.result = part.samples;
  return level;
}

}  // namespace

void WaveletStage::clear() {
  for (auto& [kind, group] : groups_) {
    group.jobs.clear();
    group.patches = 0;
  }
}

void WaveletStage::add(const j2k::Plan& plan, uint8_t* coefficients,
                       std::span<const SampleTarget> targets) {
  const std::span parts = plan.tile_components;
  for (const j2k::TileComponent& part : parts) {
    for (uint32_t index = 0; index < part.inner_levels; ++index) {
      const j2k::Level& level = plan.levels[part.first_level + index];
      if (level.empty()) continue;
      Group& group = groups_[{Role::inner_level, index, part.reversible, level.narrow, false}];
      group.jobs.push_back({level, coefficients, {}, group.patches});
      group.patches += group.jobs.back().patches();
    }
  }
  for (size_t i = 0; i < parts.size(); i += parts[i].joined()) {
    add_output(plan, parts.subspan(i, parts[i].joined()), coefficients, targets);
  }
}

void WaveletStage::add_output(const j2k::Plan& plan, std::span<const j2k::TileComponent> joined,
                              uint8_t* coefficients, std::span<const SampleTarget> targets) {
  const j2k::TileComponent& first = joined.front();
  const bool has_level = first.has_output_level;
  Group& group = groups_[{has_level ? Role::output_level : Role::output_only, 0, first.reversible,
                          has_level && plan.output_level(first).narrow, first.leads_transform}];
  for (const j2k::TileComponent& part : joined) {
    SampleTarget target = targets[part.component];
    if (target.data != nullptr) target.data = target.address(part.x, part.y);
    group.jobs.push_back({has_level ? plan.output_level(part) : samples_as_level(part),
                          coefficients, target, group.patches});
  }
  group.patches += group.jobs.back().patches();
}

void WaveletStage::add_records(Upload& records) {
  for (auto& [kind, group] : groups_) group.slot = records.add(group.jobs);
}

void WaveletStage::enqueue(bool inner, uint8_t* records, cudaStream_t stream) const {
  for (const auto& [kind, group] : groups_) {
    if (group.jobs.empty() || inner != (kind.role == Role::inner_level)) continue;
    launch_wavelet(
        kind, {group.slot.in(records), static_cast<uint32_t>(group.jobs.size()), group.patches},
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
