#include "cuda/runtime/stage_clock.hpp"

#include <utility>

// Some packages of the toolkit leave NVTX out.
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define CUDAINTRA_HAVE_NVTX
#endif

namespace cudaintra::cuda {
namespace {

constexpr std::array kStageNames{"cudaintra upload", "cudaintra entropy", "cudaintra transform",
                                 "cudaintra output"};
constexpr std::array kStageCounters{Counter::upload_ns, Counter::entropy_ns, Counter::transform_ns,
                                    Counter::output_ns};

void record(const Event& event, cudaStream_t stream) {
  if (event) check(cudaEventRecord(event.get(), stream), "timing a stage");
}

}  // namespace

TraceRange::TraceRange([[maybe_unused]] const char* name) {
#ifdef CUDAINTRA_HAVE_NVTX
  nvtxRangePushA(name);
#endif
}

TraceRange::TraceRange(Stage stage) : TraceRange(kStageNames[static_cast<size_t>(stage)]) {}

TraceRange::~TraceRange() {  // NOLINT(modernize-use-equals-default): only without NVTX.
#ifdef CUDAINTRA_HAVE_NVTX
  nvtxRangePop();
#endif
}

StageClock::StageClock(const Context& context, bool is_on) {
  if (!is_on) return;
  for (Watch& watch : watches_) {
    watch.start = make_event(context, 0);
    watch.stop = make_event(context, 0);
  }
}

void StageClock::start(Stage stage, cudaStream_t stream) {
  record(watches_[static_cast<size_t>(stage)].start, stream);
}

void StageClock::stop(Stage stage, cudaStream_t stream) {
  Watch& watch = watches_[static_cast<size_t>(stage)];
  record(watch.stop, stream);
  watch.has_run = watch.stop != nullptr;
}

void StageClock::read(Counts& counts) {
  for (size_t stage = 0; stage < watches_.size(); ++stage) {
    Watch& watch = watches_[stage];
    if (!std::exchange(watch.has_run, false)) continue;
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, watch.start.get(), watch.stop.get()),
          "timing a stage");
    counts[kStageCounters[stage]] += static_cast<uint64_t>(milliseconds * 1e6);
  }
}

}  // namespace cudaintra::cuda
