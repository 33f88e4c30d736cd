#include "cuda/runtime/track.hpp"

#include <algorithm>
#include <bit>

namespace cudaintra::cuda {

Tracks::Tracks(const Context& context, unsigned count) : tracks_(count) {
  for (Track& track : tracks_) {
    track.entropy_stream = make_stream(context, Priority::normal);
    track.pixel_stream = make_stream(context, Priority::high);
  }
}

void Tracks::Track::grow_scratch(Pool& pool, size_t bytes) {
  if (scratch && Pool::size_of(*scratch) >= bytes) return;
  scratch.reset();
  scratch = std::make_shared<Pool::Block>(pool.acquire(bytes));
}

void Tracks::provide_scratch(Pool& pool, size_t bytes) {
  const std::lock_guard lock(scratch_mutex_);
  for (Track& track : tracks_) track.grow_scratch(pool, bytes);
}

void Tracks::drop_scratch() {
  const std::lock_guard lock(scratch_mutex_);
  for (Track& track : tracks_) track.scratch.reset();
}

Tracks::Lease::Lease(Tracks& tracks) : tracks_(tracks) {
  const std::lock_guard lock(tracks.mutex_);
  track_ = &*std::ranges::min_element(tracks.tracks_, {}, &Track::batches);
  ++track_->batches;
}

Tracks::Lease::~Lease() {
  const std::lock_guard lock(tracks_.mutex_);
  --track_->batches;
}

uint8_t* Tracks::Lease::reserve_scratch(Pool& pool, size_t bytes) {
  const std::lock_guard lock(tracks_.scratch_mutex_);
  track_->grow_scratch(pool, bytes);
  scratch_ = track_->scratch;
  return scratch_->get();
}

uint8_t* Tracks::Lease::borrow(Pool& pool, size_t bytes) {
  // Batches come in every size. With few sizes of block, the pool soon has enough of each.
  return borrowed_.emplace_back(pool.acquire(std::bit_ceil(bytes))).get();
}

}  // namespace cudaintra::cuda
