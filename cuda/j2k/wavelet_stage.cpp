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

/// One tile, with the three channels in order, no margin, and a last level in each.
bool last_level_is_the_picture(const j2k::PlanOutline& plan, std::span<const SampleTarget> targets,
                               const Packing& packing) {
  if (plan.tile_components.size() != 3 || packing.writer.width % 2 != 0) return false;
  for (int i = 0; i < 3; ++i) {
    const j2k::TileComponent& part = plan.tile_components[i];
    const ChannelSource& source = packing.sources[i];
    if (part.component != i || !part.has_output_level || targets[i].data != source.samples.data ||
        part.width * source.component.dx != packing.writer.width ||
        part.height != packing.writer.height || part.x != 0 || part.y != 0)
      return false;
    if (const j2k::Level& level = plan.output_level(part); level.x0 != 0 || level.y0 != 0)
      return false;
  }
  return true;
}

bool has_packing_kernel(const j2k::PlanOutline& plan, const SpanFormat& format) {
  const auto& parts = plan.tile_components;
  if (!plan.output_level(parts[1]).narrow || !plan.output_level(parts[2]).narrow) return false;
  if (format.is_xyz()) return parts[0].leads_transform && !parts[0].reversible;
  return format.chroma_dx == 2 && format.depth >= format.source_depth &&
         parts[1].reversible == parts[2].reversible;
}

}  // namespace

void WaveletStage::clear() {
  for (auto& [kind, group] : groups_) group.jobs.clear();
}

void WaveletStage::add(const j2k::PlanOutline& plan, uint8_t* coefficients,
                       std::span<const SampleTarget> targets) {
  add_inner_levels(plan, coefficients);
  const std::span parts = plan.tile_components;
  for (size_t i = 0; i < parts.size(); i += parts[i].joined()) {
    add_output(plan, parts.subspan(i, parts[i].joined()), coefficients, targets);
  }
}

bool WaveletStage::add_packed(const j2k::PlanOutline& plan, uint8_t* coefficients,
                              std::span<const SampleTarget> targets, const Packing& packing) {
  const std::optional<SpanFormat> format = span_format(packing);
  if (!format || !last_level_is_the_picture(plan, targets, packing) ||
      !has_packing_kernel(plan, *format))
    return false;
  add_inner_levels(plan, coefficients);
  const std::span parts = plan.tile_components;
  if (!format->is_xyz()) {
    SampleTarget luma = packing.writer.targets[0];
    luma.highest = targets[0].highest;
    luma.offset = targets[0].offset;
    luma.shift += format->depth - format->source_depth;
    add_output(plan, parts.first(1), coefficients, {&luma, 1});
  }
  add_output(plan, parts.subspan(format->is_xyz() ? 0 : 1), coefficients, packing.writer.targets,
             format);
  return true;
}

void WaveletStage::add_inner_levels(const j2k::PlanOutline& plan, uint8_t* coefficients) {
  for (const j2k::TileComponent& part : plan.tile_components) {
    for (uint32_t index = 0; index < part.inner_levels; ++index) {
      const j2k::Level& level = plan.levels[part.first_level + index];
      if (level.empty()) continue;
      Group& group = groups_[{Role::inner_level, index, part.reversible, part.deep, level.narrow}];
      group.jobs.push_back({level, coefficients, {}});
    }
  }
}

void WaveletStage::add_output(const j2k::PlanOutline& plan,
                              std::span<const j2k::TileComponent> joined, uint8_t* coefficients,
                              std::span<const SampleTarget> targets,
                              const std::optional<SpanFormat>& packs) {
  const j2k::TileComponent& first = joined.front();
  const bool has_level = first.has_output_level;
  Group& group = groups_[{has_level ? Role::output_level : Role::output_only, 0, first.reversible,
                          first.deep, has_level && plan.output_level(first).narrow,
                          static_cast<uint8_t>(joined.size()), packs}];
  for (const j2k::TileComponent& part : joined) {
    SampleTarget target = targets[part.component];
    if (target.data != nullptr) target.data = target.address(part.x, part.y);
    group.jobs.push_back(
        {has_level ? plan.output_level(part) : samples_as_level(part), coefficients, target});
  }
}

void WaveletStage::Group::cut_into_patches(const WaveletKind& kind, uint32_t fewest) {
  for (patch_height = kTallestPatch;; patch_height /= 2) {
    patches = 0;
    for (size_t i = 0; i < jobs.size(); i += kind.joined) {
      jobs[i].first_patch = patches;
      patches +=
          jobs[i].patches_across(kind.left_lanes()) * ceil_div(jobs[i].level.y1, patch_height);
    }
    if (patches >= fewest || patch_height == kLowestPatch) return;
  }
}

void WaveletStage::add_records(Upload& records) {
  for (auto& [kind, group] : groups_) {
    group.cut_into_patches(kind, multiprocessors_ * kFewestWarps);
    group.slot = records.add(group.jobs);
  }
}

void WaveletStage::enqueue(bool inner, uint8_t* records, cudaStream_t stream) const {
  for (const auto& [kind, group] : groups_) {
    if (group.jobs.empty() || inner != (kind.role == Role::inner_level)) continue;
    (kind.packs ? launch_packing_wavelet : launch_wavelet)(
        kind,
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
