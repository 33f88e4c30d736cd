#pragma once

#include <atomic>
#include <mutex>

#include "api/engine.hpp"
#include "api/failure.hpp"
#include "api/placement.hpp"
#include "codec/engine/decode_job.hpp"

namespace cudaintra::api {

/// One decoding of a batch. Its calls are thread-safe.
class Submission {
 public:
  /// Starts nothing unless the outputs are right. Throws InvalidArgument or Error.
  Submission(std::shared_ptr<Engine> engine, std::shared_ptr<const Batch> batch,
             std::span<const cudaintra_output> outputs, void* stream);
  ~Submission();
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;

  /// As Engine::is_inherited.
  [[nodiscard]] bool is_inherited() const { return engine_->is_inherited(); }

  [[nodiscard]] bool has_finished() const;
  Outcome poll();
  Outcome wait();
  Outcome order_before(void* stream);
  /// Drops the work that has not started, and waits for the rest.
  Outcome abandon();

  [[nodiscard]] void* data(size_t group) const;
  /// As cudaintra_submission_share.
  void share() { is_shared_ = true; }
  /// Once it has finished.
  [[nodiscard]] cudaintra_image describe_image(size_t index) const;

 private:
  struct ImageJob final : DecodeJob {
    /// In the batch.
    size_t index = 0;
  };

  /// What the queues keep alive. They may drop it on their own threads.
  struct Work {
    std::shared_ptr<const Batch> batch;
    /// By the images' places in the batch.
    std::vector<ImageJob> jobs;
    std::vector<std::shared_ptr<uint8_t[]>> own_memory;
    cuda::Interop::Marker ready;
  };

  struct Part {
    BulkQueue* queue = nullptr;
    std::shared_ptr<BulkQueue::Bulk> bulk{};
  };

  void provide_memory(Placement& placement);
  void make_jobs(const Batch::Group& group, const Placement& placement);
  void start();
  template <typename Await>
  Outcome conclude(const Await& await_clearing);
  void clear(std::span<const Job* const> failures);

  std::shared_ptr<Engine> engine_;
  std::shared_ptr<Work> work_;
  std::vector<uint8_t*> dense_;
  bool writes_host_memory_ = false;
  std::atomic<bool> is_shared_ = false;
  /// The jobs of images that could not be read, but have a place.
  std::vector<const Job*> gaps_;
  /// By codec.
  std::array<Part, kCodecs.size()> parts_;

  /// Guards the rest, which is about zeroing the destinations of images that failed.
  std::mutex mutex_;
  std::vector<bool> is_cleared_;
  cuda::Interop::Marker cleared_;
  std::optional<Error> clearing_error_;
};

}  // namespace cudaintra::api
