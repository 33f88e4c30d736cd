// What an executor drives: one kind of job on one kind of processor.
#pragma once

#include <limits>
#include <memory>

#include "codec/engine/budget.hpp"
#include "codec/engine/counters.hpp"
#include "codec/engine/job.hpp"
#include "codec/engine/limits.hpp"

namespace cudaintra {

/// How much a backend can usefully hold at once, within its limits.
struct Capacity {
  unsigned runners = 1;
  unsigned batch_frames = 1;
  unsigned frames = 1;
  Footprint memory;
  /// So many small frames may be prepared together. The bundle then counts as one frame above.
  unsigned bundle_frames = 1;
  /// While no runner is free, so many of an ordered stream's frames are prepared at once.
  unsigned preparers_when_busy = std::numeric_limits<unsigned>::max();
};

/// Memory ran out. The executor tries again with fewer jobs at once.
class OutOfMemory : public Error {
 public:
  explicit OutOfMemory(const std::string& cause) : Error(Fault::over_limit, cause) {}
};

/// What is wrong with the job itself costs no other.
template <typename Step>
void blame_for_bad_input(Job& job, const Step& step) {
  try {
    step();
  } catch (const OutOfMemory&) {
    throw;
  } catch (const Error& error) {
    if (error.fault() == Fault::device) throw;
    job.error = error;
  }
}

/// Stands for the end of one batch on a device, for as long as it is held.
class Fence {
 public:
  virtual ~Fence() = default;
  /// Makes a CUDA stream wait for the batch. Callable from any thread. Throws Error.
  virtual void order_before(void* stream) const = 0;
};

/// Runs one batch at a time, on any thread; a backend's runners run side by side. An Error thrown
/// here fails the whole batch.
class Runner {
 public:
  virtual ~Runner() = default;
  /// Starts the work. Submitted is not finished: the jobs stay untouched until `finish`. Null if
  /// there is no device to wait for.
  virtual std::shared_ptr<const Fence> submit(Jobs batch) = 0;
  /// True while `finish` would sleep until a device is done.
  [[nodiscard]] virtual bool awaits_device() { return false; }
  /// Blocks until the batch's results are in its jobs. It may spread that work over the workers.
  virtual void finish(Jobs batch) = 0;
  /// After a failure: true once nothing can touch the batch's memory any more.
  virtual bool settle() noexcept { return true; }
};

class TaskGroup;

class Backend {
 public:
  virtual ~Backend() = default;
  [[nodiscard]] virtual Capacity capacity() const = 0;
  /// An estimate of what the job will hold while in flight.
  [[nodiscard]] virtual Footprint footprint(const Job& job) const = 0;
  /// Does what can be done before the job joins a batch, and leaves that in `job.work`; or else
  /// throws Error or sets the job's. Runs on many threads at once.
  virtual void prepare(Job& job) = 0;
  /// Prepares jobs that will be in one batch, side by side. A bad one gets its own `error`; what is
  /// thrown concerns them all.
  virtual void prepare_bundle(Jobs bundle) {
    for (Job* job : bundle) blame_for_bad_input(*job, [&] { prepare(*job); });
  }
  /// May be called for more runners than the capacity names, on several threads at once.
  virtual std::unique_ptr<Runner> open_runner(TaskGroup& workers) = 0;
  /// Whether it takes a DecodeJob that needs no pixels.
  [[nodiscard]] virtual bool can_check_only() const { return false; }
  /// Whether it sends a frame to a device from where it lies, if that is pinned memory.
  [[nodiscard]] virtual bool uploads_input() const { return false; }
  /// Frees what is kept for reuse. Callable from any thread.
  virtual void release_idle_memory() {}
  [[nodiscard]] virtual Counts counts() const { return {}; }
};

}  // namespace cudaintra
