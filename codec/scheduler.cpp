#include "codec/scheduler.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>

namespace cudaintra {
namespace {

using Clock = std::chrono::steady_clock;

template <typename Step>
std::optional<Error> attempt(const Step& step) {
  try {
    step();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error(Fault::over_limit, "out of host memory");
  }
}

/// Keeps a job's memory for good, because a failed device may still touch it.
void quarantine(std::shared_ptr<Job> job) {
  static std::mutex mutex;
  static auto* const jobs = new std::vector<std::shared_ptr<Job>>;
  const std::lock_guard lock(mutex);
  jobs->push_back(std::move(job));
}

Capacity limited(Capacity capacity, const Limits& limits) {
  if (limits.frames_in_flight != 0) capacity.frames = limits.frames_in_flight;
  capacity.lanes = std::min(capacity.lanes, capacity.frames);
  return capacity;
}

}  // namespace

struct Scheduler::Slot {
  std::shared_ptr<Job> job;
  Footprint footprint;
  uint64_t number = 0;
  Clock::time_point pushed = Clock::now();
  Stage stage = Stage::waiting;
  Lane* lane = nullptr;
  /// Popped or flushed. A frame that is gone before its turn is not decoded.
  std::atomic<bool> gone = false;
};

Scheduler::Scheduler(std::unique_ptr<Backend> backend, const Limits& limits)
    : backend_(std::move(backend)),
      capacity_(limited(backend_->capacity(), limits)),
      depth_(capacity_.frames),
      workers_(limits.threads) {
  for (unsigned i = 0; i < capacity_.lanes; ++i) lanes_.push_back(backend_->open_lane(workers_));
  for (auto& lane : lanes_) lane_threads_.emplace_back([this, &lane] { run_lane(*lane); });
}

Scheduler::~Scheduler() {
  flush();
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  work_.notify_all();
  for (auto& thread : lane_threads_) thread.join();
  workers_.wait();
}

bool Scheduler::fits_budgets(const Footprint& footprint) const {
  return in_flight_ == 0 ||
         (held_.device_bytes + footprint.device_bytes <= capacity_.memory.device_bytes &&
          held_.host_bytes + footprint.host_bytes <= capacity_.memory.host_bytes);
}

bool Scheduler::wait_for_room(const Job& job) {
  const Footprint footprint = job.error ? Footprint{} : backend_->footprint(job);
  std::unique_lock lock(mutex_);
  while (!interrupted_) {
    if (fits_budgets(footprint)) {
      if (in_flight_ < depth_.depth()) return true;
      depth_.note_held_back();
    }
    room_.wait(lock);
  }
  return false;
}

void Scheduler::push(std::shared_ptr<Job> job) {
  auto slot = std::make_shared<Slot>();
  const bool failed = job->error.has_value();
  if (!failed) slot->footprint = backend_->footprint(*job);
  slot->job = std::move(job);
  {
    const std::lock_guard lock(mutex_);
    slot->number = pushed_++;
    held_.device_bytes += slot->footprint.device_bytes;
    held_.host_bytes += slot->footprint.host_bytes;
    stats_.peak_in_flight = std::max(stats_.peak_in_flight, ++in_flight_);
    unpopped_.push_back(slot);
    if (failed) mark_finished(*slot);
  }
  if (!failed) workers_.run([this, slot = std::move(slot)] { plan(slot); });
}

void Scheduler::plan(const SlotPtr& slot) {
  Job& job = *slot->job;
  if (!slot->gone) job.error = attempt([&] { backend_->prepare(job); });

  std::unique_lock lock(mutex_);
  if (job.error || slot->gone) {
    lock.unlock();
    job.work.reset();
    lock.lock();
    mark_finished(*slot);
    return;
  }
  planned_.insert(std::ranges::upper_bound(planned_, slot->number, {}, &Slot::number), slot);
  if (due_frames() > 0) work_.notify_one();
}

/// An idle backend takes whatever there is. A busy one waits for a share of the depth, so that
/// each lane gets a batch while the next is being planned.
size_t Scheduler::due_frames() const {
  const size_t share =
      std::clamp(depth_.depth() / (capacity_.lanes + 1), 1U, capacity_.batch_frames);
  if (busy_lanes_ > 0 && planned_.size() < share) return 0;
  return std::min<size_t>(planned_.size(), std::min<size_t>(2 * share, capacity_.batch_frames));
}

bool Scheduler::take_batch(Batch& batch) {
  std::unique_lock lock(mutex_);
  work_.wait(lock, [this] { return stopping_ || due_frames() > 0; });
  if (stopping_) return false;
  const auto end = planned_.begin() + static_cast<ptrdiff_t>(due_frames());
  batch.assign(planned_.begin(), end);
  planned_.erase(planned_.begin(), end);
  ++busy_lanes_;
  ++stats_.batches;
  stats_.frames += batch.size();
  stats_.largest_batch = std::max<unsigned>(stats_.largest_batch, batch.size());
  if (due_frames() > 0) work_.notify_one();
  return true;
}

void Scheduler::run_lane(Lane& lane) {
  pthread_setname_np(pthread_self(), "cudaintra-lane");
  Batch batch;
  std::vector<Job*> jobs;
  while (take_batch(batch)) {
    jobs.clear();
    for (const auto& slot : batch) jobs.push_back(slot->job.get());
    run_batch(lane, batch, jobs);
    {
      const std::lock_guard lock(mutex_);
      for (const auto& slot : batch) mark_finished(*slot);
      --busy_lanes_;
    }
    batch.clear();
  }
}

void Scheduler::run_batch(Lane& lane, const Batch& batch, std::span<Job* const> jobs) {
  const auto error = attempt([&] {
    lane.submit(jobs);
    mark_submitted(batch, lane);
    lane.finish(jobs);
  });
  const bool settled = !error || lane.settle();
  for (const auto& slot : batch) {
    slot->job->error = error;
    if (settled) {
      slot->job->work.reset();
    } else {
      quarantine(slot->job);
    }
  }
}

void Scheduler::mark_submitted(const Batch& batch, Lane& lane) {
  const std::lock_guard lock(mutex_);
  for (const auto& slot : batch) {
    slot->stage = Stage::submitted;
    slot->lane = &lane;
  }
  output_.notify_one();
}

void Scheduler::mark_finished(Slot& slot) {
  slot.stage = Stage::finished;
  if (slot.lane != nullptr) {
    const std::chrono::nanoseconds taken = Clock::now() - slot.pushed;
    auto& average = stats_.decode_time;
    average = average.count() == 0 ? taken : average + (taken - average) / 8;
  }
  release_if_done(slot);
  (slot.gone ? late_output_ : output_).notify_all();
}

void Scheduler::release_if_done(Slot& slot) {
  if (slot.stage != Stage::finished || !slot.gone) return;
  --in_flight_;
  held_.device_bytes -= slot.footprint.device_bytes;
  held_.host_bytes -= slot.footprint.host_bytes;
  room_.notify_one();
}

bool Scheduler::can_leave(const Slot& slot, Handoff handoff) {
  return slot.stage == Stage::finished ||
         (slot.stage == Stage::submitted && handoff == Handoff::early &&
          slot.job->destination.on_device);
}

unsigned Scheduler::ready_frames(Handoff handoff) const {
  const auto busy = [handoff](const SlotPtr& slot) { return !can_leave(*slot, handoff); };
  return std::ranges::find_if(unpopped_, busy) - unpopped_.begin();
}

Scheduler::Popped Scheduler::pop(Handoff handoff, void* (*stream_of)(const Job&)) {
  SlotPtr slot;
  std::unique_lock lock(mutex_);
  const unsigned ready = ready_frames(handoff);
  output_.wait(lock, [&] {
    return interrupted_ || (!unpopped_.empty() && can_leave(*unpopped_.front(), handoff));
  });
  if (interrupted_) return {};
  depth_.note_demand(ready, in_flight_);
  room_.notify_one();

  slot = std::move(unpopped_.front());
  unpopped_.pop_front();
  slot->gone = true;
  release_if_done(*slot);
  if (slot->stage == Stage::finished) return {slot->job, true};

  // Under the lock, the lane cannot have moved on to another batch.
  if (attempt([&] { slot->lane->order_before(stream_of(*slot->job)); })) {
    late_output_.wait(lock, [&] { return slot->stage == Stage::finished; });
    return {slot->job, true};
  }
  late_.push_back(slot);
  return {slot->job, false};
}

std::shared_ptr<Job> Scheduler::pop_late(bool wait) {
  std::unique_lock lock(mutex_);
  const auto is_ready = [this] {
    return !late_.empty() && late_.front()->stage == Stage::finished;
  };
  if (wait) late_output_.wait(lock, [&] { return interrupted_ || late_.empty() || is_ready(); });
  if (!is_ready()) return nullptr;
  auto job = late_.front()->job;
  late_.pop_front();
  return job;
}

void Scheduler::interrupt() {
  const std::lock_guard lock(mutex_);
  interrupted_ = true;
  room_.notify_all();
  output_.notify_all();
  late_output_.notify_all();
}

void Scheduler::flush() {
  // Declared first, so that the jobs are dropped outside the lock.
  std::deque<SlotPtr> unpopped;
  std::deque<SlotPtr> late;
  std::deque<SlotPtr> planned;
  const std::lock_guard lock(mutex_);
  unpopped.swap(unpopped_);
  late.swap(late_);
  planned.swap(planned_);
  for (const auto& slot : planned) slot->stage = Stage::finished;
  for (const auto& slot : unpopped) {
    slot->gone = true;
    release_if_done(*slot);
  }
  interrupted_ = false;
  late_output_.notify_all();
}

Scheduler::Stats Scheduler::stats() const {
  const std::lock_guard lock(mutex_);
  Stats stats = stats_;
  stats.depth = depth_.depth();
  return stats;
}

}  // namespace cudaintra
