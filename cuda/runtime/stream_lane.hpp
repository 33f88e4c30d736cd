#pragma once

#include <vector>

#include "cuda/runtime/handles.hpp"
#include "cuda/runtime/resources.hpp"

namespace cudaintra::cuda {

/// The streams and events of one lane, whatever the codec.
///
/// A batch starts on the entropy stream, whose kernels run for milliseconds, and ends on the pixel
/// stream. That one has priority, so its short kernels do not queue behind other lanes' long ones.
class StreamLane : public Lane {
 public:
  void order_before(void* stream) final;
  bool settle() noexcept final;

 protected:
  explicit StreamLane(const Resources& resources);

  /// These need the context to be current.
  void enter_pixel_stream();
  /// Holds back the pixel stream until earlier readers of the batch's destinations are done.
  void fence_destinations(std::span<Job* const> batch);
  void mark_done();
  void wait_until_done();

  const Resources& resources_;
  Stream entropy_stream_, pixel_stream_;

 private:
  void make_pixel_stream_wait_for(cudaStream_t stream);

  Event link_, done_;
  std::vector<void*> fenced_;
};

}  // namespace cudaintra::cuda
