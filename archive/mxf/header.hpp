// The start of an MXF file, whatever its tracks are.
#pragma once

#include "archive/crypto/triplet.hpp"
#include "archive/mxf/errors.hpp"
#include "archive/mxf/metadata.hpp"

namespace cudaintra::archive {

struct MxfHeader {
  /// Takes the footer's metadata if the header has lost its own. Throws Error if the source is no
  /// MXF file.
  explicit MxfHeader(ByteSource& source);

  /// Whether the file is known to have only other tracks.
  [[nodiscard]] bool lacks_picture() const;
  /// Null for a file that does not say that it is encrypted. Throws KeyError.
  [[nodiscard]] const Key* key_in(const KeyRing& keys) const;
  /// For a file whose key opened none of its first triplets.
  [[noreturn]] void refuse_key(bool has_triplets) const;

  HeaderMetadata metadata;
  /// Of the header partition; and of the footer, counted from there.
  uint64_t origin = 0, footer = 0;
  /// What is wrong with it, if anything.
  std::string damage;
};

}  // namespace cudaintra::archive
