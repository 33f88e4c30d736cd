// Keys, lengths, local sets and partition packs (SMPTE ST 336 and ST 377-1).
#pragma once

#include <array>
#include <limits>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "archive/byte_source.hpp"

namespace cudaintra::archive {

inline constexpr uint64_t kNoLimit = std::numeric_limits<uint64_t>::max();

/// A SMPTE universal label.
struct Label {
  static constexpr size_t kBytes = 16;
  std::array<uint8_t, kBytes> bytes{};

  Label() = default;
  /// Stays zero if there are too few bytes.
  explicit Label(Bytes from);

  uint8_t operator[](size_t index) const { return bytes[index]; }
  [[nodiscard]] bool is_smpte() const;
  /// Whether the item designator, from the ninth byte on, starts so. Writers disagree about the
  /// registry version before it.
  [[nodiscard]] bool designates(std::string_view item) const;

  [[nodiscard]] bool is_partition() const;
  [[nodiscard]] bool is_primer() const;
  [[nodiscard]] bool is_index_segment() const;
  [[nodiscard]] bool is_fill() const;
  [[nodiscard]] bool is_local_set() const;
  /// Any item of the generic container (ST 379-1).
  [[nodiscard]] bool is_essence() const;
  /// ST 422 6.1: one holding a frame or a field, and one holding the whole clip.
  [[nodiscard]] bool is_picture_element() const;
  [[nodiscard]] bool is_clip_element() const;
  /// Of any wrapping, and with the whole clip (ST 382 table 1).
  [[nodiscard]] bool is_sound_element() const;
  [[nodiscard]] bool is_sound_clip() const;
  /// The track of an element.
  [[nodiscard]] uint32_t track_number() const;
  /// ST 429-6.
  [[nodiscard]] bool is_encrypted_triplet() const;
};

struct Klv {
  /// A key and the longest length.
  static constexpr size_t kMaxHeaderBytes = Label::kBytes + 9;

  Label key;
  Extent value;
};

/// Empty unless a key, which may be anything, is followed by a well-formed length.
std::optional<Klv> parse_klv(Bytes header, uint64_t offset);
/// Also empty if the key is not SMPTE's.
std::optional<Klv> read_klv(ByteSource& source, uint64_t offset);
uint64_t skip_fill(ByteSource& source, uint64_t offset, uint64_t limit);

/// Enough of a value for `starts_picture`.
inline constexpr size_t kPictureSignatureBytes = 42;
/// Whether the bytes begin as a JPEG 2000 codestream or file does.
bool starts_picture(Bytes bytes);
bool picture_starts_at(ByteSource& source, uint64_t offset);

/// Where the reading can go on after damage: the first key of MXF's own or start of a picture from
/// `from` on. Failing that `limit` or the end of the source, whichever is less.
uint64_t find_landmark(ByteSource& source, uint64_t from, uint64_t limit);

struct Ratio {
  int32_t numerator = 0, denominator = 1;

  [[nodiscard]] bool is_known() const { return numerator > 0; }
  [[nodiscard]] double value() const { return 1.0 * numerator / denominator; }
  [[nodiscard]] bool is_twice(Ratio other) const {
    return is_known() &&
           int64_t{numerator} * other.denominator == 2 * int64_t{other.numerator} * denominator;
  }
  bool operator==(const Ratio&) const = default;
};

/// In lowest terms. Unknown if either is zero, or too large for 31 bits.
Ratio make_ratio(uint64_t numerator, uint64_t denominator);

/// A count of units at one rate, in those of another: to the nearest, and at most 2^62.
uint64_t rescale(uint64_t count, Ratio from, Ratio to);

/// The properties of a set, by local tag. One that is absent or cut short reads as zero.
class LocalSet {
 public:
  explicit LocalSet(Bytes value);

  [[nodiscard]] Bytes bytes(uint16_t tag) const;
  [[nodiscard]] bool has(uint16_t tag) const { return !bytes(tag).empty(); }
  [[nodiscard]] uint64_t number(uint16_t tag) const;
  [[nodiscard]] Ratio ratio(uint16_t tag) const;
  [[nodiscard]] Label label(uint16_t tag) const { return Label(bytes(tag)); }

 private:
  std::map<uint16_t, Bytes> properties_;
};

/// The items of a batch or an array, as far as they are there. None if they are under `least_size`.
std::vector<Bytes> batch_items(Bytes batch, size_t least_size);

/// The local tags that a file has given its properties (ST 377-1 9.2).
class Primer {
 public:
  void read(Bytes value);
  /// By the start of the property's item designator. Zero, which is no tag, if there is none.
  [[nodiscard]] uint16_t tag(std::string_view item) const;

 private:
  std::map<std::string, uint16_t, std::less<>> tags_;
};

/// ST 377-1 7.1. The pack's offsets count from the header partition.
struct Partition {
  bool is_footer = false;
  bool is_generic_stream = false;
  /// Of the pack, in the source.
  uint64_t end = 0;
  uint64_t previous = 0, footer = 0;
  uint64_t header_bytes = 0, index_bytes = 0;
  uint64_t body_offset = 0;
  uint32_t body_sid = 0;
  std::vector<Label> essence_containers;
};

std::optional<Partition> read_partition(ByteSource& source, uint64_t offset);

}  // namespace cudaintra::archive
