#pragma once

#include <optional>
#include <vector>

#include "codec/base/recycler.hpp"
#include "cuda/runtime/resources.hpp"
#include "cuda/runtime/stage_clock.hpp"
#include "cuda/runtime/upload.hpp"

namespace cudaintra::cuda {

/// What the runners of every codec share: a stream pair for each batch, its events and its
/// counters.
class DeviceRunner : public Runner {
 public:
  std::shared_ptr<const Fence> submit(Jobs batch) final;
  [[nodiscard]] bool awaits_device() final;
  void finish(Jobs batch) final;
  bool settle() noexcept final;

 protected:
  /// The activity is for messages.
  DeviceRunner(const Resources& resources, const char* activity);

  /// Queues the batch, ending on the pixel stream. The context is current.
  virtual void enqueue(Jobs batch) = 0;
  /// For checks that need not hold up the device, but must be done before a job leaves early.
  virtual void check_input(Jobs /*batch*/) {}
  /// Takes the batch's results to its jobs, once the device is done.
  virtual void collect(Jobs batch) = 0;

  /// For `collect`, if that queues more on the pixel stream.
  void wait_for_pixel_stream();

  // For `enqueue`, and for that.
  [[nodiscard]] StreamPairs::Lease& pair() { return *pair_; }
  /// Returns where on the device they are to be sent.
  uint8_t* stage_records(Upload& records);
  /// Names and times what `queue` puts on the stream, which it is given.
  template <typename Queue>
  void stage(Stage which, const Queue& queue) {
    cudaStream_t stream = which <= Stage::entropy ? pair_->entropy_stream() : pair_->pixel_stream();
    const TraceRange range(which);
    clock_.start(which, stream);
    queue(stream);
    clock_.stop(which, stream);
  }
  void enter_pixel_stream();
  /// Holds back the pixel stream until the caller's work is done: up to `event` if that is set, or
  /// else all that is queued on `stream`. Each counts once in a batch.
  void wait_for_caller(void* event, void* stream);

  const Resources& resources_;

 private:
  /// A client may hold one after the runner has moved on, so each batch has an event of its own.
  struct BatchEnd final : Fence {
    void order_before(void* stream) const override;

    std::shared_ptr<Context> context;
    Event event;
  };

  [[nodiscard]] std::shared_ptr<BatchEnd> spare_end();
  void wait_for(cudaEvent_t event);
  void make_pixel_stream_wait_for(cudaEvent_t event);
  void make_pixel_stream_wait_for(cudaStream_t stream);

  const char* activity_;
  Event link_;
  Recycler<BatchEnd> ends_;
  std::shared_ptr<BatchEnd> done_;
  StageClock clock_;
  std::optional<StreamPairs::Lease> pair_;
  std::vector<void*> awaited_;
};

}  // namespace cudaintra::cuda
