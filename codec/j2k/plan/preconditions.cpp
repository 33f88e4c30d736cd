#include "codec/j2k/plan/preconditions.hpp"

#include <algorithm>

#include "codec/j2k/syntax/limits.hpp"

namespace cudaintra::j2k {
namespace {

bool holds(const Plan& plan, const PlaneView& plane, uint64_t first, uint64_t width,
           uint64_t height, unsigned sample_bytes) {
  if (width == 0 || height == 0) return true;
  const uint64_t end = first + (height - 1) * plane.stride + width;
  return width <= plane.stride && plane.offset % sample_bytes == 0 &&
         plane.offset + end * sample_bytes <= plan.coefficient_bytes;
}

const char* check(const Plan& plan, const Chunk& chunk) {
  if (uint64_t{chunk.offset} + chunk.length > plan.codestream.size()) {
    return "a chunk lies outside the codestream";
  }
  // Chains only go forwards, and so end.
  const size_t index = &chunk - plan.chunks.data();
  const bool leads_on = chunk.next > index && chunk.next < plan.chunks.size();
  return chunk.next == kNoChunk || leads_on ? nullptr : "a chain of chunks is broken";
}

const char* check(const Plan& plan, const CodeBlock& block) {
  // T.800 A.6.1.
  constexpr unsigned kLongestSide = 1024, kMostSamples = 4096;
  const unsigned samples = unsigned{block.width} * block.height;
  if (samples == 0 || samples > kMostSamples ||
      std::max(block.width, block.height) > kLongestSide) {
    return "a block has an impossible size";
  }
  if (block.subband >= plan.subbands.size()) return "a block has no subband";
  const Subband& subband = plan.subbands[block.subband];
  if (!holds(plan, subband.plane, block.position, block.width, block.height,
             1U << subband.log_sample_bytes())) {
    return "a block lies outside the coefficients";
  }
  if (block.passes == 0) return block.is_ht ? "an HT block has no passes" : nullptr;
  if (block.first_chunk >= plan.chunks.size()) return "a block has passes but no chunk";
  if (subband.deep && (!block.is_ht || subband.roi_shift != 0))
    return "a deep block is not plain HT";
  const int most = subband.deep ? kMaxDeepPlanes : kMaxCleanupPlanes;
  const bool fits = block.is_ht ? block.passes <= 3 && block.planes - block.cleanup_plane <= most
                                : planes_of_passes(block.passes) <= block.planes;
  return fits ? nullptr : "a block's passes do not fit its bit-planes";
}

const char* check(const Plan& plan, const Level& level, bool is_inner, unsigned bytes) {
  if (level.x0 < 0 || level.x0 >= 4 || level.y0 < 0 || level.y0 >= 2 || level.x1 < level.x0 ||
      level.y1 < level.y0) {
    return "a level's origin is not reduced to its alignment";
  }
  for (int band = 0; band < 4; ++band) {
    // Low-pass samples are the even ones.
    const auto count = [](int from, int to, int is_high) {
      return (to + 1 - is_high) / 2 - (from + 1 - is_high) / 2;
    };
    if (!holds(plan, level.subbands[band], 0, count(level.x0, level.x1, band % 2),
               count(level.y0, level.y1, band / 2), band > 0 && level.narrow ? 2 : bytes)) {
      return "a subband lies outside the coefficients";
    }
  }
  const bool fits =
      !is_inner || holds(plan, level.result, 0, level.x1 - level.x0, level.y1 - level.y0, bytes);
  return fits ? nullptr : "a level's result lies outside the coefficients";
}

const char* check(const Plan& plan, const TileComponent& part) {
  if (part.width == 0 || part.height == 0) return "a tile-component is empty";
  const unsigned bytes = part.deep ? 8 : 4;
  const size_t levels = part.inner_levels + (part.has_output_level ? 1 : 0);
  if (part.first_level + levels > plan.levels.size()) return "a tile-component lacks a level";
  for (size_t i = 0; i < levels; ++i) {
    const Level& level = plan.levels[part.first_level + i];
    if (const char* broken = check(plan, level, i < part.inner_levels, bytes)) return broken;
  }
  if (!part.has_output_level && !holds(plan, part.samples, 0, part.width, part.height, bytes)) {
    return "a tile-component's samples lie outside the coefficients";
  }
  const auto rest = std::span(plan.tile_components).subspan(&part - plan.tile_components.data());
  const auto is_alike = [&](const TileComponent& other) {
    return other.width == part.width && other.height == part.height &&
           other.reversible == part.reversible && other.deep == part.deep &&
           other.has_output_level == part.has_output_level;
  };
  const bool can_join =
      rest.size() >= part.joined() && std::ranges::all_of(rest.first(part.joined()), is_alike);
  return can_join ? nullptr : "joined tile-components differ";
}

template <typename Item>
const char* check_all(const Plan& plan, const std::vector<Item>& items) {
  for (const Item& item : items) {
    if (const char* broken = check(plan, item)) return broken;
  }
  return nullptr;
}

}  // namespace

const char* broken_precondition(const Plan& plan) {
  if (plan.blocks.size() > kMaxBlocks) return "there are too many blocks";
  if (const char* broken = check_all(plan, plan.chunks)) return broken;
  if (const char* broken = check_all(plan, plan.blocks)) return broken;
  return check_all(plan, plan.tile_components);
}

}  // namespace cudaintra::j2k
