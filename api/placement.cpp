#include "api/placement.hpp"

#include <algorithm>

#include "api/failure.hpp"

namespace cudaintra::api {
namespace {

/// Rows of bytes that are written, or an input.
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

std::vector<PlaneSize> plane_sizes(const Shape& shape, cudaintra_layout layout) {
  std::vector<PlaneSize> sizes;
  for (const auto& channel : shape.channels()) {
    sizes.push_back({channel.width * shape.sample_bytes(), channel.height});
  }
  if (layout == CUDAINTRA_PLANAR) return sizes;
  const PlaneSize first = sizes.front();
  for (const auto& [row_bytes, rows] : sizes) {
    require(row_bytes == first.row_bytes && rows == first.rows,
            "channels that differ in size cannot be interleaved");
  }
  return {{first.row_bytes * sizes.size(), first.rows}};
}

class Checker {
 public:
  explicit Checker(const cuda::Interop* interop) : interop_(interop) {}

  Placement place(const Batch::Group& group, const cudaintra_output& output) {
    require_known(output.layout, CUDAINTRA_INTERLEAVED, "layout");
    require_known(output.memory, CUDAINTRA_MEMORY_HOST, "kind of memory");
    require(output.memory != CUDAINTRA_MEMORY_DEVICE || interop_ != nullptr,
            "the CPU backend cannot write device memory");
    require(output.data == nullptr || output.planes == nullptr, "it has both data and planes");
    require(output.data != nullptr || output.size == 0, "it has a size but no data");
    require(output.planes != nullptr || output.plane_count == 0, "its planes are null");

    Placement placement;
    placement.layout = output.layout;
    placement.on_device = interop_ != nullptr && output.memory != CUDAINTRA_MEMORY_HOST;
    placement.sizes = plane_sizes(*group.shape, output.layout);
    require(!__builtin_mul_overflow(group.shape->image_bytes(), group.indices.size(),
                                    &placement.dense_bytes),
            "the group is too large to address");
    placement.dense = static_cast<uint8_t*>(output.data);
    placement.planes = {output.planes, output.plane_count};

    const cuda::Interop* device = placement.on_device ? interop_ : nullptr;
    const auto add = [&](const cudaintra_plane& plane, PlaneSize size) {
      const Extent extent = measure(plane, size, group.shape->sample_bytes());
      device != nullptr ? check_device_memory(*device, extent) : check_host_memory(extent);
      extents_.push_back(extent);
    };
    if (output.data != nullptr) {
      add({output.data, output.size, placement.dense_bytes}, {placement.dense_bytes, 1});
    } else if (output.planes != nullptr) {
      const auto& sizes = placement.sizes;
      const size_t count = sizes.size() * group.indices.size();
      require(output.plane_count == count, "it needs ", count, " planes, not ", output.plane_count);
      for (size_t i = 0; i < count; ++i) add(output.planes[i], sizes[i % sizes.size()]);
    }
    return placement;
  }

  void check_overlaps(const Batch& batch) {
    if (writes_host_memory_) add_inputs(batch);
    std::ranges::sort(extents_, {}, &Extent::begin);
    std::vector<Extent> open;
    uintptr_t inputs_end = 0;
    for (const Extent& extent : extents_) {
      std::erase_if(open, [&](const Extent& earlier) { return earlier.end <= extent.begin; });
      for (const Extent& earlier : open) {
        require(earlier.passes_by(extent),
                extent.is_input ? "a destination overlaps an input" : "two destinations overlap");
      }
      if (extent.is_input) {
        inputs_end = std::max(inputs_end, extent.end);
      } else {
        require(extent.begin >= inputs_end, "a destination overlaps an input");
        open.push_back(extent);
      }
    }
  }

 private:
  static Extent measure(const cudaintra_plane& plane, PlaneSize size, size_t sample_bytes) {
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

  void check_device_memory(const cuda::Interop& device, const Extent& extent) {
    for (uintptr_t at = extent.begin; at < extent.end; at = known_.end) {
      if (at < known_.begin || at >= known_.end) {
        known_ = device.allocation_of(reinterpret_cast<const void*>(at));
      }
      require(known_.is_on_device && known_.end > at, "the memory is not on the device");
      require(known_.is_reachable, "the memory belongs to another CUDA context or device");
      require(extent.end <= known_.end || known_.may_continue,
              "the memory runs past the end of its allocation");
    }
  }

  void check_host_memory(const Extent& extent) {
    writes_host_memory_ = true;
    require(interop_ == nullptr ||
                interop_->allocation_of(reinterpret_cast<const void*>(extent.begin)).is_on_host,
            "the memory is on the device, not the host");
  }

  void add_inputs(const Batch& batch) {
    for (const Source& source : batch.sources()) {
      const auto begin = reinterpret_cast<uintptr_t>(source.bytes.data());
      const size_t size = source.bytes.size();
      if (size > 0) extents_.push_back({begin, begin + size, size, size, true});
    }
  }

  const cuda::Interop* interop_;
  /// The last allocation asked about, since planes come in runs.
  cuda::Interop::Allocation known_;
  std::vector<Extent> extents_;
  bool writes_host_memory_ = false;
};

}  // namespace

std::vector<Placement> place_groups(const Batch& batch, std::span<const cudaintra_output> outputs,
                                    const cuda::Interop* interop) {
  const auto& groups = batch.groups();
  require(outputs.empty() || outputs.size() == groups.size(), "the batch has ", groups.size(),
          " groups, but there are ", outputs.size(), " outputs");
  Checker checker(interop);
  std::vector<Placement> placements;
  for (size_t i = 0; i < groups.size(); ++i) {
    try {
      placements.push_back(
          checker.place(groups[i], outputs.empty() ? cudaintra_output{} : outputs[i]));
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(concat("output ", i, ": ", error.what()));
    }
  }
  checker.check_overlaps(batch);
  return placements;
}

}  // namespace cudaintra::api
