// Sound that has been found, and is yet to be read.
#pragma once

#include <functional>

#include "archive/crypto/triplet.hpp"
#include "archive/sound/format.hpp"

namespace cudaintra::archive {

/// Where an element's value, or a part of a clip, is stored.
struct Essence {
  /// Null if it can be read only through the source that it was found in.
  std::shared_ptr<FileSource> file{};
  /// Null if it is in the clear.
  std::shared_ptr<const TripletCipher> cipher{};
  Extent extent{};
};

struct SoundPiece {
  Essence essence;
  /// In bytes: where it starts in the decrypted essence and in the span, and how long it is.
  uint64_t from = 0, to = 0, bytes = 0;
  /// It may lie far from the rest of its edit unit.
  bool is_in_clip = false;
};

/// Consecutive samples of one track. Those that no piece covers are silent.
struct SoundSpan {
  std::shared_ptr<const SoundFormat> format;
  uint64_t first = 0, samples = 0;
  std::vector<SoundPiece> pieces{};
  std::string damage{};
  /// The track has nothing here, as when it is shorter than the picture.
  bool is_absent = false;
  unsigned track = 0;

  /// Adds another of the same format to its end.
  void extend(const SoundSpan& next);
  /// `load` gives as much of a piece's essence as there is. The result notes any damage.
  [[nodiscard]] Blob read(const std::function<Blob(const SoundPiece&)>& load) const;
};

}  // namespace cudaintra::archive
