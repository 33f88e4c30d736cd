#include "codec/j2k/encode/encoder_plan.hpp"

#include <algorithm>

#include "codec/j2k/encode/main_header.hpp"
#include "codec/j2k/plan/census.hpp"
#include "codec/j2k/plan/view.hpp"
#include "codec/j2k/syntax/markers.hpp"

namespace cudaintra::j2k {
namespace {

using Weights = std::array<float, 3>;

/// G-3 to G-5, where the first is then divided by four; and G-9 to G-11.
constexpr std::array<Weights, 3> kReversibleWeights{{{1, 2, 1}, {0, -1, 1}, {1, -1, 0}}};
constexpr std::array<Weights, 3> kIrreversibleWeights{
    {{0.299F, 0.587F, 0.114F}, {-0.16875F, -0.33126F, 0.5F}, {0.5F, -0.41869F, -0.08131F}}};

WordCoding word_coding(const RawFormat& format) {
  const int half_range = 1 << (format.type.depth - 1), sign = 1 << (8 * format.sample_bytes - 1);
  return {.bytes = format.sample_bytes,
          .padding_bits = format.padding_bits,
          .flip = static_cast<uint32_t>(format.type.is_signed ? sign : 0),
          .offset = format.type.is_signed ? sign : half_range,
          .half_range = half_range};
}

}  // namespace

EncoderPlan::EncoderPlan(RawFormat format, const EncodeSettings& settings)
    : format_(std::move(format)),
      settings_(settings),
      levels_(settings.levels_for(format_)),
      quantizer_(format_, settings, levels_) {
  // Reading the header back holds the frame to the decoders' limits, and gives its blocks.
  const Quantizer::Steps finest = quantizer_.steps(0);
  Data start = main_header(finest);
  append_number(start, marker::kSot, 2);
  const MainHeader header = read_main_header(start);
  const Census census(header, tiles_in_view(header, view_of(header, {}), {}));
  std::vector<Rect> areas;
  areas.reserve(format_.channels.size());
  for (const RawFormat::Channel& channel : format_.channels)
    areas.push_back(header.size.area.subsampled(channel.dx, channel.dy));
  Plan plan;
  Tile tile;
  tile.lay_out(header.size.area, header.size, header.coding, 0, areas, plan);

  lay_out_levels();
  list_blocks(plan, finest);
  outline_packets(header.coding, tile);
  const Assembly empty = assemble(finest, std::vector<BlockLengths>(list_.blocks.size()));
  empty_frame_.resize(empty.size);
  empty.copy_literals(empty_frame_.data());
  if (settings.mode == EncodeSettings::Mode::size && settings.frame_bytes < empty.size) {
    fail(Fault::unsupported, "a frame cannot have only ", settings.frame_bytes,
         " bytes, since its headers take ", empty.size);
  }
}

Data EncoderPlan::main_header(const Quantizer::Steps& steps) const {
  return write_main_header(format_, settings_, levels_, quantizer_, steps);
}

size_t EncoderPlan::picture_bytes() const {
  size_t bytes = 0;
  for (const auto& [row_bytes, rows] : format_.plane_sizes()) bytes += row_bytes * rows;
  return bytes;
}

/// All but the low-pass subbands between levels.
void EncoderPlan::lay_out_levels() {
  for (const RawFormat::Channel& channel : format_.channels) {
    std::vector<Level>& levels = layout_.emplace_back(std::max(levels_, 1U));
    int width = static_cast<int>(format_.width_of(channel));
    int height = static_cast<int>(format_.height_of(channel));
    for (Level& level : levels) {
      level = {width, height};
      if (levels_ > 0) width = ceil_div(width, 2), height = ceil_div(height, 2);
      level.stride = round_up(width, PlaneView::kAlignment);
      for (size_t band = &level == &levels.back() ? 0 : 1; band < (levels_ > 0 ? 4 : 1); ++band)
        level.subbands.at(band) = list_.add_samples(uint64_t{level.stride} * height);
    }
  }
}

void EncoderPlan::list_blocks(const Plan& plan, const Quantizer::Steps& finest) {
  const size_t bands_in_component = 3 * levels_ + 1;
  for (const CodeBlock& block : plan.blocks) {
    const Subband& subband = plan.subbands[block.subband];
    const std::vector<Level>& levels = layout_[block.subband / bands_in_component];
    const Level& level = levels[std::min<size_t>(subband.finer_levels, levels.size() - 1)];
    const uint32_t x = block.position % subband.plane.stride,
                   y = block.position / subband.plane.stride;
    const uint64_t first = level.subbands.at(static_cast<size_t>(subband.orientation));
    list_.add({.first_sample = static_cast<uint32_t>(first + uint64_t{y} * level.stride + x),
               .stride = level.stride,
               .width = block.width,
               .height = block.height,
               .subband = static_cast<uint16_t>(block.subband)},
              finest[block.subband].exponent);
  }
  // The subbands between levels are done with before any slot is written.
  BlockList passing;
  for (std::vector<Level>& levels : layout_) {
    for (Level& level : std::span(levels).first(levels.size() - 1)) {
      level.subbands[0] = list_.sample_bytes / sizeof(uint32_t) +
                          passing.add_samples(uint64_t{level.stride} * ceil_div(level.height, 2));
    }
  }
  list_.slot_bytes = std::max(list_.slot_bytes, passing.sample_bytes);
}

/// A profile's frame has a tile-part for each resolution, so that TLM tells where each starts.
void EncoderPlan::outline_packets(const CodingParameters& coding, Tile& tile) {
  outline_.wrapper = Wrapper::of(settings_.wrapping, format_);
  outline_.has_tlm = settings_.profile != EncodeSettings::Profile::none;
  auto& parts = outline_.parts;
  parts.resize(outline_.has_tlm ? levels_ + 1 : 1);
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i].index = i;
    parts[i].count = parts.size();
  }
  for (const Precinct* precinct : order_packets(coding, tile))
    parts[outline_.has_tlm ? precinct->resolution : 0].packets.push_back(precinct->grids);
}

