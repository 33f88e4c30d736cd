#include <algorithm>
#include <atomic>

#include "codec/base/buffer.hpp"
#include "codec/base/recycler.hpp"
#include "codec/engine/decode_job.hpp"
#include "codec/engine/host.hpp"
#include "codec/engine/task_group.hpp"
#include "codec/j2k/cpu/blocks.hpp"
#include "codec/j2k/cpu/wavelet.hpp"
#include "codec/j2k/j2k.hpp"
#include "codec/j2k/plan/job_plan.hpp"
#include "codec/pixels/cpu_packing.hpp"

namespace cudaintra::j2k {
namespace {

constexpr size_t kBlocksPerTask = 16;
constexpr int kStripRows = 64;
/// Fewer take less time than waking a thread does.
constexpr size_t kLeastSharedSamples = 1 << 15;

struct CpuWork : Job::Work {
  CpuWork(const DecodeJob& job, Recycler<Plan>& plans)
      : spare(plans.borrow()), plan(&plan_of(job, *spare)) {}
  Recycler<Plan>::Loan spare;
  const Plan* plan;
};

/// Decodes one frame at a time, each stage spread over the worker threads.
class CpuRunner : public Runner {
 public:
  explicit CpuRunner(TaskGroup& workers) : workers_(workers) {}

  std::shared_ptr<const Fence> submit(Jobs /*batch*/) override { return nullptr; }

  void finish(Jobs batch) override {
    for (Job* job : batch) decode(job->as<DecodeJob>(), *static_cast<CpuWork&>(*job->work).plan);
  }

 private:
  struct StripTask {
    const TileComponent* part;
    Strip strip;
  };

  void decode(DecodeJob& job, const Plan& plan) {
    const OutputRoute route(*job.output);
    uint8_t* coefficients = memory_.reserve(plan.coefficient_bytes + route.scratch_bytes());
    uint8_t* scratch = coefficients + plan.coefficient_bytes;
    route.aim(job.destination.planes, scratch, targets_);

    job.damage = plan.describe_damage(decode_all_blocks(plan, coefficients));
    synthesize_inner_levels(plan, coefficients);
    finish_components(plan, coefficients);
    pack_on_cpu(route, job.destination.planes, scratch,
                std::bind_front(&TaskGroup::for_each, &workers_));
  }

  void for_each(size_t samples, size_t count, const std::function<void(size_t)>& body) {
    if (samples >= kLeastSharedSamples) return workers_.for_each(count, body);
    for (size_t i = 0; i < count; ++i) body(i);
  }

  bool decode_all_blocks(const Plan& plan, uint8_t* coefficients) {
    const FrameView frame{plan.codestream.data(), plan.chunks.data(), plan.blocks.data(),
                          plan.subbands.data(), coefficients};
    std::atomic<bool> is_intact = true;
    workers_.for_each(ceil_div(plan.blocks.size(), kBlocksPerTask), [&](size_t task) {
      const size_t begin = task * kBlocksPerTask;
      const size_t end = std::min(begin + kBlocksPerTask, plan.blocks.size());
      if (!decode_blocks(frame, begin, end)) is_intact = false;
    });
    return is_intact;
  }

  /// Returns how many samples they have.
  size_t add_strips(const TileComponent& part, int columns, int rows) {
    for (int first = 0; first < rows; first += kStripRows) {
      strips_.push_back({&part, {first, std::min(kStripRows, rows - first)}});
    }
    return static_cast<size_t>(columns) * rows;
  }

  void synthesize_inner_levels(const Plan& plan, uint8_t* coefficients) {
    const uint32_t levels =
        std::ranges::max(plan.tile_components, {}, &TileComponent::inner_levels).inner_levels;
    for (uint32_t index = 0; index < levels; ++index) {
      strips_.clear();
      size_t samples = 0;
      for (const TileComponent& part : plan.tile_components) {
        if (index >= part.inner_levels) continue;
        const Level& level = plan.levels[part.first_level + index];
        if (!level.empty()) samples += add_strips(part, level.x1 - level.x0, level.y1 - level.y0);
      }
      for_each(samples, strips_.size(), [&](size_t task) {
        const auto [part, strip] = strips_[task];
        synthesize_strip(plan.levels[part->first_level + index], *part, strip, coefficients);
      });
    }
  }

  void finish_components(const Plan& plan, uint8_t* coefficients) {
    strips_.clear();
    size_t samples = 0;
    const auto& parts = plan.tile_components;
    for (size_t i = 0; i < parts.size(); i += parts[i].joined()) {
      samples += parts[i].joined() * add_strips(parts[i], static_cast<int>(parts[i].width),
                                                static_cast<int>(parts[i].height));
    }
    for_each(samples, strips_.size(), [&](size_t task) {
      const auto [part, strip] = strips_[task];
      finish_strip(plan, {part, part->joined()}, strip, coefficients, targets_);
    });
  }

  TaskGroup& workers_;
  Buffer memory_;
  std::vector<SampleTarget> targets_;
  std::vector<StripTask> strips_;
};

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(const Limits& limits) : limits_(limits) {}

  [[nodiscard]] Capacity capacity() const override { return cpu_capacity(limits_); }

  [[nodiscard]] Footprint footprint(const Job& given) const override {
    const auto& job = given.as<DecodeJob>();
    return {0, job.input.size() + estimate_plan_bytes(job.output->image) +
                   estimate_coefficient_bytes(job.output->image) + output_bytes(*job.output) +
                   OutputRoute(*job.output).scratch_bytes()};
  }

  void prepare(Job& job) override {
    job.work = std::make_unique<CpuWork>(job.as<DecodeJob>(), plans_);
  }

  std::unique_ptr<Runner> open_runner(TaskGroup& workers) override {
    return std::make_unique<CpuRunner>(workers);
  }

 private:
  Limits limits_;
  Recycler<Plan> plans_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const Limits& limits) {
  return std::make_unique<CpuBackend>(limits);
}

}  // namespace cudaintra::j2k
