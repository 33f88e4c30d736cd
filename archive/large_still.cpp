#include "archive/large_still.hpp"

#include "codec/j2k/j2k.hpp"
#include "codec/j2k/syntax/boxes.hpp"
#include "codec/j2k/syntax/codestream.hpp"

namespace cudaintra::archive {

std::optional<Blob> map_large_still(const std::string& path, uint64_t least_bytes) try {
  FileSource file(path);
  if (*file.size() <= least_bytes) return std::nullopt;
  Blob blob = file.map();
  const Structure image = j2k::describe_structure(blob.bytes());
  if (uint64_t{image.width} * image.height <= kDefaultMaxPixels) return std::nullopt;
  blob.is_still = true;
  return blob;
} catch (const std::runtime_error&) {
  return std::nullopt;  // Reading it says why.
}

Blob with_its_end_checked(Blob still) {
  // A JP2 file's later boxes are smaller, and another such image is not.
  constexpr size_t kMostTrailingBytes = 1 << 24;
  j2k::TileParts parts;
  const j2k::Boxes boxes = j2k::unwrap(still.bytes());
  j2k::read_tile_parts(j2k::read_main_header(boxes.codestream), parts);
  const uint8_t* end = still.data.get();
  for (const j2k::TileData& tile : parts.tiles) {
    for (const Bytes body : tile.bodies) end = std::max(end, body.data() + body.size());
  }
  const size_t rest = still.data.get() + still.size - end;
  if (parts.is_complete &&
      rest > (boxes.wrapping == j2k::Wrapping::jp2_file ? kMostTrailingBytes : 2))
    still.damage = concat(rest - 2, " bytes follow its image, and were not read");
  return still;
}

}  // namespace cudaintra::archive
