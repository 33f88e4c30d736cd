#pragma once

#include "codec/j2k/plan.hpp"
#include "codec/job.hpp"
#include "codec/recycler.hpp"

namespace cudaintra::j2k {

/// The plan that a job brought along, or else one made for it.
class JobPlan {
 public:
  /// Throws Error.
  JobPlan(const Job& job, Recycler<Plan>& plans) : plan_(static_cast<const Plan*>(job.plan)) {
    if (plan_ != nullptr) return;
    made_ = plans.borrow();
    make_plan(job.input, job.options, *made_);
    plan_ = made_.get();
  }

  const Plan& operator*() const { return *plan_; }
  const Plan* operator->() const { return plan_; }

 private:
  const Plan* plan_;
  Recycler<Plan>::Loan made_;
};

}  // namespace cudaintra::j2k
