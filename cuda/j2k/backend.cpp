#include <mutex>
#include <optional>
#include <utility>

#include "codec/j2k/plan/job_plan.hpp"
#include "cuda/backends.hpp"
#include "cuda/j2k/block_stage.hpp"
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
/// The runners' scratch gets one part in this many of the device budget, and frames the rest.
constexpr unsigned kScratchShare = 8;
/// The tables, the records and the smallest launches' scratch do not shrink with the budget.
constexpr uint64_t kLeastOverheadBytes = 16 << 20;
/// Below this size, a copy of its own costs a codestream more than joining the bundle's.
constexpr size_t kLeastDirectBytes = 256 << 10;

/// What the frames of a bundle share: one copy to the device, and one block of memory there.
struct BundleMemory {
  Upload upload;
  /// What follows the upload: coefficients, and codestreams that are sent from where they lie.
  Layout tail;
  std::vector<std::pair<Slot<uint8_t>, Bytes>> direct;
  Pool::Block staged, memory;

  Slot<uint8_t> add_direct(Bytes pinned) {
    return direct.emplace_back(tail.add<uint8_t>(pinned.size()), pinned).first;
  }

  void stage(const Resources& resources) {
    memory = resources.device->acquire(upload.size() + tail.size());
    staged = resources.pinned->acquire(upload.size());
    upload.stage(staged.get());
  }

  [[nodiscard]] uint8_t* tail_memory() const { return memory.get() + upload.size(); }

  void send(cudaStream_t stream) const {
    upload.send(memory.get(), stream);
    for (const auto& [slot, bytes] : direct)
      copy_to_device(slot.in(tail_memory()), bytes.data(), bytes.size(), stream);
  }
};

/// A planned frame, and its part of a bundle.
struct Frame : Job::Work {
  /// `plan` must last until the bundle is staged.
  Frame(const DecodeJob& job, const j2k::Plan& plan, std::shared_ptr<BundleMemory> shared,
        const Resources& resources)
      : outline(static_cast<const j2k::PlanOutline&>(plan)),
        census(BlockCensus::of(plan)),
        bundle(std::move(shared)),
        is_direct(plan.codestream.size() >= kLeastDirectBytes &&
                  is_pinned(*resources.context, plan.codestream)),
        codestream(is_direct ? bundle->add_direct(plan.codestream)
                             : bundle->upload.add(plan.codestream)),
        chunks(bundle->upload.add(plan.chunks)),
        blocks(bundle->upload.add(plan.blocks)),
        subbands(bundle->upload.add(plan.subbands)),
        coefficients(bundle->tail.add<uint8_t>(plan.coefficient_bytes)) {
    if (job.needs_pixels) output.emplace(job, resources);
  }

  static Frame& of(const Job* job) { return static_cast<Frame&>(*job->work); }

  /// Once the bundle is staged.
  [[nodiscard]] j2k::FrameView view() const {
    uint8_t* base = bundle->memory.get();
    uint8_t* tail = bundle->tail_memory();
    return {codestream.in(is_direct ? tail : base), chunks.in(base), blocks.in(base),
            subbands.in(base), coefficients.in(tail)};
  }

  j2k::PlanOutline outline;
  BlockCensus census;
  std::shared_ptr<BundleMemory> bundle;
  /// Damage shows in the blocks, so a frame that needs no pixels ends after those.
  std::optional<FrameOutput> output;
  /// By the last wavelet level.
  bool is_packed = false;
  bool is_direct;
  Slot<uint8_t> codestream;
  Slot<j2k::Chunk> chunks;
  Slot<j2k::CodeBlock> blocks;
  Slot<j2k::Subband> subbands;
  Slot<uint8_t> coefficients;
};

/// A film's frames are alike, so what one took is a better guide to the next than an estimate.
class CoefficientForecast {
 public:
  [[nodiscard]] uint64_t bytes_for(const ImageInfo& image) const {
    const uint64_t estimate = j2k::estimate_coefficient_bytes(image);
    const std::lock_guard lock(mutex_);
    return estimate == estimate_ ? taken_ : estimate;
  }

  void note(const ImageInfo& image, uint64_t taken) {
    const uint64_t estimate = j2k::estimate_coefficient_bytes(image);
    const std::lock_guard lock(mutex_);
    taken_ = estimate == estimate_ ? std::max(taken_, taken) : taken;
    estimate_ = estimate;
  }

 private:
  mutable std::mutex mutex_;
  uint64_t estimate_ = 0, taken_ = 0;
};

class J2kRunner final : public DecodeRunner {
 public:
  J2kRunner(const Resources& resources, TaskGroup& workers)
      : DecodeRunner(resources, workers),
        blocks_(resources, resources.budget.device_bytes / kScratchShare / kRunners, kBatchFrames),
        wavelet_(resources.context->multiprocessors()) {}

 private:
  void enqueue(Jobs batch) override {
    gather_records(batch);
    uint8_t* records = stage_records(records_);
    stage(Stage::upload, [&](cudaStream_t stream) {
      records_.send(records, stream);
      const BundleMemory* sent = nullptr;
      for (const Job* job : batch) {
        const BundleMemory* bundle = Frame::of(job).bundle.get();
        if (std::exchange(sent, bundle) != bundle) bundle->send(stream);
      }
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
      blocks_.add(view, frame.census);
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
    const auto [device_bytes, host_bytes] = resources_.budget;
    const uint64_t kept_back =
        std::max(device_bytes / kScratchShare, std::min(device_bytes / 3, kLeastOverheadBytes));
    return {kRunners,
            kBatchFrames,
            (kRunners + 1) * kBatchFrames,
            {device_bytes - kept_back, host_bytes},
            kBundleFrames,
            kPreparersWhenBusy};
  }

  [[nodiscard]] Footprint footprint(const Job& given) const override {
    const auto& job = given.as<DecodeJob>();
    const uint64_t upload = job.input.size() + j2k::estimate_plan_bytes(job.output->image);
    const uint64_t coefficients = forecast_.bytes_for(job.output->image);
    const Footprint output = job.needs_pixels ? FrameOutput::footprint(job) : Footprint{};
    return {output.device_bytes + Pool::allocation_size(upload + coefficients),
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
        const j2k::Plan& plan = j2k::plan_of(job, spares.at(i));
        forecast_.note(job.output->image, plan.coefficient_bytes);
        job.work = std::make_unique<Frame>(job, plan, bundle, resources_);
        job.damage = plan.damage;
      });
    }
    if (bundle->upload.size() > 0) bundle->stage(resources_);
  }

  std::unique_ptr<Runner> open_runner(TaskGroup& workers) override {
    return std::make_unique<J2kRunner>(resources_, workers);
  }

 private:
  CoefficientForecast forecast_;
};

}  // namespace

template <>
std::unique_ptr<Backend> make_backend_of<j2k::kCodec>(std::shared_ptr<Context> context,
                                                      const Limits& limits) {
  return std::make_unique<J2kBackend>(std::move(context), limits);
}

}  // namespace cudaintra::cuda
