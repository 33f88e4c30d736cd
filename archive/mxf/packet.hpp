// Essence other than pictures, which has no structure of its own to find it by.
#pragma once

#include "archive/mxf/header.hpp"

namespace cudaintra::archive {

/// An element, in the clear or in its triplet.
struct EssencePacket {
  Label key;
  /// As stored, and its length once decrypted.
  Extent value;
  uint64_t bytes = 0;
  std::optional<Label> triplet_key{};
};

/// The frame-wrapped sound of one edit unit, or of one frame.
struct SoundUnit {
  std::vector<EssencePacket> packets{};
  /// A track that has no packet has lost it, rather than ended.
  bool is_damaged = false;
};

/// Empty unless an element starts there. Its length is not checked.
std::optional<EssencePacket> packet_at(ByteSource& source, uint64_t offset);
/// The same, for frame-wrapped sound.
std::optional<EssencePacket> sound_packet_at(ByteSource& source, uint64_t offset);

/// The offset of the first element from there on, if it is among the next few packets.
std::optional<uint64_t> find_element(ByteSource& source, uint64_t offset);

/// Null for a file in the clear. Tries the key on the first few elements. Throws KeyError.
std::shared_ptr<const TripletCipher> open_cipher(ByteSource& source, const MxfHeader& header,
                                                 const KeyRing& keys);

}  // namespace cudaintra::archive
