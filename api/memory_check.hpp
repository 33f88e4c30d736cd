#pragma once

#include "api/failure.hpp"
#include "codec/pixels/output_route.hpp"
#include "cuda/interop.hpp"

namespace cudaintra::api {

/// The rows of a plane, or an input.
struct Extent {
  uintptr_t begin = 0, end = 0;
  size_t pitch = 0, row_bytes = 0;
  bool is_input = false;

  /// `later` starts inside this. Planes may lie side by side, as in a mosaic.
  [[nodiscard]] bool passes_by(const Extent& later) const {
    const bool is_one_row = later.end - later.begin == later.row_bytes;
    const size_t column = (later.begin - begin) % pitch;
    return (is_one_row || later.pitch == pitch) && column >= row_bytes &&
           later.row_bytes <= pitch - column;
  }
};

/// Checks that a caller's memory is what it is said to be. Its calls throw InvalidArgument.
class MemoryCheck {
 public:
  /// `interop` is null on the CPU.
  explicit MemoryCheck(const cuda::Interop* interop) : interop_(interop) {}

  /// For an output or a picture. True if that is on the device.
  template <typename Struct>
  [[nodiscard]] bool check_fields(const Struct& given) const {
    require_known(given.layout, CUDAINTRA_INTERLEAVED, "layout");
    require_known(given.memory, CUDAINTRA_MEMORY_HOST, "kind of memory");
    require(given.memory != CUDAINTRA_MEMORY_DEVICE || interop_ != nullptr,
            "the CPU backend cannot write device memory, or read it");
    require(given.data == nullptr || given.planes == nullptr, "it has both data and planes");
    require(given.data != nullptr || given.size == 0, "it has a size but no data");
    require(given.planes != nullptr || given.plane_count == 0, "its planes are null");
    return interop_ != nullptr && given.memory != CUDAINTRA_MEMORY_HOST;
  }

  Extent check(const cudaintra_plane& plane, PlaneSize size, size_t sample_bytes, bool on_device);

 private:
  void check_device_memory(const Extent& extent);

  const cuda::Interop* interop_;
  /// The last allocation asked about, since planes come in runs.
  cuda::Interop::Allocation known_;
};

}  // namespace cudaintra::api
