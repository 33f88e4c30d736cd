#include "api/submission.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "codec/engine/quarantine.hpp"

namespace cudaintra::api {

Submission::Submission(std::shared_ptr<Engine> engine, std::shared_ptr<const Batch> batch,
                       std::span<const cudaintra_output> outputs, void* stream)
    : engine_(std::move(engine)),
      work_(std::make_shared<Work>()),
      is_cleared_(batch->sources().size()) {
  std::vector<Placement> placements = place_groups(*batch, outputs, engine_->interop());
  work_->jobs = std::vector<ImageJob>(batch->sources().size());
  work_->batch = std::move(batch);
  if (std::ranges::any_of(placements, &Placement::on_device)) {
    work_->ready = engine_->interop()->mark(stream);
  }
  for (size_t i = 0; i < placements.size(); ++i) {
    provide_memory(placements[i]);
    make_jobs(work_->batch->groups()[i], placements[i]);
  }
  try {
    start();
  } catch (...) {
    abandon();
    throw;
  }
}

Submission::~Submission() {
  // Dropped here, so that the next submission finds the memory in the pool.
  if (abandon().status == CUDAINTRA_OK) {
    if (is_shared_ && engine_->interop() != nullptr)
      engine_->interop()->retire(std::move(work_->own_memory));
    work_->own_memory.clear();
  } else {
    keep_forever(work_);
  }
}

void Submission::provide_memory(Placement& placement) {
  if (placement.dense == nullptr && placement.planes.empty()) {
    const size_t bytes = placement.dense_bytes;
    placement.dense =
        work_->own_memory
            .emplace_back(placement.on_device ? engine_->interop()->allocate(bytes)
                                              : std::shared_ptr<uint8_t[]>(new uint8_t[bytes]))
            .get();
  }
  dense_.push_back(placement.dense);
  writes_host_memory_ |= !placement.on_device;
}

void Submission::make_jobs(const Batch::Group& group, const Placement& placement) {
  const Shape* shape = nullptr;
  std::shared_ptr<const OutputSpec> spec;
  uint8_t* dense = placement.dense;
  auto given = placement.planes.begin();
  const auto next_plane = [&](PlaneSize size) -> Plane {
    if (dense != nullptr) {
      return {std::exchange(dense, dense + size.row_bytes * size.rows), size.row_bytes};
    }
    const cudaintra_plane& plane = *given++;
    return {static_cast<uint8_t*>(plane.data), plane.pitch};
  };

  for (const size_t index : group.indices) {
    const Source& source = work_->batch->sources()[index];
    if (source.shape.get() != shape) {
      shape = source.shape.get();
      spec = shape->make_spec(placement.layout);
    }
    ImageJob& job = work_->jobs[index];
    job.index = index;
    job.input = source.bytes;
    job.options = source.options;
    job.plan = source.plan.get();
    job.output = spec;
    job.error = source.error;
    if (job.error) gaps_.push_back(&job);
    job.destination.on_device = placement.on_device;
    job.destination.ready = work_->ready.get();
    job.destination.planes.resize(placement.sizes.size());
    for (size_t i = 0; i < placement.sizes.size(); ++i) {
      const size_t plane = placement.layout == CUDAINTRA_PLANAR ? source.shape->plane_of(i) : i;
      job.destination.planes[plane] = next_plane(placement.sizes[i]);
    }
  }
}

/// Group after group, since a launch serves images of one size best.
void Submission::start() {
  std::array<std::vector<Job*>, std::tuple_size_v<decltype(parts_)>> jobs;
  for (const Batch::Group& group : work_->batch->groups()) {
    for (const size_t index : group.indices) {
      const Codec& codec = work_->batch->sources()[index].shape->codec();
      if (!work_->jobs[index].error) jobs[index_of(codec)].push_back(&work_->jobs[index]);
    }
  }
  // Starting a queue may fail, so that comes before any work.
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (!jobs[i].empty()) parts_[i].queue = &engine_->queue(*kCodecs[i]);
  }
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (!jobs[i].empty()) parts_[i].bulk = parts_[i].queue->push(jobs[i], work_);
  }
}

