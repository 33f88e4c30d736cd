#pragma once

#include "archive/mxf/essence_walker.hpp"
#include "archive/mxf/index.hpp"
#include "archive/mxf/packet.hpp"

namespace cudaintra::archive {

/// Finds the edit units of a file that has frame-wrapped sound and no picture: by the index if that
/// agrees with the first of them, and otherwise by walking.
class SoundUnits {
 public:
  SoundUnits(ByteSource& source, const MxfHeader& header);

  /// Empty past the last. A source that cannot seek must be asked in ascending order.
  std::optional<SoundUnit> unit(uint64_t number);
  /// As stated by the file, until its end has been reached. Zero if unknown.
  [[nodiscard]] uint64_t count() const { return found_count_.value_or(stated_count_); }
  /// As MxfReader's.
  [[nodiscard]] std::string shortfall() const;

 private:
  /// Moves `offset` to the next unit.
  std::optional<SoundUnit> read_unit(uint64_t& offset, uint64_t fence);
  std::optional<SoundUnit> walk_to(uint64_t number);
  void load_index();

  ByteSource& source_;
  EssenceWalker walker_;
  uint64_t origin_, footer_, stated_count_;
  std::optional<uint64_t> found_count_;
  std::optional<MxfIndex> index_;
  /// Where each unit starts, as far as the file has been walked.
  std::vector<uint64_t> walked_;
};

/// The value of a clip-wrapped track. Empty if it is not found.
std::optional<Extent> find_sound_clip(ByteSource& source, const MxfHeader& header,
                                      uint32_t track_number);

}  // namespace cudaintra::archive
