#include "cuda/output/frame_output.hpp"

#include "cuda/output/pack.hpp"

namespace cudaintra::cuda {

Footprint FrameOutput::footprint(const DecodeJob& job) {
  const size_t picture = output_bytes(*job.output);
  const size_t scratch = OutputRoute(*job.output).scratch_bytes();
  // A staged picture is on the host twice: pinned, and in the destination.
  return {Pool::allocation_size(picture + scratch),
          job.destination.on_device ? 0 : Pool::allocation_size(picture) + picture};
}

FrameOutput::FrameOutput(const DecodeJob& job, const Resources& resources)
    : job_(job),
      tables_(resources.color_tables()),
      route_(*job.output),
      staged_bytes_(job.destination.on_device ? 0 : output_bytes(*job.output)),
      planes_(job.destination.planes) {
  if (!route_.is_direct()) {
    const std::vector<int32_t> palettes = route_.palettes();
    palettes_ = lookups_.add(palettes);
    icc_ = lookups_.add(route_.icc());
    if (lookups_.size() > 0) {
      pinned_lookups_ = resources.pinned->acquire(lookups_.size());
      lookups_.stage(pinned_lookups_.get());
    }
  }
  if (const size_t bytes = scratch_offset() + route_.scratch_bytes(); bytes > 0) {
    device_ = resources.device->acquire(bytes);
  }
  if (staged_bytes_ > 0) {
    if (!job.destination.is_pinned) pinned_ = resources.pinned->acquire(staged_bytes_);
    uint8_t* next = device_.get();
    for (size_t plane = 0; plane < planes_.size(); ++plane) {
      const PlaneSize size = plane_size(*job.output, plane);
      planes_[plane] = {next, size.row_bytes};
      next += size.row_bytes * size.rows;
    }
  }
  route_.aim(planes_, scratch(), targets_);
  if (!route_.is_direct()) {
    uint8_t* lookups = device_.get() + lookups_offset();
    packing_ =
        route_.packing(planes_, scratch(), {palettes_.in(lookups), icc_.in(lookups), tables_});
  }
}

void FrameOutput::enqueue(cudaStream_t stream, bool is_packed) const {
  for (const Resampling& step : route_.resamplings(planes_, scratch()))
    launch_resample(step, stream);
  if (packing_ && !is_packed) {
    if (lookups_.size() > 0) lookups_.send(device_.get() + lookups_offset(), stream);
    launch_pack(*packing_, stream);
  }
  for (const TensorWriter& writer : route_.tensor_writers(planes_, scratch()))
    launch_tensor_writer(writer, stream);
  if (pinned_) copy_to_host(pinned_.get(), device_.get(), staged_bytes_, stream);
  for (size_t plane = 0; job_.destination.is_pinned && plane < planes_.size(); ++plane) {
    const auto [row_bytes, rows] = plane_size(*job_.output, plane);
    copy_rows_to_host(job_.destination.planes[plane], planes_[plane], row_bytes, rows, stream);
  }
}

void FrameOutput::deliver(TaskGroup& workers) const {
  // One core copies a fraction of what the bus brings, so each plane is cut into slices.
  constexpr size_t kSlices = 4;
  if (!pinned_) return;
  thread_counts()[Counter::host_copied_bytes] += staged_bytes_;
  workers.for_each(planes_.size() * kSlices, [this](size_t task) {
    const size_t plane = task / kSlices;
    const size_t slice = task % kSlices;
    const auto [row_bytes, rows] = plane_size(*job_.output, plane);
    const Plane& target = job_.destination.planes[plane];
    const uint8_t* source = pinned_.get() + (planes_[plane].data - device_.get());
    for (size_t row = rows * slice / kSlices; row < rows * (slice + 1) / kSlices; ++row) {
      std::memcpy(target.data + row * target.pitch, source + row * planes_[plane].pitch, row_bytes);
    }
  });
}

}  // namespace cudaintra::cuda
