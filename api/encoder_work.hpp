#pragma once

#include "api/engine.hpp"
#include "api/failure.hpp"
#include "codec/j2k/encode/coding.hpp"

namespace cudaintra::api {

using CodingJobs = std::vector<std::unique_ptr<j2k::CodingJob>>;

/// Images on their way to HTJ2K. Its calls are thread-safe.
class EncoderWork {
 public:
  /// Starts the jobs that have no error yet. Throws Error.
  EncoderWork(std::shared_ptr<Engine> engine, CodingJobs jobs);
  ~EncoderWork();
  EncoderWork(const EncoderWork&) = delete;
  EncoderWork& operator=(const EncoderWork&) = delete;

  /// As Engine::is_inherited.
  [[nodiscard]] bool is_inherited() const { return engine_->is_inherited(); }

  [[nodiscard]] bool has_finished() const { return queue_.has_finished(*bulk_); }
  [[nodiscard]] Outcome poll() const;
  Outcome wait();
  /// Drops the work that has not started, and waits for the rest.
  Outcome abandon();
  /// Once it has finished. Throws InvalidArgument.
  [[nodiscard]] cudaintra_encoded_image describe_image(size_t index) const;

 private:
  std::shared_ptr<Engine> engine_;
  BulkQueue& queue_;
  std::shared_ptr<CodingJobs> jobs_;
  std::shared_ptr<BulkQueue::Bulk> bulk_;
};

}  // namespace cudaintra::api
