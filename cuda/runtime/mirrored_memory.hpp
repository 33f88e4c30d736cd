#pragma once

#include "cuda/runtime/resources.hpp"

namespace cudaintra::cuda {

/// Pinned and device memory of one size, which a runner keeps. It has room for a full batch from
/// the first on, so that no batch of a rare size allocates later.
class MirroredMemory {
 public:
  MirroredMemory(const Resources& resources, size_t batch_frames)
      : resources_(resources), batch_frames_(batch_frames) {}

  /// For a batch of so many `frames`. The device must be done with what it holds.
  void reserve(size_t bytes, size_t frames) {
    constexpr size_t kMostSpareBytes = 4 << 20;
    if (Pool::size_of(device_) >= bytes && Pool::size_of(pinned_) >= bytes) return;
    const size_t size = bytes + std::min(bytes / frames * 2 * batch_frames_, kMostSpareBytes);
    device_ = resources_.device->acquire(size);
    pinned_ = resources_.pinned->acquire(size);
  }

  [[nodiscard]] uint8_t* device() const { return device_.get(); }
  [[nodiscard]] uint8_t* pinned() const { return pinned_.get(); }

 private:
  const Resources& resources_;
  size_t batch_frames_;
  Pool::Block device_, pinned_;
};

}  // namespace cudaintra::cuda
