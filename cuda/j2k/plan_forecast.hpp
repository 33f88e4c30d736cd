#pragma once

#include <algorithm>
#include <mutex>
#include <span>

#include "codec/j2k/plan/plan.hpp"

namespace cudaintra::cuda {

/// The device memory of a plan's arrays and coefficients, before it is made. A film's frames are
/// alike, so what one took is a better guide to the next than an estimate.
class PlanForecast {
 public:
  [[nodiscard]] uint64_t bytes_for(const ImageInfo& image) const {
    const uint64_t estimate = estimate_for(image);
    const std::lock_guard lock(mutex_);
    return estimate == estimate_ ? taken_ : estimate;
  }

  void note(const ImageInfo& image, const j2k::Plan& plan) {
    const uint64_t estimate = estimate_for(image);
    const uint64_t taken = plan.coefficient_bytes + std::span(plan.chunks).size_bytes() +
                           std::span(plan.blocks).size_bytes() +
                           std::span(plan.subbands).size_bytes();
    const std::lock_guard lock(mutex_);
    taken_ = estimate == estimate_ ? std::max(taken_, taken) : taken;
    estimate_ = estimate;
  }

 private:
  static uint64_t estimate_for(const ImageInfo& image) {
    return j2k::estimate_plan_bytes(image) + j2k::estimate_coefficient_bytes(image);
  }

  mutable std::mutex mutex_;
  uint64_t estimate_ = 0, taken_ = 0;
};

}  // namespace cudaintra::cuda
