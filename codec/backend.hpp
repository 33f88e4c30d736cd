#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "codec/job.hpp"

namespace cudaintra {

/// The user's bounds on one decoder. Zero is automatic.
struct Limits {
  unsigned frames_in_flight = 0;
  unsigned threads = 0;
  uint64_t device_bytes = 0;
  uint64_t host_bytes = 0;
};

struct Footprint {
  uint64_t device_bytes = 0;
  uint64_t host_bytes = 0;
};

/// How much a backend can usefully hold at once, within its limits.
struct Capacity {
  unsigned lanes = 1;
  unsigned batch_frames = 1;
  unsigned frames = 1;
  Footprint memory;
};

/// Runs one batch at a time; a backend's lanes run side by side. An Error thrown here fails the
/// whole batch.
class Lane {
 public:
  virtual ~Lane() = default;
  /// Starts the work. Submitted is not finished: the jobs stay untouched until `finish`.
  virtual void submit(std::span<Job* const> batch) = 0;
  /// Blocks until the batch's pixels are in place, and records damage in its jobs.
  virtual void finish(std::span<Job* const> batch) = 0;
  /// Makes a CUDA stream wait for the batch last submitted. Callable from any thread.
  virtual void order_before(void* /*stream*/) {}
  /// After a failure: true once nothing can touch the batch's memory any more.
  virtual bool settle() noexcept { return true; }
};

class TaskGroup;

/// One codec on one kind of processor.
class Backend {
 public:
  virtual ~Backend() = default;
  [[nodiscard]] virtual Capacity capacity() const = 0;
  /// What the job will hold while in flight, estimated from its header.
  [[nodiscard]] virtual Footprint footprint(const Job& job) const = 0;
  /// Plans the frame into `job.work`, or throws Error. Runs on many threads at once.
  virtual void prepare(Job& job) = 0;
  virtual std::unique_ptr<Lane> open_lane(TaskGroup& workers) = 0;
};

}  // namespace cudaintra
