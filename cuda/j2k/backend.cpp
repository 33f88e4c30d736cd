#include "codec/recycler.hpp"
#include "cuda/cuda.hpp"
#include "cuda/j2k/block_stage.hpp"
#include "cuda/j2k/wavelet_stage.hpp"
#include "cuda/output/frame_output.hpp"
#include "cuda/runtime/stream_lane.hpp"

namespace cudaintra::cuda {
namespace {

constexpr unsigned kLanes = 4;
constexpr unsigned kBatchFrames = 32;
/// The lanes' scratch gets one part in this many of the device budget, and frames the rest.
constexpr unsigned kScratchShare = 4;

/// A planned frame, with its codestream and plan in pinned memory and its device memory reserved.
struct Frame : Job::Work {
  Frame(const Job& job, Recycler<j2k::Plan>::Loan made, const Resources& resources)
      : plan(std::move(made)), census(BlockCensus::of(*plan)), output(job, resources, upload) {
    const auto codestream = upload.add(plan->codestream);
    const auto chunks = upload.add(plan->chunks);
    const auto blocks = upload.add(plan->blocks);
    const auto subbands = upload.add(plan->subbands);
    upload.stage(*resources.pinned);
    memory = resources.device->acquire(upload.size() + plan->coefficient_bytes);
    uint8_t* base = memory.get();
    view = {codestream.in(base), chunks.in(base), blocks.in(base), subbands.in(base),
            base + upload.size()};
  }

  static Frame& of(const Job* job) { return static_cast<Frame&>(*job->work); }

  Recycler<j2k::Plan>::Loan plan;
  BlockCensus census;
  Upload upload;
  FrameOutput output;
  /// The upload, then the coefficients.
  Pool::Block memory;
  j2k::FrameView view;
};

class J2kLane final : public StreamLane {
 public:
  J2kLane(const Resources& resources, TaskGroup& workers)
      : StreamLane(resources),
        workers_(workers),
        blocks_(resources, resources.budget.device_bytes / kScratchShare / kLanes) {}

  void submit(std::span<Job* const> batch) override {
    uint8_t* records = stage_records(batch);
    const ContextGuard guard(*resources_.context);
    records_.send(records, entropy_stream_.get());
    for (const Job* job : batch)
      Frame::of(job).upload.send(Frame::of(job).memory.get(), entropy_stream_.get());
    blocks_.enqueue(records, entropy_stream_.get());

    enter_pixel_stream();
    wavelet_.enqueue_inner_levels(records, pixel_stream_.get());
    fence_destinations(batch);
    wavelet_.enqueue_output(records, pixel_stream_.get());
    for (const Job* job : batch)
      Frame::of(job).output.enqueue(Frame::of(job).memory.get(), pixel_stream_.get());
    mark_done();
  }

  void finish(std::span<Job* const> batch) override {
    const ContextGuard guard(*resources_.context);
    wait_until_done();
    for (size_t i = 0; i < batch.size(); ++i) {
      const Frame& frame = Frame::of(batch[i]);
      batch[i]->damage = frame.plan->describe_damage(blocks_.is_intact(i));
      frame.output.deliver(workers_);
    }
  }

 private:
  /// Returns where the batch's job records will be on the device.
  uint8_t* stage_records(std::span<Job* const> batch) {
    blocks_.clear();
    wavelet_.clear();
    for (const Job* job : batch) {
      const Frame& frame = Frame::of(job);
      blocks_.add(frame.view, frame.census);
      wavelet_.add(*frame.plan, frame.view.coefficients, frame.output.targets());
    }
    records_.clear();
    blocks_.add_records(records_);
    wavelet_.add_records(records_);
    records_.stage(*resources_.pinned);
    return resources_.device->reserve(device_records_, records_.size());
  }

  TaskGroup& workers_;
  BlockStage blocks_;
  WaveletStage wavelet_;
  Upload records_;
  Pool::Block device_records_;
};

class J2kBackend final : public Backend {
 public:
  J2kBackend(std::shared_ptr<Context> context, const Limits& limits)
      : resources_(std::move(context), limits) {}

  [[nodiscard]] Capacity capacity() const override {
    const auto [device_bytes, host_bytes] = resources_.budget;
    return {kLanes,
            kBatchFrames,
            (kLanes + 1) * kBatchFrames,
            {device_bytes - device_bytes / kScratchShare, host_bytes}};
  }

  [[nodiscard]] Footprint footprint(const Job& job) const override {
    const uint64_t upload = job.input.size() + j2k::estimate_plan_bytes(job.output->image);
    const uint64_t coefficients = j2k::estimate_coefficient_bytes(job.output->image);
    const Footprint output = FrameOutput::footprint(job);
    return {output.device_bytes + Pool::allocation_size(upload + coefficients),
            output.host_bytes + upload + Pool::allocation_size(upload)};
  }

  void prepare(Job& job) override {
    auto plan = plans_.borrow();
    j2k::make_plan(job.input, job.options, *plan);
    job.work = std::make_unique<Frame>(job, std::move(plan), resources_);
  }

  std::unique_ptr<Lane> open_lane(TaskGroup& workers) override {
    return std::make_unique<J2kLane>(resources_, workers);
  }

 private:
  Resources resources_;
  Recycler<j2k::Plan> plans_;
};

}  // namespace

std::unique_ptr<Backend> make_j2k_backend(std::shared_ptr<Context> context, const Limits& limits) {
  return std::make_unique<J2kBackend>(std::move(context), limits);
}

}  // namespace cudaintra::cuda
