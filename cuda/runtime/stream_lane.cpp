#include "cuda/runtime/stream_lane.hpp"

#include <algorithm>

namespace cudaintra::cuda {

StreamLane::StreamLane(const Resources& resources)
    : resources_(resources),
      entropy_stream_(make_stream(*resources.context, Priority::normal)),
      pixel_stream_(make_stream(*resources.context, Priority::high)),
      link_(make_event(*resources.context)),
      done_(make_event(*resources.context)) {}

void StreamLane::order_before(void* stream) {
  const ContextGuard guard(*resources_.context);
  check(cudaStreamWaitEvent(static_cast<cudaStream_t>(stream), done_.get(), 0),
        "handing off a frame");
}

bool StreamLane::settle() noexcept {
  return try_in(*resources_.context,
                [this] { return cudaStreamSynchronize(entropy_stream_.get()); }) &&
         try_in(*resources_.context, [this] { return cudaStreamSynchronize(pixel_stream_.get()); });
}

/// A wait holds on to what the event stood for at the time, so one event serves every wait.
void StreamLane::make_pixel_stream_wait_for(cudaStream_t stream) {
  check(cudaEventRecord(link_.get(), stream), "recording an event");
  check(cudaStreamWaitEvent(pixel_stream_.get(), link_.get(), 0), "waiting for an event");
}

void StreamLane::enter_pixel_stream() {
  make_pixel_stream_wait_for(entropy_stream_.get());
}

void StreamLane::fence_destinations(std::span<Job* const> batch) {
  fenced_.clear();
  for (const Job* job : batch) {
    void* readers = job->destination.readers;
    if (!job->destination.on_device || std::ranges::count(fenced_, readers) > 0) continue;
    fenced_.push_back(readers);
    make_pixel_stream_wait_for(static_cast<cudaStream_t>(readers));
  }
}

void StreamLane::mark_done() {
  check(cudaEventRecord(done_.get(), pixel_stream_.get()), "recording an event");
}

void StreamLane::wait_until_done() {
  check(cudaEventSynchronize(done_.get()), "decoding");
}

}  // namespace cudaintra::cuda
