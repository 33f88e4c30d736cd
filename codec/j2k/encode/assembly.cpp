#include "codec/j2k/encode/assembly.hpp"

#include <algorithm>
#include <numeric>

#include "codec/j2k/syntax/limits.hpp"
#include "codec/j2k/syntax/markers.hpp"

namespace cudaintra::j2k {
namespace {

class Assembler {
 public:
  Assembler(const Outline& outline, const CodedBlocks& blocks)
      : outline_(outline), blocks_(blocks) {
    result_.targets.resize(blocks.lengths.size());
  }

  Assembly assemble(Bytes main_header) && {
    for (const Outline::Part& part : outline_.parts) measure(part);
    Data tlm, head = outline_.wrapper.before, tail;
    if (outline_.has_tlm) write_tlm(tlm, parts_);
    append_number(tail, marker::kEoc, 2);
    size_t length = main_header.size() + tlm.size() + tail.size();
    for (const TilePart& part : parts_) length += part.length;
    check_limit(length + head.size() + outline_.wrapper.after.size(), kMaxCodestreamBytes,
                "bytes in a frame");
    if (outline_.wrapper.has_box) write_box_head(head, "jp2c", length);
    append_bytes(head, main_header);
    append_bytes(head, tlm);
    append_bytes(tail, outline_.wrapper.after);

    add(head);
    for (size_t i = 0; i < parts_.size(); ++i) place(i);
    add(tail);
    return std::move(result_);
  }

 private:
  /// Writes its packet headers, which come first in the result's bytes.
  void measure(const Outline::Part& part) {
    std::vector<size_t> lengths;
    for (const Packet& packet : part.packets) {
      const size_t body_bytes = write_packet_header(packet, blocks_, result_.bytes);
      lengths.push_back(result_.bytes.size() - header_ends_.back() + body_bytes);
      header_ends_.push_back(result_.bytes.size());
    }
    Data& segments = segments_.emplace_back(part.segments);
    if (part.has_plt) write_plt(segments, lengths);
    parts_.emplace_back(part).length =
        std::accumulate(lengths.begin(), lengths.end(), TilePart::kMarkerBytes + segments.size());
  }

  void place(size_t part) {
    add(tile_part_header(parts_[part], segments_[part]));
    for (const Packet& packet : outline_.parts[part].packets) {
      add_literal(header_ends_[placed_packets_], header_ends_[placed_packets_ + 1]);
      ++placed_packets_;
      for_each_block(packet, [this](uint32_t block) {
        result_.targets[block] = result_.size;
        result_.size += blocks_.lengths[block].total();
      });
    }
  }

  void add(Bytes bytes) {
    append_bytes(result_.bytes, bytes);
    add_literal(result_.bytes.size() - bytes.size(), result_.bytes.size());
  }

  void add_literal(uint32_t begin, uint32_t end) {
    // One warp copies each.
    constexpr uint32_t kLongest = 4096;
    for (uint32_t length = 0; begin < end; begin += length, result_.size += length) {
      length = std::min(end - begin, kLongest);
      result_.literals.push_back({begin, static_cast<uint32_t>(result_.size), length});
    }
  }

  const Outline& outline_;
  const CodedBlocks& blocks_;
  Assembly result_;
  std::vector<TilePart> parts_;
  std::vector<Data> segments_;
  std::vector<size_t> header_ends_{0};
  size_t placed_packets_ = 0;
};

}  // namespace

Assembly Assembly::of(const Outline& outline, Bytes main_header, const CodedBlocks& blocks) {
  return Assembler(outline, blocks).assemble(main_header);
}

void Assembly::copy_literals(uint8_t* frame) const {
  for (const auto& [source, target, length] : literals)
    std::copy_n(&bytes[source], length, frame + target);
}

}  // namespace cudaintra::j2k
