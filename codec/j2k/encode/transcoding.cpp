#include "codec/j2k/encode/transcoding.hpp"

#include <algorithm>

#include "codec/base/error.hpp"
#include "codec/j2k/syntax/boxes.hpp"
#include "codec/j2k/syntax/markers.hpp"

namespace cudaintra::j2k {
namespace {

using Segments = std::span<const MarkerSegment>;

bool has_any(Segments segments, std::initializer_list<uint16_t> codes) {
  return std::ranges::find_first_of(segments, codes, {}, &MarkerSegment::marker) != segments.end();
}

Data comment_body(std::string_view comment) {
  constexpr uint16_t kLatinText = 1;
  Data body;
  append_number(body, kLatinText, 2);
  append_bytes(body, comment);
  return body;
}

/// The other styles say only how the old bits were stored.
void make_ht(Data& body, size_t style_at) {
  if (body.size() <= style_at) fail(Fault::damaged, "a coding style is cut short");
  body[style_at] = (body[style_at] & block_style::kVerticallyCausal) | block_style::kHighThroughput;
}

/// Leaves out what told of the old packets.
void copy_segments(Segments segments, const ImageSize& size, Data& out) {
  using namespace marker;
  constexpr size_t kLayersAt = 2, kCodStyleAt = 8, kCocStyleAt = 4;
  constexpr uint8_t kHasPrecincts = 1;
  for (const MarkerSegment& segment : segments) {
    if (has_any({&segment, 1}, {kSiz, kCap, kCpf, kTlm, kPlm, kPlt, kPoc, kPpm, kPpt})) continue;
    Data body(segment.body.begin(), segment.body.end());
    if (segment.marker == kCod) {
      make_ht(body, kCodStyleAt);
      body[0] &= kHasPrecincts;
      body[kLayersAt] = 0;
      body[kLayersAt + 1] = 1;
    }
    if (segment.marker == kCoc) make_ht(body, kCocStyleAt + (size.components.size() > 256 ? 2 : 1));
    write_segment(out, segment.marker, body);
  }
}

Data recode_main_header(const MainHeader& header, const HtCapabilities& capabilities,
                        std::string_view comment) {
  constexpr uint16_t kProfileBits = 0x3FFF;
  Data out, siz, cpf;
  append_number(out, marker::kSoc, 2);
  append_number(siz, kHighThroughputRsiz, 2);
  append_bytes(siz, header.segments.front().body.subspan(2));
  write_segment(out, marker::kSiz, siz);
  write_cap(out, capabilities);
  // The source's profile is all that says that a cinema frame's colours are XYZ.
  const uint16_t profile = header.size.capabilities & kProfileBits;
  append_number(cpf, profile + 1, 2);
  if (profile != 0) write_segment(out, marker::kCpf, cpf);
  copy_segments(header.segments, header.size, out);
  if (!comment.empty()) write_segment(out, marker::kCom, comment_body(comment));
  return out;
}

// After a cleanup or a refinement pass, all samples that are not zero are known to one bit-plane,
// so one HT cleanup pass holds them. After a significance pass, only its new samples are known to
// the last one. HT's SigProp visits the same samples in the same order, and so carries those.
bool ends_with_sigprop(const CodeBlock& block) {
  return kind_of_pass(block.passes - 1) == Pass::significance;
}

unsigned cleanup_planes(const CodeBlock& block) {
  return planes_of_passes(block.passes) - (ends_with_sigprop(block) ? 1 : 0);
}

}  // namespace

size_t TranscodeJob::working_bytes() const try {
  constexpr size_t kSampleAndSlotBytes = 7;
  size_t samples = 0;
  for (const Component& component : inspect(input, {.max_pixels = max_pixels}).image.components)
    samples += size_t{component.width} * component.height;
  return samples * kSampleAndSlotBytes;
} catch (const Error&) {
  // Preparing the job will say what is wrong.
  return 0;
}

Transcoding::Transcoding(const TranscodeJob& job, Plan& plan) {
  const MainHeader header = read_main_header(unwrap(job.input).codestream);
  outline_.wrapper = Wrapper::of(job.wrapping, job.input);
  outline_.has_tlm = has_any(header.segments, {marker::kTlm});
  outline_.parts.resize(header.size.tiles());
  for (size_t tile = 0; tile < outline_.parts.size(); ++tile) outline_.parts[tile].tile = tile;
  capabilities_.has_regions = has_any(header.segments, {marker::kRgn});
  make_plan(job.input, {.max_pixels = job.max_pixels}, plan,
            [&](const ParsedTile& parsed) { add_tile(parsed, header, plan); });
  if (!plan.damage.empty()) fail(Fault::damaged, plan.damage);
  main_header_ = recode_main_header(header, capabilities_, job.comment);
  list_blocks(plan);
}

void Transcoding::add_tile(const ParsedTile& parsed, const MainHeader& header, const Plan& plan) {
  using namespace marker;
  for (const ComponentParameters& component : parsed.coding.components) {
    if ((component.coding.block_style & block_style::kHighThroughput) != 0)
      fail(Fault::unsupported, "it has HTJ2K code-blocks already");
    capabilities_.is_irreversible |= !component.coding.reversible;
  }
  const Segments segments = parsed.data.segments;
  capabilities_.has_regions |= has_any(segments, {kRgn});
  capabilities_.is_heterogeneous |= has_any(segments, {kCod, kCoc, kQcd, kQcc, kRgn});

  Outline::Part& part = outline_.parts[parsed.index];
  copy_segments(segments, header.size, part.segments);
  part.has_plt = has_any(segments, {kPlt}) || has_any(header.segments, {kPlm});
  missing_planes_.resize(plan.blocks.size());
  for (const Precinct* precinct : order_packets(parsed.coding, parsed.tile)) {
    for (const BlockGrid& grid : part.packets.emplace_back(precinct->grids)) {
      capabilities_.magnitude_bits = std::max(capabilities_.magnitude_bits, grid.planes);
      for_each_block({grid}, [&](uint32_t index) {
        const CodeBlock& block = plan.blocks[index];
        const int missing =
            grid.planes - block.planes + static_cast<int>(cleanup_planes(block)) - 1;
        if (block.passes > 0 && missing >= UINT8_MAX)
          fail(Fault::unsupported, "a code-block has too many bit-planes");
        missing_planes_[index] = missing;
      });
    }
  }
}

/// Each block is decoded into rows of its own, as integers and with no regard to any region.
void Transcoding::list_blocks(Plan& plan) {
  for (Subband& subband : plan.subbands)
    subband = {.plane = {},
               .orientation = subband.orientation,
               .style = subband.style,
               .reversible = true};
  for (const CodeBlock& block : plan.blocks) {
    uint32_t& stride = plan.subbands[block.subband].plane.stride;
    stride = std::max(stride, round_up<uint32_t>(block.width, PlaneView::kAlignment));
  }
  for (CodeBlock& block : plan.blocks) {
    if (block.passes == 0) {
      list_.add({}, 0);
      continue;
    }
    if (planes_of_passes(block.passes) > kMostMagnitudeBits)
      fail(Fault::unsupported, "a code-block has ", planes_of_passes(block.passes),
           " coded bit-planes, and at most ", kMostMagnitudeBits, " can be recoded");
    const Subband& subband = plan.subbands[block.subband];
    block.planes = std::min<unsigned>(block.planes, kMostMagnitudeBits + 1);
    block.position = list_.add_samples(subband.plane.stride * block.height);
    list_.add({.first_sample = block.position,
               .stride = subband.plane.stride,
               .width = block.width,
               .height = block.height,
               .shift = static_cast<uint8_t>(block.planes - cleanup_planes(block)),
               .has_sigprop = ends_with_sigprop(block),
               .is_causal = (subband.style & block_style::kVerticallyCausal) != 0},
              cleanup_planes(block));
  }
  std::erase_if(plan.blocks, [](const CodeBlock& block) { return block.passes == 0; });
}

void Transcoding::take(std::span<const BlockLengths> lengths) {
  assembly_ = Assembly::of(outline_, main_header_, {lengths, missing_planes_});
}

Error damaged_block() {
  return {Fault::damaged, PlanOutline{}.describe_damage(false)};
}

bool has_comment(Bytes frame, std::string_view comment) {
  const MainHeader header = read_main_header(unwrap(frame).codestream);
  const Data wanted = comment_body(comment);
  return std::ranges::any_of(header.segments, [&](const MarkerSegment& segment) {
    return segment.marker == marker::kCom && std::ranges::equal(segment.body, wanted);
  });
}

}  // namespace cudaintra::j2k
