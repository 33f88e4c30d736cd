#include "codec/engine/executor.hpp"

#include <algorithm>

#include "codec/engine/host.hpp"
#include "codec/engine/quarantine.hpp"

namespace cudaintra {
namespace {

using Clock = std::chrono::steady_clock;

/// With those that are opened in a hurry. Each takes a thread.
constexpr unsigned kMostRunners = 128;
/// Waking from a wait for the device takes about a tenth of this.
constexpr std::chrono::microseconds kLoneSpin{1000};

Capacity limited(Capacity capacity, const Limits& limits) {
  if (limits.frames_in_flight != 0) {
    capacity.frames = limits.frames_in_flight;
    capacity.bundle_frames = 1;
  }
  capacity.runners = std::min(capacity.runners, capacity.frames);
  return capacity;
}

uint64_t nanoseconds_since(Clock::time_point start) {
  return std::chrono::nanoseconds(Clock::now() - start).count();
}

template <typename SlotPtr>
void insert_in_order(std::deque<SlotPtr>& slots, const SlotPtr& slot) {
  const auto number = [](const SlotPtr& other) { return other->bundle->number; };
  slots.insert(std::ranges::upper_bound(slots, number(slot), {}, number), slot);
}

}  // namespace

/// A part of a bundle on its way. Only the thread that is working on it changes it.
struct Executor::Slot : Bundle::Part {
  Slot(std::shared_ptr<Bundle> whole, Jobs some) : Part{some}, bundle(std::move(whole)) {}

  std::shared_ptr<Bundle> bundle;
  /// Set when preparing is due. The thread that clears it does that.
  std::atomic<bool> needs_preparer = false;
  /// Nothing else may run beside it.
  bool is_alone = false;
  /// Its first lone try may have met the scratch of a batch that ended after the shortage. The
  /// second follows a release, so a lack of memory is then final.
  bool has_failed_alone = false;

  /// A stream may already wait for what was submitted.
  [[nodiscard]] bool can_try_again() const {
    return !(is_alone && has_failed_alone) && !is_submitted && !bundle->is_cancelled;
  }

  void drop_work() const {
    for (Job* job : jobs) {
      if (!job->is_quarantined) job->work.reset();
    }
  }

  void blame(const Error& error, bool is_shortage) const {
    for (Job* job : jobs) {
      if (job->error) continue;
      job->error = error;
      job->lacked_memory = is_shortage;
    }
  }
};

struct Executor::Failure {
  Error error;
  bool is_shortage = false;

