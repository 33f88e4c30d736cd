// Encrypted essence (ST 429-6): each KLV packet is wrapped in a triplet.
#pragma once

#include "archive/crypto/keys.hpp"
#include "archive/mxf/klv.hpp"

namespace cudaintra::archive {

/// Enough of a triplet's value for `source_key_of`.
inline constexpr size_t kTripletHeadBytes = 3 * 9 + Uuid::kBytes + 8 + Label::kBytes;
/// The key of the packet inside. Zero if the value is damaged.
Label source_key_of(Bytes triplet);
/// The length of the value inside, from nine and eight bytes more. Zero if the value is damaged.
uint64_t source_length_of(Bytes triplet);

/// Decrypts the triplets of one track, on any thread.
class TripletCipher {
 public:
  /// Interop and SMPTE derive the integrity code's key differently; a triplet's key tells which.
  TripletCipher(const Key& key, const Label& triplet_key);

  /// By its check value.
  [[nodiscard]] bool opens(Bytes triplet) const;
  /// Works in place, and returns the part that is the source's value. What is wrong is noted there,
  /// and if that is the triplet's structure, no bytes are left.
  [[nodiscard]] Blob decrypt(const Blob& triplet) const;

 private:
  Key key_, integrity_key_;
};

/// An element that is not encrypted has no cipher.
inline Blob in_the_clear(const Blob& element, const std::shared_ptr<const TripletCipher>& cipher) {
  return cipher ? cipher->decrypt(element) : element;
}

}  // namespace cudaintra::archive
