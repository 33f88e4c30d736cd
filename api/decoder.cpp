#include "api/decoder.hpp"

#include <algorithm>

#include "api/failure.hpp"
#include "codec/j2k/j2k.hpp"
#include "codec/jxr/jxr.hpp"

namespace cudaintra::api {
namespace {

constexpr std::array kSchedulerCounters{"frames", "batches", "largest-batch"};

}  // namespace

const char* counter_name(size_t index) {
  if (index < kSchedulerCounters.size()) return kSchedulerCounters[index];
  index -= kSchedulerCounters.size();
  return index < kCounterNames.size() ? kCounterNames[index] : nullptr;
}

Decoder::Decoder(const cudaintra_decoder_options& options)
    : limits_{options.max_images, options.max_threads, options.max_device_bytes,
              options.max_host_bytes, options.time_stages != 0},
      readers_(options.max_threads) {
  require_known(options.backend, CUDAINTRA_BACKEND_CPU, "backend");
  require(options.reserved == 0, "the options' reserved field is not zero");
  if (options.backend == CUDAINTRA_BACKEND_CPU) return;
#ifdef CUDAINTRA_HAVE_CUDA
  context_ = options.context != nullptr ? cuda::Context::borrow(options.context, nullptr)
                                        : cuda::Context::primary(options.device);
  interop_ = cuda::make_interop(context_, limits_);
#else
  fail(Fault::device, "this build has no CUDA support");
#endif
}

std::unique_ptr<Backend> Decoder::make_backend(Codec codec) const {
#ifdef CUDAINTRA_HAVE_CUDA
  if (context_) {
    return (codec == Codec::jxr ? cuda::make_jxr_backend : cuda::make_j2k_backend)(context_,
                                                                                   limits_);
  }
#endif
  return (codec == Codec::jxr ? jxr::make_cpu_backend : j2k::make_cpu_backend)(limits_);
}

Scheduler& Decoder::scheduler(Codec codec) {
  const std::lock_guard lock(mutex_);
  auto& scheduler = schedulers_[static_cast<size_t>(codec)];
  if (!scheduler) scheduler = std::make_unique<Scheduler>(make_backend(codec), limits_);
  return *scheduler;
}

uint64_t Decoder::counter(std::string_view name) const {
  std::array<uint64_t, kSchedulerCounters.size()> totals{};
  auto& [frames, batches, largest_batch] = totals;
  Counts counts = interop_ ? interop_->counts() : Counts{};
  const std::lock_guard lock(mutex_);
  for (const auto& scheduler : schedulers_) {
    if (!scheduler) continue;
    const Scheduler::Stats stats = scheduler->stats();
    frames += stats.frames;
    batches += stats.batches;
    largest_batch = std::max<uint64_t>(largest_batch, stats.largest_batch);
    counts += stats.counts;
  }
  size_t index = 0;
  while (counter_name(index) != nullptr && counter_name(index) != name) ++index;
  require(counter_name(index) != nullptr, "there is no counter named '", name, "'");
  return index < totals.size() ? totals[index] : counts.values[index - totals.size()];
}

}  // namespace cudaintra::api
