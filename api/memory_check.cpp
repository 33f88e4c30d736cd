#include "api/memory_check.hpp"

namespace cudaintra::api {
namespace {

Extent measure(const cudaintra_plane& plane, PlaneSize size, size_t sample_bytes) {
  Extent extent{reinterpret_cast<uintptr_t>(plane.data), 0, plane.pitch, size.row_bytes};
  require(plane.data != nullptr, "a plane has no data");
  require(extent.begin % sample_bytes == 0 && plane.pitch % sample_bytes == 0,
          "an address or a pitch is not aligned to ", sample_bytes, " bytes");
  require(plane.pitch >= size.row_bytes, "a pitch of ", plane.pitch, " is too small for rows of ",
          size.row_bytes, " bytes");
  size_t bytes = 0;
  require(!__builtin_mul_overflow(plane.pitch, size.rows - 1, &bytes) &&
              !__builtin_add_overflow(bytes, size.row_bytes, &bytes) &&
              !__builtin_add_overflow(extent.begin, bytes, &extent.end),
          "the memory would run past the end of the address space");
  require(plane.size >= bytes, "a size of ", plane.size, " is too small for ", bytes, " bytes");
  return extent;
}

}  // namespace

Extent MemoryCheck::check(const cudaintra_plane& plane, PlaneSize size, size_t sample_bytes,
                          bool on_device) {
  const Extent extent = measure(plane, size, sample_bytes);
  if (on_device) {
    check_device_memory(extent);
  } else {
    require(interop_ == nullptr || interop_->allocation_of(plane.data).is_on_host,
            "the memory is on the device, not the host");
  }
  return extent;
}

void MemoryCheck::check_device_memory(const Extent& extent) {
  for (uintptr_t at = extent.begin; at < extent.end; at = known_.end) {
    if (at < known_.begin || at >= known_.end) {
      known_ = interop_->allocation_of(reinterpret_cast<const void*>(at));
    }
    require(known_.is_on_device && known_.end > at, "the memory is not on the device");
    require(known_.is_reachable, "the memory belongs to another CUDA context or device");
    require(extent.end <= known_.end || known_.may_continue,
            "the memory runs past the end of its allocation");
  }
}

}  // namespace cudaintra::api
