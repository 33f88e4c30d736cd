#include "archive/mxf/klv.hpp"

#include <algorithm>
#include <numeric>

#include "codec/base/byte_reader.hpp"

namespace cudaintra::archive {
namespace {

using namespace std::string_view_literals;
using Text = std::string_view;

constexpr Text kSmpte = "\x06\x0E\x2B\x34";
constexpr Text kSocSiz = "\xFF\x4F\xFF\x51";
constexpr Text kJp2Signature = "\0\0\0\x0CjP  \r\n\x87\n"sv;
constexpr Text kFileStructure = "\x0D\x01\x02\x01\x01";
constexpr Text kContainerItem = "\x0D\x01\x03\x01";
constexpr Text kPictureItem = "\x0D\x01\x03\x01\x15";

/// Far enough below 2^64 for a few of them to be added.
constexpr uint64_t kMaxOffset = uint64_t{1} << 60;

Text as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

uint64_t big_endian(Bytes bytes) {
  return ByteReader(bytes, "number").number(bytes.size());
}

bool starts_known_key(Bytes bytes) {
  const Label key(bytes);
  return key.is_smpte() && key[4] <= 2 && (key.designates("\x0D\x01") || key.is_fill());
}

/// The first landmark in the window from `from` to `to`, or `to`.
size_t find_in_window(Bytes window, size_t from, size_t to) {
  const Text text = as_text(window);
  const auto search = [&](Text pattern, size_t lead, const auto& is_landmark) {
    const Text searched = text.substr(0, to + lead + pattern.size() - 1);
    for (size_t at = searched.find(pattern, from + lead); at != Text::npos;
         at = searched.find(pattern, at + 1)) {
      if (is_landmark(at - lead)) return at - lead;
    }
    return to;
  };
  const auto is_picture = [&](size_t at) {
    // The codestream of a JP2 file belongs to the picture that began with the file.
    return starts_picture(window.subspan(at)) && !text.substr(0, at).ends_with("jp2c");
  };
  to = search(kSmpte, 0, [&](size_t at) { return starts_known_key(window.subspan(at)); });
  to = search(kSocSiz, 0, is_picture);
  return search(kJp2Signature.substr(4), 4, is_picture);  // Zeros are too common to search for.
}

}  // namespace

Label::Label(Bytes from) {
  if (from.size() >= kBytes) std::ranges::copy(from.first(kBytes), bytes.begin());
}

bool Label::is_smpte() const {
  return as_text(bytes).starts_with(kSmpte);
}

bool Label::designates(std::string_view item) const {
  return is_smpte() && as_text(bytes).substr(8).starts_with(item);
}

bool Label::is_partition() const {
  return designates(kFileStructure) && bytes[13] >= 2 && bytes[13] <= 4;
}

bool Label::is_primer() const {
  return designates(kFileStructure) && bytes[13] == 5;
}

bool Label::is_index_segment() const {
  return designates(kFileStructure) && bytes[13] == 0x10;
}

bool Label::is_fill() const {
  return designates("\x03\x01\x02\x10\x01");
}

bool Label::is_local_set() const {
  return is_smpte() && bytes[4] == 2 && bytes[5] == 0x53;
}

bool Label::is_essence() const {
  return designates(kContainerItem);
}

bool Label::is_picture_element() const {
  return designates(kPictureItem) && bytes[14] == 8;
}

bool Label::is_clip_element() const {
  return designates(kPictureItem) && bytes[14] == 9;
}

bool Label::is_sound_element() const {
  return designates("\x0D\x01\x03\x01\x16");
}

bool Label::is_sound_clip() const {
  return is_sound_element() && (bytes[14] == 2 || bytes[14] == 4);
}

uint32_t Label::track_number() const {
  return static_cast<uint32_t>(big_endian(Bytes(bytes).last(4)));
}

bool Label::is_encrypted_triplet() const {
  return designates("\x0D\x01\x03\x01\x02\x7E");
}

std::optional<Klv> parse_klv(Bytes header, uint64_t offset) {
  if (header.size() <= Label::kBytes) return std::nullopt;
  const uint8_t first = header[Label::kBytes];
  const Bytes rest = header.subspan(Label::kBytes + 1);
  const bool is_long = first >= 0x80;
  const size_t count = is_long ? first - 0x80 : 0;
  if (is_long && (count == 0 || count > std::min<size_t>(8, rest.size()))) return std::nullopt;
  const uint64_t length = is_long ? big_endian(rest.first(count)) : first;
  return Klv{Label(header), {offset + Label::kBytes + 1 + count, std::min(length, kMaxOffset)}};
}

std::optional<Klv> read_klv(ByteSource& source, uint64_t offset) {
  std::array<uint8_t, Klv::kMaxHeaderBytes> header;
  const auto klv = parse_klv(source.read(offset, header), offset);
  return klv && klv->key.is_smpte() ? klv : std::nullopt;
}

uint64_t skip_fill(ByteSource& source, uint64_t offset, uint64_t limit) {
  while (offset < limit) {
    const auto klv = read_klv(source, offset);
    if (!klv || !klv->key.is_fill() || klv->value.end() > limit) break;
    offset = klv->value.end();
  }
  return offset;
}

bool starts_picture(Bytes bytes) {
  if (as_text(bytes).starts_with(kJp2Signature)) return true;
  // The two markers can occur in packet data, so Lsiz must also agree with Csiz.
  return bytes.size() >= kPictureSignatureBytes && as_text(bytes).starts_with(kSocSiz) &&
         big_endian(bytes.subspan(4, 2)) == 38 + 3 * big_endian(bytes.subspan(40, 2));
}

bool picture_starts_at(ByteSource& source, uint64_t offset) {
  std::array<uint8_t, kPictureSignatureBytes> start;
  return starts_picture(source.read(offset, start));
}

uint64_t find_landmark(ByteSource& source, uint64_t from, uint64_t limit) {
  // Windows grow, so that the cost follows the distance.
  constexpr size_t kFirstStride = 256, kLongestStride = size_t{1} << 20, kLookBehind = 4;
  std::vector<uint8_t> storage;
  size_t behind = 0;
  for (size_t stride = kFirstStride; from < limit; stride = std::min(2 * stride, kLongestStride)) {
    const size_t to = behind + std::min<uint64_t>(stride, limit - from);
    storage.resize(to + kPictureSignatureBytes);
    const Bytes window = source.read(from - behind, storage);
    const size_t found = find_in_window(window, behind, std::clamp(window.size(), behind, to));
    from += found - behind;
    if (found < to) break;
    behind = kLookBehind;
  }
  return from;
}

Ratio make_ratio(uint64_t numerator, uint64_t denominator) {
  if (numerator == 0 || denominator == 0) return {};
  const uint64_t divisor = std::gcd(numerator, denominator);
  if (std::max(numerator, denominator) / divisor > INT32_MAX) return {};
  return {static_cast<int32_t>(numerator / divisor), static_cast<int32_t>(denominator / divisor)};
}

uint64_t rescale(uint64_t count, Ratio from, Ratio to) {
  using Wide = unsigned __int128;
  const Wide divisor = static_cast<Wide>(from.numerator) * to.denominator;
  const Wide scaled = (Wide{count} * to.numerator * from.denominator + divisor / 2) / divisor;
  return static_cast<uint64_t>(std::min(scaled, Wide{1} << 62));
}

LocalSet::LocalSet(Bytes value) {
  ByteReader reader(value, "local set");
  while (reader.size() >= 4) {
    const uint16_t tag = reader.u16();
    const size_t length = reader.u16();
    properties_.emplace(tag, reader.take(std::min(length, reader.size())));
  }
}

Bytes LocalSet::bytes(uint16_t tag) const {
  const auto found = properties_.find(tag);
  return found != properties_.end() ? found->second : Bytes();
}

uint64_t LocalSet::number(uint16_t tag) const {
  const Bytes value = bytes(tag);
  return value.size() <= sizeof(uint64_t) ? big_endian(value) : 0;
}

Ratio LocalSet::ratio(uint16_t tag) const {
  const uint64_t both = number(tag);
  return make_ratio(both >> 32, both & UINT32_MAX);
}

std::vector<Bytes> batch_items(Bytes batch, size_t least_size) {
  if (batch.size() < 8) return {};
  ByteReader reader(batch, "batch");
  const size_t count = reader.u32(), size = reader.u32();
  if (size < least_size) return {};
  std::vector<Bytes> items(std::min(count, reader.size() / size));
  for (Bytes& item : items) item = reader.take(size);
  return items;
}

void Primer::read(Bytes value) {
  for (const Bytes entry : batch_items(value, 2 + Label::kBytes)) {
    if (Label(entry.subspan(2)).is_smpte())
      tags_[std::string(as_text(entry.subspan(2 + 8, 8)))] = big_endian(entry.first(2));
  }
}

uint16_t Primer::tag(std::string_view item) const {
  const auto found = tags_.lower_bound(item);
  return found != tags_.end() && found->first.starts_with(item) ? found->second : 0;
}

std::optional<Partition> read_partition(ByteSource& source, uint64_t offset) {
  constexpr size_t kFixedBytes = 88, kMostBytes = kFixedBytes + 64 * Label::kBytes;
  const auto klv = read_klv(source, offset);
  if (!klv || !klv->key.is_partition() || klv->value.size > kMostBytes) return std::nullopt;
  const Blob value = source.load(klv->value);
  if (value.size < kFixedBytes) return std::nullopt;

  ByteReader reader(value.bytes(), "partition pack");
  const auto next_offset = [&reader] { return std::min(reader.number(8), kMaxOffset); };
  Partition partition;
  partition.is_generic_stream = klv->key[14] == 0x11;
  partition.end = klv->value.end();
  reader.take(16);  // The version, the alignment grid and the partition's own offset.
  partition.previous = next_offset();
  partition.footer = next_offset();
  partition.header_bytes = next_offset();
  partition.index_bytes = next_offset();
  reader.u32();  // IndexSID
  partition.body_offset = next_offset();
  partition.body_sid = reader.u32();
  partition.is_footer = klv->key[13] == 4 && partition.body_sid == 0;
  reader.take(Label::kBytes);  // The operational pattern.
  for (const Bytes item : batch_items(reader.rest(), Label::kBytes)) {
    partition.essence_containers.emplace_back(item);
  }
  return partition;
}

}  // namespace cudaintra::archive