AnalysisLevel EncoderPlan::analysis(unsigned level, size_t component, std::span<const Plane> planes,
                                    uint8_t* memory) const {
  const Level& own = layout_[component][level];
  AnalysisLevel result;
  result.width = own.width;
  result.height = own.height;
  result.stride = own.stride;
  for (size_t band = 0; band < own.subbands.size(); ++band)
    result.subbands[band] = reinterpret_cast<uint32_t*>(memory) + own.subbands[band];
  if (level == 0) {
    aim_at_picture(result, component, planes);
    return result;
  }
  const Level& finer = layout_[component][level - 1];
  result.sources[0] = {memory + finer.subbands[0] * sizeof(uint32_t),
                       finer.stride * sizeof(uint32_t), sizeof(uint32_t)};
  return result;
}

void EncoderPlan::aim_at_picture(AnalysisLevel& level, size_t component,
                                 std::span<const Plane> planes) const {
  level.words = word_coding(format_);
  level.source_count = 0;
  const auto add = [&](const RawFormat::Channel& channel, float weight) {
    const Plane& plane = planes[channel.plane];
    level.sources[level.source_count++] = {plane.data + channel.offset * format_.sample_bytes,
                                           plane.pitch,
                                           uint32_t{channel.step} * format_.sample_bytes, weight};
  };
  if (!quantizer_.joins_components() || component >= 3) return add(format_.channels[component], 1);
  const Weights& weights = (is_reversible() ? kReversibleWeights : kIrreversibleWeights)[component];
  for (size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] != 0) add(format_.channels[i], weights[i]);
  }
  level.shift = component == 0 ? 2 : 0;
}

Assembly EncoderPlan::assemble(const Quantizer::Steps& steps,
                               std::span<const BlockLengths> lengths) const {
  Data missing_planes(lengths.size());
  for (size_t i = 0; i < lengths.size(); ++i)
    missing_planes[i] = steps[list_.blocks[i].subband].exponent - 1;
  return Assembly::of(outline_, main_header(steps), {lengths, missing_planes});
}

}  // namespace cudaintra::j2k
