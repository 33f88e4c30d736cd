// What an MXF file's header metadata says of its tracks.
#pragma once

#include <array>
#include <optional>

#include "archive/mxf/klv.hpp"
#include "archive/mxf/sound_metadata.hpp"
#include "archive/picture_color.hpp"
#include "archive/sequence/timecode.hpp"
#include "archive/uuid.hpp"

namespace cudaintra::archive {

/// The fifteenth byte of the essence container label (ST 422 6.4).
enum class Wrapping : uint8_t {
  undefined = 1,
  clip = 2,
  field_per_element = 3,
  fields_in_element = 4,
  field_per_edit_unit = 5,
  progressive = 6,
};

/// ST 377-1 G.2.1.
enum class FrameLayout : uint8_t {
  full_frame,
  separate_fields,
  single_field,
  mixed_fields,
  segmented_frame,
};

struct PictureDescriptor {
  Wrapping wrapping = Wrapping::undefined;
  FrameLayout layout = FrameLayout::full_frame;
  bool is_bottom_field_first = false;
  uint32_t stored_width = 0, stored_height = 0;
  /// Zero if not given.
  uint32_t display_width = 0, display_height = 0;
  Ratio aspect_ratio, sample_rate;
  PictureColor color;
};

struct HeaderMetadata {
  /// The first JPEG 2000 track's.
  std::optional<PictureDescriptor> picture;
  Ratio edit_rate;
  /// In edit units; zero if unknown.
  uint64_t duration = 0;
  unsigned j2k_tracks = 0, other_picture_tracks = 0, sound_tracks = 0;
  /// The name of another picture track's coding, if we know it.
  const char* other_coding = nullptr;
  /// Those of the sound tracks that can be played.
  std::vector<SoundDescriptor> sound;
  std::optional<StartTimecode> timecode;
  /// Of any kind.
  bool has_tracks = false;
  bool is_stereo = false;
  bool is_encrypted = false;
  std::optional<Uuid> key_id;
  /// The ends of its source packages' UMIDs, one of which is a track file's asset id.
  std::vector<Uuid> package_ids;
  bool is_damaged = false;
  /// Where the reading stopped.
  uint64_t end = 0;
};

/// Reads from `offset` until `byte_count`, which may be zero for unknown, is used up or the essence
/// begins. Damage costs the set that it is in. Throws Error over the limit.
HeaderMetadata read_header_metadata(ByteSource& source, uint64_t offset, uint64_t byte_count);

/// Whether the source starts as an MXF file with a JPEG 2000 track, PCM tracks or both, and only
/// data besides. The first few hundred bytes are enough for an answer; the whole header gives a
/// surer one.
bool is_playable_mxf(ByteSource& source);

}  // namespace cudaintra::archive
