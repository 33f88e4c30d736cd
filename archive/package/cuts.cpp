#include "archive/package/cuts.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace cudaintra::archive {

// The picture says where a reel starts and ends. But a reel at a 1001 rate need not end on a
// sample, so a track that is within one unit of that carries straight on.
Cuts::Cuts(const Composition& composition, const VirtualTrack& track, Ratio rate) : rate_(rate) {
  std::vector<uint64_t> edges{0};
  std::partial_sum(composition.reels.begin(), composition.reels.end(), std::back_inserter(edges));
  for (uint64_t& edge : edges) edge = rescale(edge, composition.edit_rate, rate);

  // Lengths are added up as stated and rounded once, for as long as their edit rate stays.
  uint64_t anchor = 0, total = 0, end = 0;
  const Resource* before = nullptr;
  for (const Resource& resource : track.resources) {
    const uint64_t reel_begin = edges[resource.reel - 1], reel_end = edges[resource.reel];
    const bool is_astray = before == nullptr || end + 1 < reel_begin;
    const bool was_cut =
        before != nullptr && end != anchor + rescale(total, before->edit_rate, rate);
    if (is_astray || was_cut || before->edit_rate != resource.edit_rate) {
      anchor = end = is_astray ? reel_begin : end;
      total = 0;
    }
    total += resource.length();
    const uint64_t begin = std::exchange(end, anchor + rescale(total, resource.edit_rate, rate));
    if (end > reel_end + 1) end = std::max(begin, reel_end);
    if (begin < end)
      resources_.push_back(
          {&resource, begin, end, rescale(resource.entry_point, resource.edit_rate, rate)});
    before = &resource;
  }
}

Cuts::Cut Cuts::at(uint64_t position) const {
  const auto whole = std::ranges::upper_bound(resources_, position, {}, &Cut::end);
  if (whole == resources_.end()) return {nullptr, position};
  if (position < whole->begin) return {nullptr, position, whole->begin};
  const Resource& resource = *whole->resource;
  const auto start_of = [&](uint64_t repeat) {
    return whole->begin + rescale(repeat * resource.duration, resource.edit_rate, rate_);
  };
  const auto later = std::views::iota(int64_t{1}, static_cast<int64_t>(resource.repeats));
  const auto repeat = static_cast<uint64_t>(
      std::ranges::upper_bound(later, position, {}, start_of) - later.begin());
  const uint64_t end =
      repeat + 1 < resource.repeats ? std::min(start_of(repeat + 1), whole->end) : whole->end;
  return {&resource, start_of(repeat), end, whole->entry};
}

}  // namespace cudaintra::archive
