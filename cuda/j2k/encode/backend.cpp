// A batch goes to the device at least twice. First its blocks are coded, and only their lengths
// come back. Then the host sends the headers, and each frame is put together and downloaded.
#include "codec/engine/task_group.hpp"
#include "cuda/j2k/block_stage.hpp"
#include "cuda/j2k/encode/analysis_stage.hpp"
#include "cuda/runtime/device_runner.hpp"
#include "cuda/runtime/mirrored_memory.hpp"

namespace cudaintra::cuda {
namespace {

/// More than the decoder has, since the device would idle while a runner writes headers.
constexpr unsigned kCodingRunners = 6;
constexpr unsigned kCodingBatchFrames = 16, kCodingBundleFrames = 12;
static_assert(kCodingBatchFrames * kCodingBundleFrames <= 255,
              "a grid has at most 65535 rows, and a frame at most 256 components");

/// What a batch needs besides its frames. The runners share these, so there are only as many as
/// batches have run at once, whichever runners took them.
struct Workspace {
  using Memory = MirroredMemory<kCodingBatchFrames>;

  Memory first_records, lengths, shared_results;
  /// Each trial and the gathering wait for the one before, so they share their records' memory.
  Memory round_records;
};

class CodingRunner final : public DeviceRunner {
 public:
  CodingRunner(const Resources& resources, TaskGroup& workers, std::shared_ptr<HostPool> results,
               Recycler<Workspace>& workspaces)
      : DeviceRunner(resources, "encoding"),
        workers_(workers),
        results_(std::move(results)),
        workspaces_(workspaces),
        classic_(resources, kCodingRunners, kCodingBatchFrames) {}

 private:
  void enqueue(Jobs batch) override {
    if (!workspace_) workspace_ = workspaces_.borrow();
    AnalysisStage analysis;
    const bool decodes = gather_records(batch, analysis);
    workspace_->first_records.reserve(resources_, records_.size(), batch.size());
    records_.stage(workspace_->first_records.pinned());
    uint8_t* records = workspace_->first_records.device();
    stage(Stage::upload, [&](cudaStream_t stream) {
      if (records_.size() > 0) records_.send(records, stream);
      BundleMemory::send_all<CodingFrame>(batch, stream);
    });
    if (decodes) stage(Stage::entropy, [&](cudaStream_t) { classic_.enqueue(records, pair()); });

    enter_pixel_stream();
    for (const Job* job : batch) {
      const j2k::EncodeJob* picture = CodingFrame::of(job).picture;
      if (picture != nullptr && picture->on_device)
        wait_for_caller(picture->ready, picture->writers);
    }
    stage(Stage::transform, [&](cudaStream_t stream) {
      analysis.enqueue(records, resources_.context->multiprocessors(), stream);
    });
    place_lengths(batch);
    enqueue_trials(batch);
    if (decodes) classic_.download_statuses(records, pair());
  }

  /// True if there are classic blocks.
  bool gather_records(Jobs batch, AnalysisStage& analysis) {
    bool decodes = false;
    classic_.clear();
    for (const Job* job : batch) {
      const CodingFrame& frame = CodingFrame::of(job);
      if (frame.picture != nullptr) analysis.add(frame);
      if (!has_classic_blocks(frame)) continue;
      classic_.add(frame.classic->view(*frame.bundle, frame.memory()), frame.classic->census());
      decodes = true;
    }
    records_.clear();
    classic_.add_records(records_);
    analysis.add_records(records_);
    return decodes;
  }

  static bool has_classic_blocks(const CodingFrame& frame) {
    return frame.classic && frame.classic->census().blocks > 0;
  }

  void place_lengths(Jobs batch) {
    lengths_bytes_ = 0;
    for (const Job* job : batch)
      lengths_bytes_ +=
          CodingFrame::of(job).coding->list().blocks.size() * sizeof(j2k::BlockLengths);
    workspace_->lengths.reserve(resources_, lengths_bytes_, batch.size());
    host_lengths_ = reinterpret_cast<j2k::BlockLengths*>(workspace_->lengths.pinned());
    j2k::BlockLengths* next = device_lengths_ =
        reinterpret_cast<j2k::BlockLengths*>(workspace_->lengths.device());
    for (const Job* job : batch) {
      CodingFrame& frame = CodingFrame::of(job);
      frame.lengths = std::exchange(next, next + frame.coding->list().blocks.size());
    }
  }

