#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "codec/backend.hpp"
#include "codec/depth_controller.hpp"
#include "codec/task_group.hpp"

namespace cudaintra {

/// Takes frames from one producer thread, plans them on worker threads, decodes them in batches
/// and hands them to one consumer thread in order. Every call is thread-safe.
class Scheduler {
 public:
  struct Stats {
    uint64_t frames = 0;
    uint64_t batches = 0;
    unsigned largest_batch = 0;
    unsigned peak_in_flight = 0;
    /// How many frames may be in flight now.
    unsigned depth = 0;
    /// A moving average of the time from `push` to finished pixels.
    std::chrono::nanoseconds decode_time{};
  };

  /// When `pop` lets go of a frame.
  enum class Handoff : uint8_t { completed, early };

  struct Popped {
    /// Null if interrupted.
    std::shared_ptr<Job> job;
    /// False after an early hand-off: the job's `error` and `damage` must not be read until
    /// `pop_late` returns it.
    bool finished = true;
  };

  Scheduler(std::unique_ptr<Backend> backend, const Limits& limits);
  /// Waits for the batches already submitted.
  ~Scheduler();
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  /// Blocks until the depth and the memory budgets have room for the job, which needs no
  /// destination planes yet. A lone frame always fits. False if interrupted.
  [[nodiscard]] bool wait_for_room(const Job& job);
  /// Never blocks. While interrupted, the job waits for `flush`.
  void push(std::shared_ptr<Job> job);

  /// Blocks for the oldest frame. With `early`, a frame bound for device memory returns once it
  /// is submitted, after `stream_of(job)` was made to wait for it.
  Popped pop(Handoff handoff = Handoff::completed, void* (*stream_of)(const Job&) = nullptr);
  /// The oldest frame handed off early, once it has finished; else null. With `wait`, null only
  /// if there is no such frame or if interrupted.
  std::shared_ptr<Job> pop_late(bool wait);

  /// Wakes the blocked calls and keeps them from blocking, until `flush`.
  void interrupt();
  /// Forgets every frame not yet popped and ends an interruption. Does not wait: running work
  /// keeps its jobs until it ends.
  void flush();

  [[nodiscard]] Stats stats() const;

 private:
  enum class Stage : uint8_t { waiting, submitted, finished };
  struct Slot;
  using SlotPtr = std::shared_ptr<Slot>;
  using Batch = std::vector<SlotPtr>;

  [[nodiscard]] bool fits_budgets(const Footprint& footprint) const;
  void plan(const SlotPtr& slot);
  [[nodiscard]] size_t due_frames() const;
  bool take_batch(Batch& batch);
  void run_lane(Lane& lane);
  void run_batch(Lane& lane, const Batch& batch, std::span<Job* const> jobs);
  void mark_submitted(const Batch& batch, Lane& lane);
  void mark_finished(Slot& slot);
  void release_if_done(Slot& slot);
  [[nodiscard]] static bool can_leave(const Slot& slot, Handoff handoff);
  [[nodiscard]] unsigned ready_frames(Handoff handoff) const;

  std::unique_ptr<Backend> backend_;
  Capacity capacity_;

  mutable std::mutex mutex_;
  std::condition_variable room_, work_, output_, late_output_;
  DepthController depth_;
  std::deque<SlotPtr> unpopped_, late_;
  /// Planned frames that wait for a lane, oldest first.
  std::deque<SlotPtr> planned_;
  uint64_t pushed_ = 0;
  /// Frames that are not yet both finished and popped (or flushed), and their memory.
  unsigned in_flight_ = 0;
  Footprint held_;
  unsigned busy_lanes_ = 0;
  bool interrupted_ = false;
  bool stopping_ = false;
  Stats stats_;

  TaskGroup workers_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::vector<std::thread> lane_threads_;
};

}  // namespace cudaintra
