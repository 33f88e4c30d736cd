#include "archive/mxf/index.hpp"

#include <algorithm>

#include "archive/limits.hpp"
#include "codec/base/byte_reader.hpp"

namespace cudaintra::archive {
namespace {

enum Tag : uint16_t {
  kUnitBytes = 0x3F05,
  kEntries = 0x3F0A,
  kIndexRate = 0x3F0B,
  kStart = 0x3F0C,
  kIndexDuration = 0x3F0D,
};

/// ST 377-1 clause 12: the last four bytes of the file are the pack's length.
std::vector<uint64_t> read_random_index(ByteSource& source, uint64_t origin) {
  constexpr uint64_t kEntryBytes = 12;
  const uint64_t size = *source.size();
  std::array<uint8_t, 4> tail{};
  if (size < tail.size()) return {};
  source.move_to(size - tail.size());
  source.read(size - tail.size(), tail);
  const uint64_t length = ByteReader(tail, "random index").u32();
  if (length > std::min(size, kMaxPartitions * kEntryBytes)) return {};
  source.move_to(size - length);
  const auto klv = read_klv(source, size - length);
  if (!klv || !klv->key.designates("\x0D\x01\x02\x01\x01\x11")) return {};

  const Blob value = source.load(klv->value);
  std::vector<uint64_t> offsets;
  for (ByteReader reader(value.bytes(), "random index"); reader.size() >= kEntryBytes;) {
    reader.u32();  // BodySID
    if (const uint64_t offset = reader.number(8); offset < size) offsets.push_back(origin + offset);
  }
  return offsets;
}

std::vector<uint64_t> follow_chain(ByteSource& source, uint64_t origin, uint64_t footer) {
  std::vector<uint64_t> offsets;
  for (uint64_t offset = footer; offsets.size() < kMaxPartitions;) {
    source.move_to(origin + offset);
    const auto partition = read_partition(source, origin + offset);
    if (!partition) break;
    offsets.push_back(origin + offset);
    if (partition->previous >= offset) break;
    offset = partition->previous;
  }
  return offsets;
}

}  // namespace

std::vector<uint64_t> list_partitions(ByteSource& source, uint64_t origin, uint64_t footer) {
  std::vector<uint64_t> offsets = read_random_index(source, origin);
  if (offsets.empty() && footer != 0) offsets = follow_chain(source, origin, footer);
  std::ranges::sort(offsets);
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  return offsets;
}

MxfIndex::MxfIndex(ByteSource& source, const std::vector<uint64_t>& partitions) {
  uint32_t body_sid = 0;
  for (size_t i = 0; i < partitions.size(); ++i) {
    source.move_to(partitions[i]);
    const auto partition = read_partition(source, partitions[i]);
    if (!partition || partition->is_generic_stream) continue;
    // No partition reaches into the next, so no byte is read twice.
    const uint64_t end = i + 1 < partitions.size() ? partitions[i + 1] : *source.size();
    const uint64_t index = skip_fill(source, partition->end, end) + partition->header_bytes;
    const uint64_t index_end = std::min(index + partition->index_bytes, end);
    read_segments(source, index, index_end);

    if (body_sid == 0) body_sid = partition->body_sid;
    if (body_sid == 0 || partition->body_sid != body_sid) continue;
    source.move_to(index_end);
    const uint64_t essence = skip_fill(source, index_end, end);
    if (essence < end) bodies_[partition->body_offset] = {essence, end - essence};
  }
}

void MxfIndex::read_segments(ByteSource& source, uint64_t offset, uint64_t end) {
  while (offset < end) {
    source.move_to(offset);
    const auto klv = read_klv(source, offset);
    if (!klv || klv->value.end() > end || klv->value.size > kMaxMetadataBytes) return;
    if (klv->key.is_index_segment()) add_segment(LocalSet(source.load(klv->value).bytes()));
    offset = klv->value.end();
  }
}

void MxfIndex::add_segment(const LocalSet& set) {
  constexpr size_t kOffsetAt = 3, kEntryBytes = kOffsetAt + 8;
  uint64_t start = set.number(kStart);
  edit_rate_ = set.ratio(kIndexRate);
  std::vector<uint64_t> offsets;
  for (const Bytes entry : batch_items(set.bytes(kEntries), kEntryBytes)) {
    offsets.push_back(ByteReader(entry.subspan(kOffsetAt), "index entry").number(8));
  }
  // GStreamer's mxfmux says of each of a long film's segments that it starts at zero.
  if (start == 0 && !offsets.empty() && !segments_.empty()) {
    const auto& [last_start, last] = *segments_.rbegin();
    if (!last.empty() && offsets.front() > last.back()) start = last_start + last.size();
  }
  if (start >= kMaxFrames) return;
  if (offsets.empty() && start == 0) unit_bytes_ = set.number(kUnitBytes) & UINT32_MAX;
  // An entry array of over 64 KiB has overflowed its length, but the duration still counts it.
  const uint64_t duration = std::min(set.number(kIndexDuration), kMaxFrames - start);
  edit_units_ = std::max(edit_units_, start + duration);
  if (offsets.size() > segments_[start].size()) segments_[start] = std::move(offsets);
}

std::optional<uint64_t> MxfIndex::stream_offset(uint64_t edit_unit) const {
  if (unit_bytes_ != 0) {
    const bool is_listed = edit_unit < (edit_units_ != 0 ? edit_units_ : kMaxFrames);
    return is_listed ? std::optional(edit_unit * unit_bytes_) : std::nullopt;
  }
  const auto after = segments_.upper_bound(edit_unit);
  if (after == segments_.begin()) return std::nullopt;
  const auto& [start, offsets] = *std::prev(after);
  if (edit_unit - start >= offsets.size()) return std::nullopt;
  return offsets[edit_unit - start];
}

std::optional<uint64_t> MxfIndex::position(uint64_t edit_unit) const {
  const auto offset = stream_offset(edit_unit);
  if (!offset) return std::nullopt;
  const auto after = bodies_.upper_bound(*offset);
  if (after == bodies_.begin()) return std::nullopt;
  const auto& [start, body] = *std::prev(after);
  if (*offset - start >= body.size) return std::nullopt;
  return body.offset + (*offset - start);
}

}  // namespace cudaintra::archive