  /// The launch's own array is the last of the records, since it points at the others.
  template <typename Entry, typename Make>
  const Entry* send_records(size_t count, const Make& make, cudaStream_t stream) {
    std::vector<Entry> entries(count);
    const Slot<Entry> slot = records_.add(entries);
    workspace_->round_records.reserve(resources_, records_.size(), count);
    uint8_t* device = workspace_->round_records.device();
    for (size_t i = 0; i < count; ++i) entries[i] = make(i, device);
    records_.stage(workspace_->round_records.pinned());
    records_.send(device, stream);
    return slot.in(device);
  }

  void enqueue_trials(Jobs jobs) {
    std::vector<Slot<float>> scales;
    size_t most_blocks = 1;
    records_.clear();
    for (const Job* job : jobs) {
      const j2k::FrameCoding& coding = *CodingFrame::of(job).coding;
      scales.push_back(records_.add(coding.trial().scales));
      most_blocks =
          std::max(most_blocks, ceil_div(coding.list().blocks.size(), coding.trial().every));
    }
    const auto make = [&](size_t i, uint8_t* records) {
      return CodingFrame::of(jobs[i]).pass(scales[i].in(records));
    };
    stage(Stage::output, [&](cudaStream_t stream) {
      launch_block_coding(send_records<j2k::BlockPass>(jobs.size(), make, stream), jobs.size(),
                          most_blocks, stream);
      copy_to_host(host_lengths_, device_lengths_, lengths_bytes_, stream);
    });
  }

  void collect(Jobs batch) override {
    size_t decoded = 0;
    for (Job* job : batch) {
      if (has_classic_blocks(CodingFrame::of(job)) && !classic_.is_intact(decoded++))
        job->error = j2k::damaged_block();
    }
    for (std::vector<Job*> open = take_lengths(batch); !open.empty(); open = take_lengths(open)) {
      enqueue_trials(open);
      wait_for_pixel_stream();
    }
    std::vector<Job*> assembled;
    std::ranges::copy_if(batch, std::back_inserter(assembled),
                         [](const Job* job) { return !job->error; });
    if (!assembled.empty()) deliver(assembled);
    workspace_.reset();
  }

  /// Returns the jobs that need another trial.
  std::vector<Job*> take_lengths(Jobs jobs) {
    workers_.for_each(jobs.size(), [&](size_t i) {
      auto& job = jobs[i]->as<j2k::CodingJob>();
      const CodingFrame& frame = CodingFrame::of(&job);
      j2k::FrameCoding& coding = *frame.coding;
      if (job.error) return;
      blame_for_bad_input(job, [&] {
        coding.take(
            {host_lengths_ + (frame.lengths - device_lengths_), coding.list().blocks.size()});
      });
      if (!coding.assembly()) return;
      job.result_size = coding.assembly()->size;
      job.result = results_->acquire(job.result_size);
    });
    std::vector<Job*> open;
    std::ranges::copy_if(jobs, std::back_inserter(open), [](const Job* job) {
      return !job->error && !CodingFrame::of(job).coding->assembly();
    });
    return open;
  }

  /// Such a frame is put together over its samples, and downloaded straight into its result. The
  /// others share one copy, through pinned memory.
  static bool goes_directly(const j2k::CodingJob& job) {
    return job.result.is_pinned &&
           job.result_size <= CodingFrame::of(&job).coding->list().sample_bytes;
  }

  void deliver(Jobs jobs) {
    const auto job = [jobs](size_t i) -> j2k::CodingJob& { return jobs[i]->as<j2k::CodingJob>(); };
    Layout shared;
    std::vector<Slot<uint8_t>> slots(jobs.size());
    for (size_t i = 0; i < jobs.size(); ++i)
      slots[i] = shared.add<uint8_t>(goes_directly(job(i)) ? 0 : job(i).result_size);
    workspace_->shared_results.reserve(resources_, shared.size(), jobs.size());
    uint8_t *device = workspace_->shared_results.device(),
            *pinned = workspace_->shared_results.pinned();
    std::vector<uint8_t*> places(jobs.size());
    for (size_t i = 0; i < jobs.size(); ++i)
      places[i] = goes_directly(job(i)) ? CodingFrame::of(jobs[i]).memory() : slots[i].in(device);

    cudaStream_t stream = pair().pixel_stream();
    enqueue_gathering(jobs, places, stream);
    for (size_t i = 0; i < jobs.size(); ++i) {
      if (goes_directly(job(i)))
        copy_to_host(job(i).result.data.get(), places[i], job(i).result_size, stream);
    }
    if (shared.size() > 0) copy_to_host(pinned, device, shared.size(), stream);
    wait_for_pixel_stream();
    if (shared.size() == 0) return;
    thread_counts()[Counter::host_copied_bytes] += shared.size();
    workers_.for_each(jobs.size(), [&](size_t i) {
      if (!goes_directly(job(i)))
        std::copy_n(slots[i].in(pinned), job(i).result_size, job(i).result.data.get());
    });
  }

