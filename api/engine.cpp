#include "api/engine.hpp"

#include <algorithm>

#include "api/failure.hpp"
#include "codec/j2k/encode/coding.hpp"

namespace cudaintra::api {
namespace {

constexpr std::array kBatchCounters{"frames", "batches", "largest-batch"};

cudaintra_log_level to_public(LogLevel level) {
  constexpr std::array kLevels{CUDAINTRA_LOG_WARNING, CUDAINTRA_LOG_INFO, CUDAINTRA_LOG_DEBUG};
  return kLevels.at(static_cast<size_t>(level));
}

/// The options must outlive it.
Log log_of(cudaintra_decoder_options& options) {
  if (options.log == nullptr) return {};
  using Options = cudaintra_decoder_options;
  return {
      .wants =
          [](void* context, LogLevel level) {
            return to_public(level) <= static_cast<Options*>(context)->log_level;
          },
      .write =
          [](void* context, LogLevel level, const std::string& text, const std::source_location&) {
            const Options& given = *static_cast<Options*>(context);
            given.log(given.log_context, to_public(level), text.c_str());
          },
      .context = &options};
}

}  // namespace

const char* counter_name(size_t index) {
  if (index < kBatchCounters.size()) return kBatchCounters[index];
  index -= kBatchCounters.size();
  return index < kCounterNames.size() ? kCounterNames[index] : nullptr;
}

Engine::Engine(const cudaintra_decoder_options& options)
    : options_(options),
      limits_{options.max_images,     options.max_threads,      options.max_device_bytes,
              options.max_host_bytes, options.time_stages != 0, log_of(options_)},
      readers_(options.max_threads, limits_.log) {
  require_known(options.backend, CUDAINTRA_BACKEND_CPU, "backend");
  require_known(options.log_level, CUDAINTRA_LOG_DEBUG, "log level");
  require(options.reserved == 0 && options.reserved2 == 0,
          "the options' reserved field is not zero");
  if (options.backend == CUDAINTRA_BACKEND_CPU) {
    LOG_AT(limits_.log, info, "device: the CPU, as the options ask");
    return;
  }
#ifdef CUDAINTRA_HAVE_CUDA
  context_ = options.context != nullptr ? cuda::Context::borrow(options.context, nullptr)
                                        : cuda::Context::primary(options.device);
  LOG_AT(limits_.log, info, "device: ", cuda::describe(*context_), ", in ",
         options.context != nullptr ? "the context that was given" : "its primary context");
  interop_ = cuda::make_interop(context_, limits_);
#else
  fail(Fault::device, "this build has no CUDA support");
#endif
}

std::unique_ptr<Backend> Engine::make_backend(size_t index) const {
  const bool decodes = index < kCodecs.size();
#ifdef CUDAINTRA_HAVE_CUDA
  if (context_) {
    return decodes ? cuda::make_backend(*kCodecs.at(index), context_, limits_)
                   : cuda::make_coder(context_, limits_);
  }
#endif
  return decodes ? kCodecs.at(index)->make_cpu_backend(limits_) : j2k::make_cpu_coder(limits_);
}

BulkQueue& Engine::queue_at(size_t index) {
  std::unique_ptr<BulkQueue>& queue = queues_.at(index);
  std::unique_ptr<BulkQueue> fresh;
  std::unique_lock lock(mutex_);
  if (queue) return *queue;
  // Starting one calls CUDA and the log. If two threads do so at once, one queue goes unused.
  lock.unlock();
  fresh = std::make_unique<BulkQueue>(make_backend(index), limits_);
  lock.lock();
  if (!queue) queue = std::move(fresh);
  return *queue;
}

uint64_t Engine::counter(std::string_view name) const {
  std::array<uint64_t, kBatchCounters.size()> totals{};
  auto& [frames, batches, largest_batch] = totals;
  Counts counts = interop_ ? interop_->counts() : Counts{};
  const std::lock_guard lock(mutex_);
  for (const auto& queue : queues_) {
    if (!queue) continue;
    const Stats stats = queue->stats();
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
