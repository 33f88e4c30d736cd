#pragma once

#include "archive/mxf/reader.hpp"
#include "archive/mxf/sound_track.hpp"
#include "archive/mxf/sound_units.hpp"
#include "archive/programme.hpp"

namespace cudaintra::archive {

/// An MXF file with a JPEG 2000 track, PCM tracks, or both.
class MxfProgramme final : public Programme {
 public:
  /// `file` has the source's bytes, or is null. Throws as MxfReader does.
  MxfProgramme(ByteSource& source, std::shared_ptr<FileSource> file, const KeyRing& keys);
  MxfProgramme(const MxfProgramme&) = delete;
  MxfProgramme& operator=(const MxfProgramme&) = delete;

  [[nodiscard]] uint64_t frame_count() const override;
  [[nodiscard]] std::optional<uint64_t> exact_duration() const override;
  std::optional<EditUnit> unit(uint64_t number) override;
  [[nodiscard]] std::string shortfall() const override;

  /// In the order of the info's.
  [[nodiscard]] std::span<SoundTrack> sound_tracks() { return sound_; }

 private:
  void open_sound_alone(const MxfHeader& header, const KeyRing& keys);
  void add_sound(const MxfHeader& header, const SoundDescriptor& descriptor);
  SoundUnit find_sound(uint64_t number);

  ByteSource& source_;
  /// The file and the cipher.
  Essence store_;
  /// At most one of these. With neither, the sound is in clips.
  std::optional<MxfReader> pictures_;
  std::optional<SoundUnits> sound_units_;
  std::vector<SoundTrack> sound_;
  bool has_cut_clip_ = false;
};

}  // namespace cudaintra::archive
