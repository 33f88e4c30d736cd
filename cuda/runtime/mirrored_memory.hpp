#pragma once

#include "cuda/runtime/resources.hpp"

namespace cudaintra::cuda {

/// Pinned and device memory of one size, kept between batches. It has room for a full batch from
/// the first on, so that no batch of a rare size allocates later.
template <size_t kBatchFrames>
class MirroredMemory {
 public:
  /// For a batch of so many `frames`. The device must be done with what it holds.
  void reserve(const Resources& resources, size_t bytes, size_t frames) {
    constexpr size_t kMostSpareBytes = 4 << 20;
    if (Pool::size_of(device_) >= bytes && Pool::size_of(pinned_) >= bytes) return;
    const size_t size = bytes + std::min(bytes / frames * 2 * kBatchFrames, kMostSpareBytes);
    device_ = resources.device->acquire(size);
    pinned_ = resources.pinned->acquire(size);
  }

  [[nodiscard]] uint8_t* device() const { return device_.get(); }
  [[nodiscard]] uint8_t* pinned() const { return pinned_.get(); }

 private:
  Pool::Block device_, pinned_;
};

}  // namespace cudaintra::cuda
