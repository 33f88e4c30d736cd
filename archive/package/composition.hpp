// A composition playlist, of a DCP (ST 429-7) or of an IMF package (ST 2067-3).
#pragma once

#include "archive/mxf/klv.hpp"
#include "archive/sequence/timecode.hpp"
#include "archive/uuid.hpp"

namespace cudaintra::archive {

class XmlNode;

/// A stretch of one track file.
struct Resource {
  Uuid asset;
  /// A DCP's reel or an IMF segment, from 1.
  unsigned reel = 0;
  /// In units of `edit_rate`.
  uint64_t entry_point = 0, duration = 0;
  uint64_t repeats = 1;
  Ratio edit_rate{};
  std::optional<Uuid> key_id{};
  /// In base64, if the playlist repeats the packing list's.
  std::string hash{};

  [[nodiscard]] uint64_t length() const { return duration * repeats; }
};

struct VirtualTrack {
  enum class Kind : uint8_t { picture, sound, subtitles, other };

  Kind kind = Kind::other;
  /// The playlist's element, such as MainSound.
  std::string name;
  /// Empty if it is not stated.
  std::string language{};
  std::vector<Resource> resources{};
};

struct Marker {
  /// Such as FFEC, the first frame of the end credits.
  std::string label;
  /// In the composition.
  uint64_t frame = 0;
};

struct Composition {
  enum class Standard : uint8_t { interop, smpte, imf };

  Uuid id;
  std::string title;
  Standard standard = Standard::smpte;
  /// Of the picture.
  Ratio edit_rate{};
  /// Each one's length, in frames.
  std::vector<uint64_t> reels{};
  /// The picture comes first.
  std::vector<VirtualTrack> tracks{};
  /// As an IMF playlist spells it. A DCP has none.
  std::string start_timecode{};
  bool drops_frames = false;
  /// In order.
  std::vector<Marker> markers{};
  /// Why some are left out, if they are.
  std::string marker_damage{};
  bool is_signed = false;
  /// ST 429-16's MainSoundConfiguration, if any.
  std::string sound_configuration{};

  [[nodiscard]] const VirtualTrack& picture() const { return tracks.front(); }
  [[nodiscard]] uint64_t frames() const;
  [[nodiscard]] StartTimecode timecode() const {
    return {Timecode::parse(start_timecode).value_or(Timecode{}), 0, drops_frames};
  }
  [[nodiscard]] const char* name_of_standard() const;
  [[nodiscard]] const char* word_for_reel() const {
    return standard == Standard::imf ? "segment" : "reel";
  }
};

/// Throws Error.
Composition read_composition(XmlNode playlist);

}  // namespace cudaintra::archive