  template <typename Step>
  static std::optional<Failure> of(const Step& step) {
    try {
      step();
      return std::nullopt;
    } catch (const OutOfMemory& error) {
      return Failure{error, true};
    } catch (const Error& error) {
      return Failure{error};
    } catch (const std::bad_alloc&) {
      return Failure{OutOfMemory("out of host memory"), true};
    }
  }
};

Executor::Executor(std::unique_ptr<Backend> backend, const Limits& limits, Policy policy)
    : backend_(std::move(backend)),
      limits_(limits),
      capacity_(limited(backend_->capacity(), limits)),
      policy_(std::move(policy)),
      workers_(limits.threads, limits.log),
      idle_runners_(capacity_.runners),
      idle_threads_(1) {
  log_host_budgets(limits_);
  LOG_AT(limits_.log, info, "depth: at most ", capacity_.frames, " frames in flight, on ",
         capacity_.runners, " runners; ",
         limits.frames_in_flight != 0 ? "the limit that was set" : "enough to keep them busy");
  for (auto& runner : idle_runners_) runner = backend_->open_runner(workers_);
  // With one thread of each kind the work gets done, whatever becomes of the others.
  workers_.require_thread();
  threads_.start([this] { serve(); });
}

void Executor::stop() {
  Lock lock(mutex_);
  is_stopping_ = true;
  lock.unlock();
  batch_due_.notify_all();
  threads_.join();
  workers_.wait();
  idle_runners_.clear();
  if (breakdown_) backend_->release_idle_memory();
}

unsigned Executor::most_at_once() const {
  const Lock lock(mutex_);
  return shortage_.most();
}

Stats Executor::stats() const {
  Counts counts = counters_.read();
  counts += backend_->counts();
  const Lock lock(mutex_);
  Stats stats = stats_;
  stats.counts = counts;
  return stats;
}

void Executor::add(std::span<const std::shared_ptr<Bundle>> bundles) {
  const Lock lock(mutex_);
  for (const auto& bundle : bundles) {
    insert_in_order(backlog_, std::make_shared<Slot>(bundle, bundle->jobs));
  }
  advance();
}

void Executor::hurry(uint64_t end) {
  const Lock lock(mutex_);
  hurried_end_ = std::max(hurried_end_, end);
  advance();
}

void Executor::work_alone(const Bundle& bundle) {
  Lock lock(mutex_);
  const SlotPtr slot = last_started_.lock();
  const bool is_alone = working_ == 1 && slot && slot->bundle.get() == &bundle;
  const bool is_claimed = is_alone && slot->needs_preparer.exchange(false);
  lock.unlock();
  if (!is_claimed) return;
  workers_.run_here([&] { lock = prepare(slot); });
  if (working_ == 1 && due_slots() == 1 && prepared_.front() == slot)
    workers_.run_here([&] { run_due_batch(lock, 1, kLoneSpin); });
  advance();
  lock.unlock();  // The slot goes after it.
}

void Executor::drop_cancelled() {
  Batch dropped;
  const auto drop = [&dropped](const SlotPtr& slot) {
    const bool is_cancelled = slot->bundle->is_cancelled;
    if (is_cancelled) dropped.push_back(slot);
    return is_cancelled;
  };
  Lock lock(mutex_);
  std::erase_if(backlog_, drop);
  working_ -= std::erase_if(prepared_, drop);
  advance();
  lock.unlock();
  for (const SlotPtr& slot : dropped) {
    slot->drop_work();
    slot->bundle->on_finished(*slot);
  }
}

void Executor::note_shortage(unsigned in_flight, const std::string& cause) {
  backend_->release_idle_memory();
  counters_.add(Counter::memory_shortages);
  Lock lock(mutex_);
  shortage_.note_shortage(in_flight);
  const unsigned most = shortage_.most();
  lock.unlock();
  LOG_AT(limits_.log, warning, "shortage: idle memory is freed, and ", most,
         " frames are worked on at once instead of ", in_flight, "; ", cause);
}

bool Executor::may_prepare() const {
  const bool is_paced = policy_.paces_preparing && busy_runners_ >= capacity_.runners;
  return working_ < shortage_.most() && (!is_paced || preparing_ < capacity_.preparers_when_busy);
}

size_t Executor::due_slots() const {
  if (prepared_.empty()) return 0;
  const bool is_hurried = prepared_.front()->bundle->number < hurried_end_;
  if (busy_runners_ >= (is_hurried ? kMostRunners : capacity_.runners)) return 0;
  const Supply supply{prepared_.size(), preparing_, busy_runners_, shortage_.most()};
  return std::min(prepared_.size(), policy_.batch_size(supply));
}

/// Starts whatever can start now.
void Executor::advance() {
  if (is_stopping_) return;
  for (; !backlog_.empty() && may_prepare(); backlog_.pop_front()) {
    start_preparing(std::move(backlog_.front()));
  }
  if (due_slots() == 0) return;
  if (idle_threads_ > 0) {
    batch_due_.notify_one();
  } else if (threads_.try_start([this] { serve(); })) {
    ++idle_threads_;
  }
}

void Executor::start_preparing(SlotPtr slot) {
  slot->is_alone = shortage_.most() == 1 && slot->jobs.size() == 1;
  slot->needs_preparer = true;
  last_started_ = slot;
  ++working_;
  ++preparing_;
  workers_.run([this, started = std::move(slot)] {
    if (!started->needs_preparer.exchange(false)) return;
    const Lock lock = prepare(started);
    advance();
  });
}

/// Is called without the lock, and returns with it.
Executor::Lock Executor::prepare(const SlotPtr& slot) {
  const auto start = Clock::now();
  const std::atomic<bool>& is_cancelled = slot->bundle->is_cancelled;
  std::optional<Failure> failure;
  if (!is_cancelled) failure = Failure::of([&] { backend_->prepare_bundle(slot->jobs); });
  if (limits_.time_stages) counters_.add(Counter::plan_ns, nanoseconds_since(start));
  const auto has_error = [](const Job* job) { return job->error.has_value(); };

  Lock lock(mutex_);
  if (failure || is_cancelled || std::ranges::all_of(slot->jobs, has_error)) {
    lock.unlock();
    lock = conclude({&slot, 1}, failure);
  } else {
    insert_in_order(prepared_, slot);
  }
  --preparing_;
  return lock;
}

void Executor::serve() {
  Lock lock(mutex_);
  for (;;) {
    size_t slots = 0;
    batch_due_.wait(lock, [&] {
      slots = is_stopping_ ? 0 : due_slots();
      return is_stopping_ || slots > 0;
    });
    if (is_stopping_) return;
    --idle_threads_;
    run_due_batch(lock, slots, {});
    ++idle_threads_;
    advance();
  }
}

void Executor::run_due_batch(Lock& lock, size_t slots, std::chrono::microseconds spin) {
  std::vector<Job*> jobs;
  Batch batch = take_batch(slots, jobs);
  std::shared_ptr<Runner> runner;
  if (!idle_runners_.empty()) {
    runner = std::move(idle_runners_.back());
    idle_runners_.pop_back();
  }
  ++busy_runners_;
  std::optional<Failure> failure;
  if (breakdown_) failure = Failure{*breakdown_};
  advance();
  lock.unlock();

  threads_.log_refusal(limits_.log);
  if (!failure) failure = run_batch(runner, batch, jobs, spin);
  conclude(batch, failure).unlock();
  batch.clear();  // The last to hold a job may free memory or unmap buffers.

  lock.lock();
  --busy_runners_;
  if (runner) idle_runners_.push_back(std::move(runner));
}

/// Adds to `jobs` those that have no error.
Executor::Batch Executor::take_batch(size_t slots, std::vector<Job*>& jobs) {
  const auto end = prepared_.begin() + static_cast<ptrdiff_t>(slots);
  Batch batch(prepared_.begin(), end);
  prepared_.erase(prepared_.begin(), end);
  for (const auto& slot : batch) {
    std::ranges::copy_if(slot->jobs, std::back_inserter(jobs),
                         [](const Job* job) { return !job->error; });
  }
  assert(!jobs.empty() && batch.size() <= capacity_.batch_frames);
  ++stats_.batches;
  stats_.frames += jobs.size();
  stats_.largest_batch = std::max<unsigned>(stats_.largest_batch, jobs.size());
  return batch;
}

/// Opens a runner if it is given none. Polls the device for as long as `spin`, before sleeping.
std::optional<Executor::Failure> Executor::run_batch(std::shared_ptr<Runner>& runner,
                                                     const Batch& batch, Jobs jobs,
                                                     std::chrono::microseconds spin) {
  const auto start = Clock::now();
  auto failure = Failure::of([&] {
    if (!runner) runner = backend_->open_runner(workers_);
    const auto fence = runner->submit(jobs);
    for (const SlotPtr& slot : batch) {
      slot->is_submitted = true;
      slot->fence = fence;
      slot->bundle->on_submitted(*slot);
    }
    for (const auto end = Clock::now() + spin; Clock::now() < end && runner->awaits_device();) {
    }
    runner->finish(jobs);
  });
  if (limits_.time_stages) counters_.add(Counter::batch_ns, nanoseconds_since(start));
  if (!failure || !runner || runner->settle()) return failure;

  const Error error(Fault::device, failure->error.what());
  for (Job* job : jobs) {
    job->is_quarantined = true;
    counters_.add(Counter::quarantined_bytes, backend_->footprint(*job).total());
  }
  quarantine(batch, runner, error);
  return Failure{error};
}

void Executor::quarantine(const Batch& batch, const std::shared_ptr<Runner>& runner,
                          const Error& error) {
  LOG_AT(limits_.log, warning, "device: given up, with memory that it may still touch; ",
         error.what());
  for (const SlotPtr& slot : batch) keep_forever(slot->bundle);
  // The kernels also use the runner's scratch and the backend's tables.
  keep_forever(runner);
  keep_forever(backend_);
  const Lock lock(mutex_);
  if (!breakdown_) breakdown_ = error;
}

/// Ends the work on the slots: each is finished, or goes back to the backlog. Is called without the
/// lock, and returns with it.
Executor::Lock Executor::conclude(std::span<const SlotPtr> slots,
                                  const std::optional<Failure>& failure) {
  const bool is_shortage = failure && failure->is_shortage;
  for (const SlotPtr& slot : slots) slot->drop_work();
  if (is_shortage) {
    Lock lock(mutex_);
    const unsigned working = working_;
    lock.unlock();
    note_shortage(working, failure->error.what());
  }
  Batch retried;
  for (const SlotPtr& slot : slots) {
    if (is_shortage && slot->can_try_again()) {
      retried.push_back(slot);
      continue;
    }
    if (failure) slot->blame(failure->error, is_shortage);
    slot->bundle->on_finished(*slot);
    slot->fence.reset();
  }

  Lock lock(mutex_);
  working_ -= slots.size();
  if (!failure) shortage_.note_successes(slots.size());
  for (const SlotPtr& slot : retried) retry(slot);
  return lock;
}

/// Each job goes on by itself.
void Executor::retry(const SlotPtr& slot) {
  for (size_t i = 0; i < slot->jobs.size(); ++i) {
    slot->jobs[i]->error.reset();
    const auto single = std::make_shared<Slot>(slot->bundle, slot->jobs.subspan(i, 1));
    single->has_failed_alone = slot->is_alone;
    insert_in_order(backlog_, single);
  }
}

}  // namespace cudaintra
