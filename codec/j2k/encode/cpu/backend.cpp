#include "codec/base/buffer.hpp"
#include "codec/base/recycler.hpp"
#include "codec/engine/host.hpp"
#include "codec/engine/task_group.hpp"
#include "codec/j2k/cpu/blocks.hpp"
#include "codec/j2k/encode/cpu/analysis.hpp"
#include "codec/j2k/encode/cpu/blocks.hpp"
#include "codec/j2k/encode/encoding.hpp"
#include "codec/j2k/encode/transcoding.hpp"

namespace cudaintra::j2k {
namespace {

struct CodingWork : Job::Work {
  /// Of a transcoding.
  Recycler<Plan>::Loan plan;
  std::unique_ptr<FrameCoding> coding;
};

/// Codes one frame at a time, each stage spread over the worker threads.
class CodingRunner final : public Runner {
 public:
  CodingRunner(TaskGroup& workers, std::shared_ptr<HostPool> results)
      : workers_(workers), results_(std::move(results)) {}

  std::shared_ptr<const Fence> submit(Jobs /*batch*/) override { return nullptr; }

  void finish(Jobs batch) override {
    for (Job* job : batch) blame_for_bad_input(*job, [&] { code(job->as<CodingJob>()); });
  }

 private:
  void code(CodingJob& job) {
    const auto& work = static_cast<CodingWork&>(*job.work);
    FrameCoding& coding = *work.coding;
    const BlockList& list = coding.list();
    uint8_t* memory = memory_.reserve(list.bytes());
    work.plan ? decode(*work.plan, memory) : analyze(job.as<EncodeJob>(), memory);

    lengths_.resize(list.blocks.size());
    BlockPass pass;
    while (!coding.assembly()) {
      pass = coding.pass(list.blocks.data(), memory, coding.trial().scales.data(), lengths_.data());
      in_shares(ceil_div(pass.count, pass.every), [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) encode_block(pass, i * pass.every);
      });
      coding.take(lengths_);
    }
    gather(*coding.assembly(), pass, job);
  }

  template <typename Body>
  void in_shares(size_t blocks, const Body& body) {
    constexpr size_t kShare = 16;
    workers_.for_each(ceil_div(blocks, kShare), [&](size_t share) {
      body(share * kShare, std::min(share * kShare + kShare, blocks));
    });
  }

  void decode(const Plan& plan, uint8_t* memory) {
    const FrameView frame{plan.codestream.data(), plan.chunks.data(), plan.blocks.data(),
                          plan.subbands.data(), memory};
    in_shares(plan.blocks.size(), [&](size_t begin, size_t end) {
      if (!decode_blocks(frame, begin, end)) throw damaged_block();
    });
  }

  void analyze(const EncodeJob& job, uint8_t* memory) {
    constexpr int kAnalysisRows = 128;
    const EncoderPlan& plan = *job.plan;
    const size_t components = plan.format().channels.size();
    for (unsigned index = 0; index < std::max(plan.levels(), 1U); ++index) {
      const size_t strips =
          ceil_div((plan.format().height >> std::min(index, 31U)) + 1, kAnalysisRows);
      workers_.for_each(components * strips, [&](size_t task) {
        const AnalysisLevel level = plan.analysis(index, task % components, job.planes, memory);
        const int top = static_cast<int>(task / components) * kAnalysisRows;
        if (top >= level.height) return;
        (plan.levels() > 0 ? analyze_strip : copy_strip)(
            level, plan.is_reversible(), top, std::min(top + kAnalysisRows, level.height));
      });
    }
  }

  void gather(const Assembly& assembly, const BlockPass& pass, CodingJob& job) {
    job.result = results_->acquire(assembly.size);
    job.result_size = assembly.size;
    uint8_t* frame = job.result.data.get();
    assembly.copy_literals(frame);
    in_shares(pass.count, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) copy_block(pass, i, frame + assembly.targets[i]);
    });
  }

  TaskGroup& workers_;
  std::shared_ptr<HostPool> results_;
  Buffer memory_;
  std::vector<BlockLengths> lengths_;
};

class CodingBackend final : public Backend {
 public:
  explicit CodingBackend(const Limits& limits) : limits_(limits) {}

  [[nodiscard]] Capacity capacity() const override { return cpu_capacity(limits_); }

  [[nodiscard]] Footprint footprint(const Job& job) const override {
    const auto& coding = job.as<CodingJob>();
    return {0, coding.working_bytes() + 2 * coding.input_bytes()};
  }

  void prepare(Job& job) override {
    auto work = std::make_unique<CodingWork>();
    if (const auto* picture = dynamic_cast<const EncodeJob*>(&job)) {
      work->coding = std::make_unique<PictureEncoding>(*picture->plan);
    } else {
      work->plan = plans_.borrow();
      work->coding = std::make_unique<Transcoding>(job.as<TranscodeJob>(), *work->plan);
    }
    job.work = std::move(work);
  }

  std::unique_ptr<Runner> open_runner(TaskGroup& workers) override {
    return std::make_unique<CodingRunner>(workers, results_);
  }

 private:
  Limits limits_;
  Recycler<Plan> plans_;
  std::shared_ptr<HostPool> results_ = std::make_shared<HostPool>();
};

}  // namespace

std::unique_ptr<Backend> make_cpu_coder(const Limits& limits) {
  return std::make_unique<CodingBackend>(limits);
}

}  // namespace cudaintra::j2k
