#include "cuda/runtime/device_runner.hpp"

#include <algorithm>
#include <utility>

namespace cudaintra::cuda {

DeviceRunner::DeviceRunner(const Resources& resources, const char* activity)
    : resources_(resources),
      activity_(activity),
      link_(make_event(*resources.context)),
      clock_(*resources.context, resources.time_stages) {}

void DeviceRunner::BatchEnd::order_before(void* stream) const {
  const ContextGuard guard(*context);
  check(cudaStreamWaitEvent(static_cast<cudaStream_t>(stream), event.get(), 0),
        "handing off a frame");
}

std::shared_ptr<DeviceRunner::BatchEnd> DeviceRunner::spare_end() {
  std::shared_ptr<BatchEnd> end = ends_.borrow();
  if (!end->event) {
    end->context = resources_.context;
    end->event = make_event(*end->context);
  }
  return end;
}

std::shared_ptr<const Fence> DeviceRunner::submit(Jobs batch) {
  const TraceRange range("cudaintra submit");
  const ContextGuard guard(*resources_.context);
  done_.reset();
  done_ = spare_end();
  awaited_.clear();
  std::unique_lock lock(pair_.emplace(*resources_.pairs).queuing());
  enqueue(batch);
  check(cudaEventRecord(done_->event.get(), pair_->pixel_stream()), "recording an event");
  lock.unlock();
  check_input(batch);
  resources_.counters->add(std::exchange(thread_counts(), {}));
  return done_;
}

bool DeviceRunner::awaits_device() {
  return !has_passed(*resources_.context, done_->event.get(), activity_);
}

void DeviceRunner::finish(Jobs batch) {
  const ContextGuard guard(*resources_.context);
  wait_for(done_->event.get());
  const TraceRange range("cudaintra collect");
  collect(batch);
  pair_.reset();
  resources_.counters->add(std::exchange(thread_counts(), {}));
}

void DeviceRunner::wait_for_pixel_stream() {
  check(cudaEventRecord(link_.get(), pair_->pixel_stream()), "recording an event");
  wait_for(link_.get());
}

void DeviceRunner::wait_for(cudaEvent_t event) {
  const TraceRange range("cudaintra wait");
  ++thread_counts()[Counter::host_waits];
  check(cudaEventSynchronize(event), activity_);
  clock_.read(thread_counts());
}

uint8_t* DeviceRunner::stage_records(Upload& records) {
  records.stage(pair_->borrow(*resources_.pinned, records.size()));
  return pair_->borrow(*resources_.device, records.size());
}

bool DeviceRunner::settle() noexcept {
  if (!pair_) return true;
  for (cudaStream_t stream : {pair_->entropy_stream(), pair_->pixel_stream()}) {
    if (!try_in(*resources_.context, [stream] { return cudaStreamSynchronize(stream); })) {
      return false;
    }
  }
  pair_.reset();
  return true;
}

void DeviceRunner::make_pixel_stream_wait_for(cudaEvent_t event) {
  check(cudaStreamWaitEvent(pair_->pixel_stream(), event, 0), "waiting for an event");
}

/// A wait holds on to what the event stood for at the time, so one event serves every wait.
void DeviceRunner::make_pixel_stream_wait_for(cudaStream_t stream) {
  check(cudaEventRecord(link_.get(), stream), "recording an event");
  make_pixel_stream_wait_for(link_.get());
}

void DeviceRunner::enter_pixel_stream() {
  make_pixel_stream_wait_for(pair_->entropy_stream());
}

void DeviceRunner::wait_for_caller(void* event, void* stream) {
  void* work = event != nullptr ? event : stream;
  if (std::ranges::count(awaited_, work) > 0) return;
  awaited_.push_back(work);
  if (event != nullptr) {
    make_pixel_stream_wait_for(static_cast<cudaEvent_t>(event));
  } else {
    make_pixel_stream_wait_for(static_cast<cudaStream_t>(stream));
  }
}

}  // namespace cudaintra::cuda