/// An image with no picture must not show what its memory held before.
void Submission::clear(std::span<const Job* const> failures) {
  std::vector<cuda::Interop::Rows> on_device;
  for (const Job* failure : failures) {
    const auto* job = &failure->as<ImageJob>();
    const size_t index = job->index;
    if (is_cleared_[index] || job->error->fault() == Fault::device) continue;
    is_cleared_[index] = true;
    for (size_t plane = 0; plane < job->destination.planes.size(); ++plane) {
      const auto [data, pitch] = job->destination.planes[plane];
      const auto [row_bytes, rows] = plane_size(*job->output, plane);
      if (job->destination.on_device) {
        on_device.push_back({data, pitch, row_bytes, rows});
      } else {
        for (size_t row = 0; row < rows; ++row) std::memset(data + row * pitch, 0, row_bytes);
      }
    }
  }
  if (!on_device.empty()) cleared_ = engine_->interop()->clear(on_device, work_->ready);
}

/// Judges by the failures so far. `await_clearing` returns false if that is still pending.
template <typename Await>
Outcome Submission::conclude(const Await& await_clearing) {
  std::vector<const Job*> failures = gaps_;
  for (const auto& [queue, bulk] : parts_) {
    if (bulk) std::ranges::copy(queue->failures(*bulk), std::back_inserter(failures));
  }
  std::unique_lock lock(mutex_);
  try {
    if (clearing_error_) throw Error(*clearing_error_);
    clear(failures);
    const cuda::Interop::Marker cleared = cleared_;
    lock.unlock();
    if (cleared && !await_clearing(cleared)) return {CUDAINTRA_PENDING};
  } catch (const Error& error) {
    if (!lock) lock.lock();
    clearing_error_ = error;
    return {CUDAINTRA_COMPLETION_UNCERTAIN, error.what()};
  }

  if (!failures.empty()) {
    const Job* worst = std::ranges::max(failures, {}, verdict_on);
    return {verdict_on(worst),
            concat("image ", worst->as<ImageJob>().index, ": ", worst->error->what())};
  }
  const auto index = work_->batch->first_failure();
  if (!index) return {};
  return {CUDAINTRA_SOME_FAILED,
          concat("image ", *index, ": ", work_->batch->source(*index).error->what())};
}

bool Submission::has_finished() const {
  return std::ranges::all_of(
      parts_, [](const Part& part) { return !part.bulk || part.queue->has_finished(*part.bulk); });
}

Outcome Submission::poll() {
  if (!has_finished()) return {CUDAINTRA_PENDING};
  return conclude([this](const auto& cleared) { return engine_->interop()->has_passed(cleared); });
}

Outcome Submission::wait() {
  for (const auto& [queue, bulk] : parts_) {
    if (bulk) queue->wait(*bulk);
  }
  return conclude([this](const auto& cleared) {
    engine_->interop()->wait(cleared);
    return true;
  });
}

Outcome Submission::order_before(void* stream) {
  if (writes_host_memory_) return wait();
  for (const auto& [queue, bulk] : parts_) {
    if (bulk) queue->order_before(*bulk, stream);
  }
  return conclude([&](const auto& cleared) {
    engine_->interop()->order_before(cleared, stream);
    return true;
  });
}

Outcome Submission::abandon() {
  for (const auto& [queue, bulk] : parts_) {
    if (bulk) queue->cancel(*bulk);
  }
  Outcome outcome = wait();
  return outcome.status == CUDAINTRA_COMPLETION_UNCERTAIN ? outcome : Outcome{};
}

void* Submission::data(size_t group) const {
  return group < dense_.size() ? dense_[group] : nullptr;
}

cudaintra_image Submission::describe_image(size_t index) const {
  cudaintra_image image = work_->batch->describe_image(index);
  if (image.status != CUDAINTRA_OK) return image;
  const ImageJob& job = work_->jobs[index];
  image.status = status_of(job);
  image.message = job.error ? job.error->what() : job.damage.c_str();
  return image;
}

}  // namespace cudaintra::api
