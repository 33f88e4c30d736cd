#include "api/placement.hpp"

#include <algorithm>

#include "api/memory_check.hpp"

namespace cudaintra::api {
namespace {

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
  explicit Checker(const cuda::Interop* interop) : memory_(interop) {}

  Placement place(const Batch::Group& group, const cudaintra_output& output) {
    Placement placement;
    placement.on_device = memory_.check_fields(output);
    placement.layout = output.layout;
    placement.sizes = plane_sizes(*group.shape, output.layout);
    require(!__builtin_mul_overflow(group.shape->image_bytes(), group.indices.size(),
                                    &placement.dense_bytes),
            "the group is too large to address");
    placement.dense = static_cast<uint8_t*>(output.data);
    placement.planes = {output.planes, output.plane_count};

    const auto add = [&](const cudaintra_plane& plane, PlaneSize size) {
      extents_.push_back(
          memory_.check(plane, size, group.shape->sample_bytes(), placement.on_device));
      writes_host_memory_ |= !placement.on_device;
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
  void add_inputs(const Batch& batch) {
    for (const Source& source : batch.sources()) {
      const auto begin = reinterpret_cast<uintptr_t>(source.bytes.data());
      const size_t size = source.bytes.size();
      if (size > 0) extents_.push_back({begin, begin + size, size, size, true});
    }
  }

  MemoryCheck memory_;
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
