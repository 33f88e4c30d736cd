#include "codec/j2k/encode/transcode.hpp"

#include <algorithm>

#include "codec/base/error.hpp"
#include "codec/j2k/encode/block_recoder.hpp"
#include "codec/j2k/encode/marker_writer.hpp"
#include "codec/j2k/packets/packets.hpp"
#include "codec/j2k/packets/progression.hpp"
#include "codec/j2k/syntax/boxes.hpp"
#include "codec/j2k/syntax/markers.hpp"

namespace cudaintra::j2k {
namespace {

constexpr uint16_t kHighThroughput = 0x4000, kProfileBits = 0x3FFF;

bool contains(std::span<const MarkerSegment> segments, std::initializer_list<uint16_t> codes) {
  return std::ranges::find_first_of(segments, codes, {}, &MarkerSegment::marker) != segments.end();
}

Data comment_body(std::string_view comment) {
  constexpr uint16_t kLatinText = 1;
  Data body;
  append_number(body, kLatinText, 2);
  append_bytes(body, comment);
  return body;
}

class Transcoder {
 public:
  explicit Transcoder(Bytes codestream)
      : header_(read_main_header(codestream, DecodeOptions{}.max_pixels)) {
    plan_.codestream = codestream;
    read_tile_parts(header_, parts_);
    for (const ImageSize::Sampling& component : header_.size.components)
      areas_.push_back(header_.size.area.subsampled(component.dx, component.dy));
  }

  Data transcode(std::string_view comment) {
    std::vector<Data> tile_parts(parts_.tiles.size());
    for (size_t tile = 0; tile < tile_parts.size(); ++tile) tile_parts[tile] = recode_tile(tile);
    Data out = start_main_header();
    copy_segments(header_.segments, out);
    if (!comment.empty()) write_segment(out, marker::kCom, comment_body(comment));
    if (contains(header_.segments, {marker::kTlm})) write_tlm(out, tile_parts);
    for (const Data& part : tile_parts) append_bytes(out, part);
    append_number(out, marker::kEoc, 2);
    return out;
  }

 private:
  [[nodiscard]] Data start_main_header() const {
    Data out, siz, cpf;
    append_number(out, marker::kSoc, 2);
    append_number(siz, kHighThroughput, 2);
    append_bytes(siz, header_.segments.front().body.subspan(2));
    write_segment(out, marker::kSiz, siz);
    write_cap(out, capabilities_);
    // The source's profile is all that says that a cinema frame's colours are XYZ.
    const uint16_t profile = header_.size.capabilities & kProfileBits;
    append_number(cpf, profile + 1, 2);
    if (profile != 0) write_segment(out, marker::kCpf, cpf);
    return out;
  }

  /// Leaves out what told of the old packets.
  void copy_segments(std::span<const MarkerSegment> segments, Data& out) const {
    using namespace marker;
    constexpr size_t kLayersAt = 2, kCodStyleAt = 8, kCocStyleAt = 4;
    constexpr uint8_t kHasPrecincts = 1;
    for (const MarkerSegment& segment : segments) {
      if (contains({&segment, 1}, {kSiz, kCap, kCpf, kTlm, kPlm, kPlt, kPoc, kPpm, kPpt})) continue;
      Data body(segment.body.begin(), segment.body.end());
      if (segment.marker == kCod) {
        make_ht(body, kCodStyleAt);
        body[0] &= kHasPrecincts;
        body[kLayersAt] = 0;
        body[kLayersAt + 1] = 1;
      }
      if (segment.marker == kCoc) make_ht(body, kCocStyleAt + (areas_.size() > 256 ? 2 : 1));
      write_segment(out, segment.marker, body);
    }
  }

  /// The other styles say only how the old bits were stored.
  static void make_ht(Data& body, size_t style_at) {
    if (body.size() <= style_at) fail(Fault::damaged, "a coding style is cut short");
    body[style_at] =
        (body[style_at] & block_style::kVerticallyCausal) | block_style::kHighThroughput;
  }

  void survey(const CodingParameters& coding, const TileData& data) {
    using namespace marker;
    for (const ComponentParameters& component : coding.components) {
      if ((component.coding.block_style & block_style::kHighThroughput) != 0)
        fail(Fault::unsupported, "it has HTJ2K code-blocks already");
      capabilities_.is_irreversible |= !component.coding.reversible;
    }
    capabilities_.has_regions |=
        contains(header_.segments, {kRgn}) || contains(data.segments, {kRgn});
    capabilities_.is_heterogeneous |= contains(data.segments, {kCod, kCoc, kQcd, kQcc, kRgn});
  }

  Data recode_tile(size_t index) {
    const TileData& data = parts_.tiles[index];
    CodingParameters coding = header_.coding;
    coding.apply(data.segments);
    survey(coding, data);
    plan_.blocks.clear();
    plan_.chunks.clear();
    plan_.subbands.clear();
    tile_.lay_out(header_.size.tile_area(index), header_.size, coding, 0, areas_, plan_);
    packets_.read(data, coding, tile_, plan_);
    std::vector<CodedBlock> blocks(plan_.blocks.size());
    for (size_t i = 0; i < blocks.size(); ++i) blocks[i] = recode_block(plan_, plan_.blocks[i]);

    Data segments, body;
    const std::vector<size_t> lengths = write_packets(std::move(coding), blocks, body);
    copy_segments(data.segments, segments);
    if (contains(data.segments, {marker::kPlt}) || contains(header_.segments, {marker::kPlm}))
      write_plt(segments, lengths);
    return make_tile_part(index, segments, body);
  }

  /// Returns their lengths.
  std::vector<size_t> write_packets(CodingParameters coding, std::span<const CodedBlock> blocks,
                                    Data& body) {
    coding.layers = 1;
    coding.volumes.clear();
    for (Precinct& precinct : tile_.precincts) precinct.next_layer = 0;
    std::vector<size_t> lengths;
    for_each_packet(coding, tile_.precincts, [&](const Precinct& precinct) {
      for (const BlockGrid& grid : precinct.grids)
        capabilities_.magnitude_bits = std::max(capabilities_.magnitude_bits, grid.planes);
      const size_t start = body.size();
      write_packet(precinct, blocks, body);
      lengths.push_back(body.size() - start);
      return true;
    });
    return lengths;
  }

  MainHeader header_;
  TileParts parts_;
  /// Of each component.
  std::vector<Rect> areas_;
  HtCapabilities capabilities_;
  /// These hold one tile at a time.
  Plan plan_;
  Tile tile_;
  PacketReader packets_;
};

}  // namespace

Data transcode(Bytes frame, std::string_view comment) {
  // Planning also holds the frame to the decoders' limits.
  Plan plan;
  make_plan(frame, {}, plan);
  if (!plan.damage.empty()) fail(Fault::damaged, plan.damage);
  return Transcoder(plan.codestream).transcode(comment);
}

bool has_comment(Bytes frame, std::string_view comment) {
  const MainHeader header = read_main_header(unwrap(frame).codestream, DecodeOptions{}.max_pixels);
  const Data wanted = comment_body(comment);
  return std::ranges::any_of(header.segments, [&](const MarkerSegment& segment) {
    return segment.marker == marker::kCom && std::ranges::equal(segment.body, wanted);
  });
}

}  // namespace cudaintra::j2k
