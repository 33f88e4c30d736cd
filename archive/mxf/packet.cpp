#include "archive/mxf/packet.hpp"

#include "archive/limits.hpp"

namespace cudaintra::archive {
namespace {

constexpr unsigned kSearchedPackets = 64, kTriedElements = 8;

}  // namespace

std::optional<EssencePacket> packet_at(ByteSource& source, uint64_t offset) {
  const auto klv = read_klv(source, offset);
  if (!klv || !klv->key.is_essence()) return std::nullopt;
  if (!klv->key.is_encrypted_triplet()) return EssencePacket{klv->key, klv->value, klv->value.size};
  std::array<uint8_t, kTripletHeadBytes + 9 + 8> storage;
  const Bytes head = source.read(klv->value.offset, storage);
  return EssencePacket{source_key_of(head), klv->value,
                       std::min(source_length_of(head), klv->value.size), klv->key};
}

std::optional<EssencePacket> sound_packet_at(ByteSource& source, uint64_t offset) {
  const auto packet = packet_at(source, offset);
  const bool is_sound = packet && packet->key.is_sound_element() && !packet->key.is_sound_clip();
  return is_sound && packet->value.size <= kMaxPictureBytes ? packet : std::nullopt;
}

std::optional<uint64_t> find_element(ByteSource& source, uint64_t offset) {
  for (unsigned i = 0; i < kSearchedPackets; ++i) {
    const auto klv = read_klv(source, offset);
    // A system item is no element, and has a key of another category.
    if (klv && klv->key.is_essence() && (klv->key[4] == 1 || klv->key.is_encrypted_triplet()))
      return offset;
    const bool is_plausible = klv && klv->value.size <= kMaxMetadataBytes;
    offset = is_plausible ? klv->value.end()
                          : find_landmark(source, offset + 1, offset + kMaxMetadataBytes);
  }
  return std::nullopt;
}

std::shared_ptr<const TripletCipher> open_cipher(ByteSource& source, const MxfHeader& header,
                                                 const KeyRing& keys) {
  const Key* key = header.key_in(keys);
  bool has_triplets = false;
  uint64_t offset = header.metadata.end;
  source.move_to(offset);
  for (unsigned i = 0; i < kTriedElements; ++i) {
    const auto start = find_element(source, offset);
    const auto packet = start ? packet_at(source, *start) : std::nullopt;
    if (!packet || !packet->triplet_key) break;
    if (packet->key.is_sound_clip() || packet->value.size > kMaxPictureBytes)
      fail(Fault::unsupported, "encrypted essence that is wrapped as one clip is not supported");
    has_triplets = true;
    if (key == nullptr) break;
    auto cipher = std::make_shared<TripletCipher>(*key, *packet->triplet_key);
    if (cipher->opens(source.load(packet->value).bytes())) return cipher;
    offset = packet->value.end();
  }
  if (key != nullptr || has_triplets) header.refuse_key(has_triplets);
  return nullptr;
}

}  // namespace cudaintra::archive
