#include "archive/mxf/header.hpp"

#include "archive/mxf/index.hpp"

namespace cudaintra::archive {
namespace {

/// ST 377-1 6.5.
constexpr uint64_t kLongestRunIn = 65536;

}  // namespace

MxfHeader::MxfHeader(ByteSource& source) {
  source.move_to(0);
  const uint64_t start = find_landmark(source, 0, kLongestRunIn);
  const auto header = read_partition(source, start);
  if (!header && !read_klv(source, start)) fail(Fault::unsupported, "this is not an MXF file");
  metadata = header ? read_header_metadata(source, header->end, header->header_bytes)
                    : read_header_metadata(source, start, 0);
  if (header) {
    origin = start;
    footer = header->footer;
  }
  if (!header || metadata.is_damaged) damage = "the header is damaged";
  if (metadata.picture || (lacks_picture() && !metadata.sound.empty()) || !source.size()) return;

  const std::vector<uint64_t> partitions = list_partitions(source, origin, footer);
  if (partitions.empty()) return;
  source.move_to(partitions.back());
  const auto last = read_partition(source, partitions.back());
  if (!last || last->header_bytes == 0) return;
  HeaderMetadata copy = read_header_metadata(source, last->end, last->header_bytes);
  if (!copy.picture && copy.sound.empty()) return;
  damage = "the header is damaged";
  copy.end = metadata.end;
  metadata = std::move(copy);
}

bool MxfHeader::lacks_picture() const {
  return metadata.has_tracks && !metadata.is_damaged && metadata.j2k_tracks == 0 &&
         metadata.other_picture_tracks == 0 && !metadata.edit_rate.is_known();
}

const Key* MxfHeader::key_in(const KeyRing& keys) const {
  if (!metadata.is_encrypted) return nullptr;
  if (!metadata.key_id) throw KeyError("the file is encrypted, and has lost its key id");
  const auto found = keys.find(*metadata.key_id);
  if (found != keys.end()) return &found->second;
  throw KeyError("the file is encrypted, and no key was given for the key id " +
                 metadata.key_id->text());
}

void MxfHeader::refuse_key(bool has_triplets) const {
  throw KeyError(metadata.key_id && has_triplets
                     ? "the key given for the key id " + metadata.key_id->text() + " is wrong"
                     : "the file is encrypted, and has lost its key id or its essence");
}

}  // namespace cudaintra::archive
