#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <span>
#include <vector>

#include "cuda/runtime/handles.hpp"
#include "cuda/runtime/resources.hpp"

namespace cudaintra::cuda {

/// True if all of it is in one block of pinned memory, so that the device can fetch it from there.
bool is_pinned(const Context& context, Bytes bytes);

/// Shares the copy with idle workers. `meanwhile` is one more of their tasks, and may throw.
void copy_to_pinned(uint8_t* pinned, Bytes bytes, const std::function<void()>& meanwhile);

/// Host arrays that go to the device together, in one copy from pinned memory.
class Upload {
 public:
  void clear() {
    layout_ = {};
    parts_.clear();
  }

  /// The array must not change until `stage`.
  template <typename Range>
  auto add(const Range& array) {
    const auto slot = layout_.add<typename Range::value_type>(array.size());
    parts_.push_back({slot.offset, std::as_bytes(std::span(array))});
    return slot;
  }

  /// The same for a plane, which arrives with its rows `pitch_for` them apart.
  Slot<uint8_t> add_rows(const Plane& plane, size_t row_bytes, size_t rows);
  static size_t pitch_for(size_t row_bytes) { return round_up(row_bytes, 64); }

  [[nodiscard]] size_t size() const { return layout_.size(); }

  /// Gathers the arrays into `size` bytes of pinned memory.
  void stage(uint8_t* pinned);

  /// That memory must stay as it is until the stream has passed this point.
  void send(uint8_t* device, cudaStream_t stream) const;

 private:
  struct Part {
    size_t offset;
    /// Of the first row.
    std::span<const std::byte> bytes;
    size_t rows = 1, pitch = 0;
  };

  Layout layout_;
  std::vector<Part> parts_;
  const uint8_t* staged_ = nullptr;
};

}  // namespace cudaintra::cuda
