// What the library does with a caller's streams and memory. Needs no CUDA header.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cuda/cuda.hpp"

namespace cudaintra::cuda {

/// Its calls are thread-safe, and throw Error.
class Interop {
 public:
  /// Points at a CUevent.
  using Marker = std::shared_ptr<void>;

  struct Rows {
    uint8_t* data = nullptr;
    size_t pitch = 0, row_bytes = 0, rows = 0;
  };

  struct Allocation {
    /// Managed memory is both the host's and the device's.
    bool is_on_host = true, is_on_device = false;
    /// Whether the decoder's context can write it.
    bool is_reachable = false;
    /// Of device memory.
    uintptr_t begin = 0, end = 0;
    /// True if the caller may have mapped more memory right after it.
    bool may_continue = false;
  };

  virtual ~Interop() = default;

  [[nodiscard]] virtual Allocation allocation_of(const void* address) const = 0;
  /// From a pool, which takes it back when it is dropped.
  virtual std::shared_ptr<uint8_t[]> allocate(size_t bytes) = 0;
  /// Drops them once the work queued so far on all the context's streams is done.
  virtual void retire(std::vector<std::shared_ptr<uint8_t[]>> blocks) noexcept = 0;

  /// Stands for the work queued on the stream so far.
  virtual Marker mark(void* stream) = 0;
  /// Queues the zeroing of device memory.
  virtual Marker clear(std::span<const Rows> areas, const Marker& after) = 0;
  [[nodiscard]] virtual bool has_passed(const Marker& marker) const = 0;
  virtual void wait(const Marker& marker) = 0;
  virtual void order_before(const Marker& marker, void* stream) = 0;

  [[nodiscard]] virtual Counts counts() const = 0;
};

std::unique_ptr<Interop> make_interop(std::shared_ptr<Context> context, const Limits& limits);

}  // namespace cudaintra::cuda
