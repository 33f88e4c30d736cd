#include "codec/j2k/encode/marker_writer.hpp"

#include <algorithm>
#include <bit>

#include "codec/j2k/syntax/limits.hpp"
#include "codec/j2k/syntax/markers.hpp"

namespace cudaintra::j2k {
namespace {

/// TLM and PLT may take several segments, which each start with their number.
class SegmentSeries {
 public:
  SegmentSeries(Data& out, uint16_t marker, Data head)
      : out_(out), marker_(marker), head_(std::move(head)) {}

  void add(Bytes entry) {
    constexpr size_t kMostBodyBytes = UINT16_MAX - 2;
    if (body_.size() + entry.size() > kMostBodyBytes) finish();
    if (body_.empty()) {
      check_limit(count_, UINT8_MAX, "segments of lengths");
      append_number(body_, count_++, 1);
      append_bytes(body_, head_);
    }
    append_bytes(body_, entry);
  }

  void finish() {
    if (!body_.empty()) write_segment(out_, marker_, body_);
    body_.clear();
  }

 private:
  Data& out_;
  uint16_t marker_;
  Data head_, body_;
  size_t count_ = 0;
};

}  // namespace

void write_segment(Data& out, uint16_t marker, Bytes body) {
  append_number(out, marker, 2);
  append_number(out, body.size() + 2, 2);
  append_bytes(out, body);
}

void write_cap(Data& out, const HtCapabilities& capabilities) {
  constexpr uint32_t kPart15 = 1U << (32 - 15);
  const int bits = capabilities.magnitude_bits;
  const int bound = bits <= 27 ? std::max(bits - 8, 0) : std::min(13 + bits / 4, 31);
  Data body;
  append_number(body, kPart15, 4);
  append_number(body,
                (capabilities.has_regions ? 1 << 12 : 0) |
                    (capabilities.is_heterogeneous ? 1 << 11 : 0) |
                    (capabilities.is_irreversible ? 1 << 5 : 0) | bound,
                2);
  write_segment(out, marker::kCap, body);
}

void write_tlm(Data& out, std::span<const TilePart> parts) {
  constexpr uint8_t kLongIndicesAndLengths = 0x60;
  SegmentSeries series(out, marker::kTlm, {kLongIndicesAndLengths});
  for (const TilePart& part : parts) {
    Data entry;
    append_number(entry, part.tile, 2);
    append_number(entry, part.length, 4);
    series.add(entry);
  }
  series.finish();
}

void write_plt(Data& out, std::span<const size_t> packet_lengths) {
  SegmentSeries series(out, marker::kPlt, {});
  for (const size_t length : packet_lengths) {
    Data entry;
    for (size_t digit = (std::bit_width(length) + 6) / 7; digit-- > 0;)
      entry.push_back((length >> 7 * digit & 0x7F) | (digit > 0 ? 0x80 : 0));
    series.add(entry);
  }
  series.finish();
}

Data tile_part_header(const TilePart& part, Bytes segments) {
  Data sot, header;
  append_number(sot, part.tile, 2);
  append_number(sot, part.length, 4);
  append_number(sot, part.index, 1);
  append_number(sot, part.count, 1);
  write_segment(header, marker::kSot, sot);
  append_bytes(header, segments);
  append_number(header, marker::kSod, 2);
  return header;
}

}  // namespace cudaintra::j2k
