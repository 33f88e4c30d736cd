#pragma once

#include "archive/mxf/packet.hpp"
#include "archive/sound/span.hpp"

namespace cudaintra::archive {

/// Gives the samples of one PCM track their places, whether it is a clip or a packet for each unit.
class SoundTrack {
 public:
  using FindUnit = std::function<SoundUnit(uint64_t)>;

  /// `store` has the file and the cipher, and for a clip its extent. Otherwise `find` gives units,
  /// which come at `unit_rate`.
  SoundTrack(const SoundDescriptor& descriptor, Essence store, Ratio unit_rate, FindUnit find);

  [[nodiscard]] const std::shared_ptr<const SoundFormat>& format() const { return format_; }
  [[nodiscard]] bool is_clip() const { return !find_; }
  /// Of a clip.
  [[nodiscard]] uint64_t sample_count() const {
    return store_.extent.size / format_->block_bytes();
  }

  /// Where a unit's samples start. It may look at the first units, so call it before finding this
  /// one. Units that are played in order need no look back.
  uint64_t start_of(uint64_t unit);
  /// All of a unit, given what was found for it.
  SoundSpan whole(uint64_t unit, const SoundUnit& found);
  /// Any samples. Those that the track lacks are damage.
  SoundSpan part(uint64_t first, uint64_t samples);

 private:
  [[nodiscard]] uint64_t nominal_start(uint64_t unit) const {
    return rescale(unit, unit_rate_, format_->rate);
  }
  [[nodiscard]] SoundSpan in_packets(uint64_t first, const SoundUnit& found) const;
  [[nodiscard]] SoundSpan in_clip(uint64_t first, uint64_t samples) const;
  void learn(uint64_t samples);

  std::shared_ptr<const SoundFormat> format_;
  uint32_t track_number_;
  Essence store_;
  Ratio unit_rate_;
  FindUnit find_;
  /// At 1001 rates units differ in length, in a cycle that the writer chooses. This is its length
  /// in units, and their starts as far as they have been seen.
  uint64_t cycle_ = 1;
  std::vector<uint64_t> cadence_{0};
  /// What follows the last whole unit.
  uint64_t next_unit_ = 0, next_sample_ = 0;
};

}  // namespace cudaintra::archive