  void enqueue_gathering(Jobs jobs, std::span<uint8_t* const> places, cudaStream_t stream) {
    struct Slots {
      Slot<uint32_t> targets;
      Slot<j2k::Assembly::Literal> literals;
      Slot<uint8_t> bytes;
    };
    std::vector<Slots> slots;
    size_t most_pieces = 0;
    records_.clear();
    for (const Job* job : jobs) {
      const j2k::Assembly& assembly = *CodingFrame::of(job).coding->assembly();
      slots.push_back({records_.add(assembly.targets), records_.add(assembly.literals),
                       records_.add(assembly.bytes)});
      most_pieces = std::max(most_pieces, assembly.targets.size() + assembly.literals.size());
    }
    const auto make = [&](size_t i, uint8_t* records) -> Gathering {
      const CodingFrame& frame = CodingFrame::of(jobs[i]);
      return {frame.pass(nullptr),
              slots[i].targets.in(records),
              slots[i].literals.in(records),
              static_cast<uint32_t>(frame.coding->assembly()->literals.size()),
              slots[i].bytes.in(records),
              places[i]};
    };
    launch_gathering(send_records<Gathering>(jobs.size(), make, stream), jobs.size(), most_pieces,
                     stream);
  }

  TaskGroup& workers_;
  std::shared_ptr<HostPool> results_;
  Recycler<Workspace>& workspaces_;
  Recycler<Workspace>::Loan workspace_;
  BlockStage classic_;
  Upload records_;
  j2k::BlockLengths *device_lengths_ = nullptr, *host_lengths_ = nullptr;
  size_t lengths_bytes_ = 0;
};

class CodingBackend final : public DeviceBackend {
 public:
  CodingBackend(const std::shared_ptr<Context>& context, const Limits& limits)
      : DeviceBackend(context, limits, kCodingRunners) {
    results_->pin_with(std::bind_front(map_pinned, context), resources_.budget.host_bytes);
  }

  [[nodiscard]] Capacity capacity() const override {
    return {kCodingRunners, kCodingBatchFrames, (kCodingRunners + 1) * kCodingBatchFrames,
            BlockStage::budget_for_frames(resources_, kCodingRunners), kCodingBundleFrames};
  }

  /// The result is taken to be no larger than the input.
  [[nodiscard]] Footprint footprint(const Job& given) const override {
    const auto& job = given.as<j2k::CodingJob>();
    const auto* picture = dynamic_cast<const j2k::EncodeJob*>(&job);
    const size_t upload = picture != nullptr && picture->on_device ? 0 : job.input_bytes();
    return {Pool::allocation_size(upload + job.working_bytes()),
            Pool::allocation_size(upload) + job.input_bytes()};
  }

  [[nodiscard]] bool uploads_input() const override { return true; }

  void prepare(Job& job) override { prepare_bundle(std::array{&job}); }

  void prepare_bundle(Jobs jobs) override {
    const TraceRange range("cudaintra plan");
    const auto bundle = std::make_shared<BundleMemory>();
    const Context& context = *resources_.context;
    thread_local std::array<j2k::Plan, kCodingBundleFrames> spares;
    for (size_t i = 0; i < jobs.size(); ++i) {
      Job& job = *jobs[i];
      const auto* picture = dynamic_cast<const j2k::EncodeJob*>(&job);
      blame_for_bad_input(job, [&] {
        job.work = picture != nullptr
                       ? std::make_unique<CodingFrame>(*picture, bundle, context)
                       : std::make_unique<CodingFrame>(job.as<j2k::TranscodeJob>(), spares.at(i),
                                                       bundle, context);
      });
    }
    if (bundle->upload.size() > 0) bundle->stage(resources_);
  }

  std::unique_ptr<Runner> open_runner(TaskGroup& workers) override {
    return std::make_unique<CodingRunner>(resources_, workers, results_, workspaces_);
  }

 private:
  std::shared_ptr<HostPool> results_ = std::make_shared<HostPool>();
  Recycler<Workspace> workspaces_;
};

}  // namespace

std::unique_ptr<Backend> make_coder(const std::shared_ptr<Context>& context, const Limits& limits) {
  return std::make_unique<CodingBackend>(context, limits);
}

}  // namespace cudaintra::cuda
