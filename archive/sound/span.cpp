#include "archive/sound/span.hpp"

#include <algorithm>

namespace cudaintra::archive {

void SoundSpan::extend(const SoundSpan& next) {
  for (SoundPiece piece : next.pieces) {
    piece.to += samples * format->block_bytes();
    pieces.push_back(std::move(piece));
  }
  samples += next.samples;
  if (damage.empty()) damage = next.damage;
}

Blob SoundSpan::read(const std::function<Blob(const SoundPiece&)>& load) const {
  const size_t size = samples * format->block_bytes();
  Blob sound{std::shared_ptr<uint8_t[]>(new uint8_t[size]), size, damage};
  std::fill_n(sound.data.get(), size, format->sample_bytes == 1 ? 0x80 : 0);
  for (const SoundPiece& piece : pieces) {
    const Blob clear = in_the_clear(load(piece), piece.essence.cipher);
    // What fails its check would be a burst of noise at full scale.
    if (clear.damage.empty() && clear.size >= piece.from + piece.bytes) {
      std::copy_n(clear.data.get() + piece.from, piece.bytes, sound.data.get() + piece.to);
    } else if (sound.damage.empty()) {
      sound.damage = clear.damage.empty() ? "the file ends inside it" : clear.damage;
    }
  }
  return sound;
}

}  // namespace cudaintra::archive
