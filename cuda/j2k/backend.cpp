#include <optional>

#include "cuda/backends.hpp"
#include "cuda/j2k/block_stage.hpp"
#include "cuda/j2k/plan_forecast.hpp"
#include "cuda/j2k/planning.hpp"
#include "cuda/j2k/uploaded_plan.hpp"
#include "cuda/j2k/wavelet_stage.hpp"
#include "cuda/output/decode_runner.hpp"
#include "cuda/output/frame_output.hpp"

namespace cudaintra::cuda {
namespace {

constexpr unsigned kRunners = 4;
constexpr unsigned kBatchFrames = 32;
constexpr unsigned kBundleFrames = 16;
static_assert(kBatchFrames * kBundleFrames <= BlockRef::kMostFrames);
/// A few workers that plan frame after frame keep their caches warm. Waking them all for each
/// finished batch costs more CPU time, and gains nothing until a runner is free.
constexpr unsigned kPreparersWhenBusy = 4;

/// A planned frame, and its part of a bundle.
struct Frame : Job::Work {
  /// `plan` must last until the bundle is staged.
  Frame(const DecodeJob& job, const j2k::Plan& plan, std::shared_ptr<BundleMemory> shared,
        const Resources& resources)
      : outline(static_cast<const j2k::PlanOutline&>(plan)),
        bundle(std::move(shared)),
        blocks(plan, *bundle, *resources.context),
        coefficients(bundle->tail.add<uint8_t>(plan.coefficient_bytes)) {
    if (job.needs_pixels) output.emplace(job, resources);
  }

  static Frame& of(const Job* job) { return static_cast<Frame&>(*job->work); }

  /// Once the bundle is staged.
  [[nodiscard]] j2k::FrameView view() const {
    return blocks.view(*bundle, coefficients.in(bundle->tail_memory()));
  }

  j2k::PlanOutline outline;
  std::shared_ptr<BundleMemory> bundle;
  /// Damage shows in the blocks, so a frame that needs no pixels ends after those.
  std::optional<FrameOutput> output;
  /// By the last wavelet level.
  bool is_packed = false;
  UploadedPlan blocks;
  Slot<uint8_t> coefficients;
};

class J2kRunner final : public DecodeRunner {
 public:
  J2kRunner(const Resources& resources, TaskGroup& workers)
      : DecodeRunner(resources, workers),
        blocks_(resources, kRunners, kBatchFrames),
        wavelet_(resources.context->multiprocessors()) {}

 private:
  void enqueue(Jobs batch) override {
    gather_records(batch);
    uint8_t* records = stage_records(records_);
    stage(Stage::upload, [&](cudaStream_t stream) {
      records_.send(records, stream);
      BundleMemory::send_all<Frame>(batch, stream);
    });
    stage(Stage::entropy, [&](cudaStream_t) { blocks_.enqueue(records, pair()); });

    enter_pixel_stream();
    stage(Stage::transform,
          [&](cudaStream_t stream) { wavelet_.enqueue_inner_levels(records, stream); });
    fence_destinations(batch);
    stage(Stage::output, [&](cudaStream_t stream) {
      wavelet_.enqueue_output(records, stream);
      for (const Job* job : batch) {
        const Frame& frame = Frame::of(job);
        if (frame.output) frame.output->enqueue(stream, frame.is_packed);
      }
      blocks_.download_statuses(records, pair());
    });
  }

  void check_input(Jobs batch) override {
    for (Job* given : batch) {
      auto& job = given->as<DecodeJob>();
      j2k::PlanOutline& outline = Frame::of(given).outline;
      j2k::search_sectors(job.input, job.options, outline);
      job.damage = outline.damage;
    }
  }

  void collect(Jobs batch) override {
    for (size_t i = 0; i < batch.size(); ++i) {
      const Frame& frame = Frame::of(batch[i]);
      batch[i]->as<DecodeJob>().damage = frame.outline.describe_damage(blocks_.is_intact(i));
      if (frame.output) frame.output->deliver(workers_);
    }
  }

  void gather_records(Jobs batch) {
    blocks_.clear();
    wavelet_.clear();
    for (const Job* job : batch) {
      Frame& frame = Frame::of(job);
      const j2k::FrameView view = frame.view();
      blocks_.add(view, frame.blocks.census());
      if (frame.output) add_wavelet(frame, view.coefficients);
    }
    records_.clear();
    blocks_.add_records(records_);
    wavelet_.add_records(records_);
  }

  void add_wavelet(Frame& frame, uint8_t* coefficients) {
    const Packing* packing = frame.output->packing();
    const std::span targets = frame.output->targets();
    frame.is_packed =
        packing != nullptr && wavelet_.add_packed(frame.outline, coefficients, targets, *packing);
    if (!frame.is_packed) wavelet_.add(frame.outline, coefficients, targets);
  }

  BlockStage blocks_;
  WaveletStage wavelet_;
  Upload records_;
};

class J2kBackend final : public DeviceBackend {
 public:
  J2kBackend(std::shared_ptr<Context> context, const Limits& limits)
      : DeviceBackend(std::move(context), limits, kRunners) {}

  [[nodiscard]] Capacity capacity() const override {
    return {kRunners,
            kBatchFrames,
            (kRunners + 1) * kBatchFrames,
            BlockStage::budget_for_frames(resources_, kRunners),
            kBundleFrames,
            kPreparersWhenBusy};
  }

  [[nodiscard]] Footprint footprint(const Job& given) const override {
    const auto& job = given.as<DecodeJob>();
    const uint64_t upload = job.input.size() + j2k::estimate_plan_bytes(job.output->image);
    const uint64_t planned = forecast_.bytes_for(job.output->image);
    const Footprint output = job.needs_pixels ? FrameOutput::footprint(job) : Footprint{};
    return {output.device_bytes + Pool::allocation_size(job.input.size() + planned),
            output.host_bytes + upload + Pool::allocation_size(upload)};
  }

  [[nodiscard]] bool can_check_only() const override { return true; }
  [[nodiscard]] bool uploads_input() const override { return true; }

  void prepare(Job& job) override { prepare_bundle(std::array{&job}); }

  void prepare_bundle(Jobs jobs) override {
    const TraceRange range("cudaintra plan");
    const auto bundle = std::make_shared<BundleMemory>();
    // Planning is faster in arrays that this core's cache still holds from its last frame.
    thread_local std::array<j2k::Plan, kBundleFrames> spares;
    for (size_t i = 0; i < jobs.size(); ++i) {
      auto& job = jobs[i]->as<DecodeJob>();
      blame_for_bad_input(job, [&] {
        const j2k::Plan& plan = plan_for_upload(job, spares.at(i), *bundle, resources_);
        forecast_.note(job.output->image, plan);
        job.work = std::make_unique<Frame>(job, plan, bundle, resources_);
      });
    }
    if (bundle->upload.size() > 0) bundle->stage(resources_);
  }

  std::unique_ptr<Runner> open_runner(TaskGroup& workers) override {
    return std::make_unique<J2kRunner>(resources_, workers);
  }

 private:
  PlanForecast forecast_;
};

}  // namespace

template <>
std::unique_ptr<Backend> make_backend_of<j2k::kCodec>(std::shared_ptr<Context> context,
                                                      const Limits& limits) {
  return std::make_unique<J2kBackend>(std::move(context), limits);
}

}  // namespace cudaintra::cuda
