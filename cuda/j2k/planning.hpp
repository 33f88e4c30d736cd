#pragma once

#include "codec/j2k/plan/job_plan.hpp"
#include "cuda/runtime/bundle_memory.hpp"

namespace cudaintra::cuda {

/// Whether all of a large frame goes to the device, whatever its plan turns out to be.
inline bool is_large_and_whole(const DecodeJob& job) {
  // Below this size there is little to save, and a second upload costs as much.
  constexpr size_t kLeastBytes = 8 << 20;
  return job.input.size() >= kLeastBytes && !j2k::may_gather(job.input.size(), job.options);
}

/// As j2k::plan_of, but keeps the device from waiting on a large frame. That is planned while it is
/// copied to pinned memory or, if it lies there already, still needs j2k::search_sectors.
inline const j2k::Plan& plan_for_upload(const DecodeJob& job, j2k::Plan& spare,
                                        BundleMemory& bundle, const Resources& resources) {
  if (job.plan != nullptr || !is_large_and_whole(job)) return j2k::plan_of(job, spare);
  if (is_pinned(*resources.context, job.input)) {
    j2k::make_unsearched_plan(job.input, job.options, spare);
    return spare;
  }
  const Bytes copy = bundle.pin(resources, job.input, [&] { j2k::plan_of(job, spare); });
  spare.codestream =
      copy.subspan(spare.codestream.data() - job.input.data(), spare.codestream.size());
  return spare;
}

}  // namespace cudaintra::cuda
