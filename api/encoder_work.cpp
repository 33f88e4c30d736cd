#include "api/encoder_work.hpp"

namespace cudaintra::api {

EncoderWork::EncoderWork(std::shared_ptr<Engine> engine, CodingJobs jobs)
    : engine_(std::move(engine)),
      queue_(engine_->coding_queue()),
      jobs_(std::make_shared<CodingJobs>(std::move(jobs))) {
  std::vector<Job*> good;
  for (const auto& job : *jobs_) {
    if (!job->error) good.push_back(job.get());
  }
  bulk_ = queue_.push(good, jobs_);
}

EncoderWork::~EncoderWork() {
  // Dropped here, so that the next encoding finds the memory in the pool.
  if (abandon().status != CUDAINTRA_OK) return;
  for (const auto& job : *jobs_) job->result = {};
}

Outcome EncoderWork::poll() const {
  if (!has_finished()) return {CUDAINTRA_PENDING};
  Outcome worst;
  for (size_t i = 0; i < jobs_->size(); ++i) {
    const Job& job = *(*jobs_)[i];
    if (job.error && verdict_on(&job) > worst.status)
      worst = {verdict_on(&job), concat("image ", i, ": ", job.error->what())};
  }
  return worst;
}

Outcome EncoderWork::wait() {
  queue_.wait(*bulk_);
  return poll();
}

Outcome EncoderWork::abandon() {
  queue_.cancel(*bulk_);
  Outcome outcome = wait();
  return outcome.status == CUDAINTRA_COMPLETION_UNCERTAIN ? outcome : Outcome{};
}

cudaintra_encoded_image EncoderWork::describe_image(size_t index) const {
  require(index < jobs_->size(), "the encoding has no image ", index);
  const j2k::CodingJob& job = *(*jobs_)[index];
  if (job.error) return {0, job.error->what(), nullptr, 0, status_of(job), 0};
  return {0, "", job.result.data.get(), job.result_size, CUDAINTRA_OK, 0};
}

}  // namespace cudaintra::api
