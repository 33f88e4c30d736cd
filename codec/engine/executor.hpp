#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "codec/engine/backend.hpp"
#include "codec/engine/shortage_controller.hpp"
#include "codec/engine/task_group.hpp"
#include "codec/engine/threads.hpp"

namespace cudaintra {

/// Jobs that are prepared together and go into one batch. A client derives from it to keep them
/// alive and to hear of them. It is told on any thread, and never under the executor's lock.
class Bundle {
 public:
  /// All of the jobs or, once memory has run short, one of them.
  struct Part {
    Jobs jobs;
    bool is_submitted = false;
    /// May be null even then.
    std::shared_ptr<const Fence> fence{};
  };

  virtual ~Bundle() = default;
  /// Not called for a part that fails or is cancelled before that.
  virtual void on_submitted(const Part& part) = 0;
  virtual void on_finished(const Part& part) = 0;

  std::vector<Job*> jobs;
  /// Lower numbers go first.
  uint64_t number = 0;
  /// Unless it has reached a runner, it finishes with neither a result nor an error.
  std::atomic<bool> is_cancelled = false;
};

/// Prepares bundles on worker threads and runs them in batches. It knows nothing of what a job
/// does, and leaves it to its one client how much is let in. Every call is thread-safe, and all but
/// `work_alone`, `drop_cancelled`, `note_shortage` and `stop` may be made under the client's lock.
class Executor {
 public:
  /// What there is to make a batch of, in bundles.
  struct Supply {
    size_t prepared = 0, preparing = 0;
    unsigned busy_runners = 0;
    /// As `most_at_once`.
    unsigned most_at_once = 0;
  };

  struct Policy {
    /// How many bundles the next batch takes; zero waits for more. Only arithmetic, since this
    /// alone runs under the executor's lock. It may answer the same supply differently next time.
    std::function<size_t(const Supply&)> batch_size;
    /// Whether Capacity::preparers_when_busy applies.
    bool paces_preparing = false;
  };

  /// Throws Error, also if it cannot have a thread of each kind.
  Executor(std::unique_ptr<Backend> backend, const Limits& limits, Policy policy);
  ~Executor() { stop(); }
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  /// The backend's, within the limits.
  [[nodiscard]] const Capacity& capacity() const { return capacity_; }
  [[nodiscard]] const Limits& limits() const { return limits_; }
  [[nodiscard]] Footprint footprint(const Job& job) const { return backend_->footprint(job); }
  /// How many bundles may be worked on, which is few after memory has run out.
  [[nodiscard]] unsigned most_at_once() const;
  [[nodiscard]] Stats stats() const;

  /// Never blocks.
  void add(std::span<const std::shared_ptr<Bundle>> bundles);
  /// The bundles numbered below `end` are to be submitted without waiting for a free runner, since
  /// that may be waiting for the device, and the device for the caller.
  void hurry(uint64_t end);
  /// Prepares and runs the bundle on this thread, if nothing else is going on and no worker has
  /// begun. Passing a small image from thread to thread takes as long as decoding it.
  void work_alone(const Bundle& bundle);
  /// Finishes the cancelled bundles that are only waiting.
  void drop_cancelled();
  /// The client found no memory with so many bundles in flight.
  void note_shortage(unsigned in_flight, const std::string& cause);
  /// Waits for what is running, after which no bundle is told anything.
  void stop();

 private:
  struct Slot;
  struct Failure;
  using SlotPtr = std::shared_ptr<Slot>;
  using Batch = std::vector<SlotPtr>;
  using Lock = std::unique_lock<std::mutex>;

  // With the lock held.
  [[nodiscard]] bool may_prepare() const;
  [[nodiscard]] size_t due_slots() const;
  void advance();
  void start_preparing(SlotPtr slot);
  Batch take_batch(size_t slots, std::vector<Job*>& jobs);
  void retry(const SlotPtr& slot);

  // These let go of the lock for a time.
  [[nodiscard]] Lock prepare(const SlotPtr& slot);
  void run_due_batch(Lock& lock, size_t slots, std::chrono::microseconds spin);
  [[nodiscard]] Lock conclude(std::span<const SlotPtr> slots,
                              const std::optional<Failure>& failure);

  // Without it.
  void serve();
  std::optional<Failure> run_batch(std::shared_ptr<Runner>& runner, const Batch& batch, Jobs jobs,
                                   std::chrono::microseconds spin);
  void quarantine(const Batch& batch, const std::shared_ptr<Runner>& runner, const Error& error);

  std::shared_ptr<Backend> backend_;
  Limits limits_;
  Capacity capacity_;
  Policy policy_;
  Counters counters_;
  TaskGroup workers_;

  mutable std::mutex mutex_;
  std::condition_variable batch_due_;
  /// The slots that wait to be prepared, and those that wait for a runner; by number.
  std::deque<SlotPtr> backlog_, prepared_;
  std::weak_ptr<Slot> last_started_;
  /// The slots from the start of preparing to the end of their batch, and those being prepared.
  unsigned working_ = 0, preparing_ = 0;
  ShortageController shortage_;
  uint64_t hurried_end_ = 0;
  std::vector<std::shared_ptr<Runner>> idle_runners_;
  unsigned busy_runners_ = 0;
  /// Any of them takes any runner.
  Threads threads_{"cudaintra-run"};
  unsigned idle_threads_ = 0;
  bool is_stopping_ = false;
  /// Set once a batch could not be settled. Nothing more is sent to the device.
  std::optional<Error> breakdown_;
  Stats stats_;
};

}  // namespace cudaintra
