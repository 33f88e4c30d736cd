#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "cuda/runtime/handles.hpp"
#include "cuda/runtime/pool.hpp"

namespace cudaintra::cuda {

/// The streams and scratch memory that a backend's batches run on. There is a track for each lane
/// of its capacity; with more lanes than that, batches queue on them.
///
/// A batch starts on the entropy stream, whose kernels run for milliseconds, and ends on the pixel
/// stream. That one has priority, so its short kernels do not queue behind other tracks' long ones.
class Tracks {
  struct Track {
    Stream entropy_stream, pixel_stream;
    /// Held while a batch is being queued.
    std::mutex queuing;
    /// Guarded by `scratch_mutex_`.
    std::shared_ptr<Pool::Block> scratch;
    /// Guarded by `mutex_`.
    unsigned batches = 0;

    void grow_scratch(Pool& pool, size_t bytes);
  };

 public:
  /// A batch's place on the least busy track. Drop it only once the device is done with the batch.
  class Lease {
   public:
    explicit Lease(Tracks& tracks);
    ~Lease();
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    [[nodiscard]] std::mutex& queuing() const { return track_->queuing; }
    [[nodiscard]] cudaStream_t entropy_stream() const { return track_->entropy_stream.get(); }
    [[nodiscard]] cudaStream_t pixel_stream() const { return track_->pixel_stream.get(); }
    /// For work on the entropy stream only, whose order keeps batches apart. Needs `queuing`.
    uint8_t* reserve_scratch(Pool& pool, size_t bytes);
    /// For the batch's records and statuses.
    uint8_t* borrow(Pool& pool, size_t bytes);

   private:
    Tracks& tracks_;
    Track* track_;
    std::shared_ptr<Pool::Block> scratch_;
    std::vector<Pool::Block> borrowed_;
  };

  Tracks(const Context& context, unsigned count);

  /// Gives every track so much, before a batch asks for it.
  void provide_scratch(Pool& pool, size_t bytes);
  /// Each block goes back to its pool once no batch uses it.
  void drop_scratch();

 private:
  std::mutex mutex_, scratch_mutex_;
  std::deque<Track> tracks_;
};

}  // namespace cudaintra::cuda
