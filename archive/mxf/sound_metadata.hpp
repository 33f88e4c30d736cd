// What an MXF file's header metadata says of its PCM tracks (ST 382 and ST 377-4).
#pragma once

#include "archive/sound/format.hpp"

namespace cudaintra::archive {

struct SoundDescriptor {
  SoundFormat format;
  /// Empty if it is not stated.
  std::string language{};
  /// Of the file package's track. The number is zero if unknown, and so is the duration.
  uint32_t track_id = 0, track_number = 0;
  Ratio edit_rate{};
  uint64_t duration = 0;
  bool is_clip = false;
};

class SoundMetadataParser {
 public:
  explicit SoundMetadataParser(const Primer& primer) : primer_(primer) {}

  /// Passes over sets that are not about sound.
  void add(const Label& key, const LocalSet& set);
  /// Those that can be played, in the order of their tracks.
  [[nodiscard]] std::vector<SoundDescriptor> finish() const;
  /// Of any coding.
  [[nodiscard]] unsigned tracks() const { return tracks_; }

 private:
  using Instance = std::array<uint8_t, Label::kBytes>;

  struct Described {
    SoundDescriptor descriptor;
    std::vector<Instance> sub_descriptors;
  };

  struct McaLabel {
    /// Empty for a soundfield group.
    std::optional<SoundChannel> role;
    /// From 1; zero if not stated.
    uint64_t channel = 0;
    std::string language;
  };

  void read_descriptor(const LocalSet& set);
  [[nodiscard]] SoundDescriptor labelled(const Described& described) const;

  const Primer& primer_;
  unsigned tracks_ = 0;
  std::vector<Described> described_;
  std::map<Instance, McaLabel> labels_;
  /// By track id.
  std::map<uint64_t, uint32_t> track_numbers_;
};

}  // namespace cudaintra::archive
