#pragma once

#include "archive/package/composition.hpp"

namespace cudaintra::archive {

/// Where a virtual track's resources lie in its composition, in frames, samples or any other unit.
/// It takes no memory for repeats.
class Cuts {
 public:
  /// One repeat of a resource, or a stretch with none.
  struct Cut {
    const Resource* resource = nullptr;
    /// In the composition.
    uint64_t begin = 0, end = kNoLimit;
    /// Where `begin` is in the resource's file.
    uint64_t entry = 0;
  };

  /// The track must outlive this.
  Cuts(const Composition& composition, const VirtualTrack& track, Ratio rate);

  [[nodiscard]] Cut at(uint64_t position) const;

 private:
  Ratio rate_;
  /// Each with all its repeats.
  std::vector<Cut> resources_;
};

}  // namespace cudaintra::archive
