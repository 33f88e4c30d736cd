#include "codec/j2k/plan/plan.hpp"

#include <cassert>
#include <utility>

#include "codec/j2k/packets/packets.hpp"
#include "codec/j2k/packets/zeros.hpp"
#include "codec/j2k/plan/census.hpp"
#include "codec/j2k/plan/preconditions.hpp"
#include "codec/j2k/plan/view.hpp"
#include "codec/j2k/syntax/boxes.hpp"
#include "codec/j2k/syntax/limits.hpp"
#include "codec/j2k/transform/lifting.hpp"

namespace cudaintra::j2k {
namespace {

/// An area's room in the coefficient buffer.
struct Samples {
  PlaneView plane;
  Rect area;
  size_t sample_bytes = 0;

  [[nodiscard]] PlaneView part(const Rect& inner) const {
    if (inner.empty()) return plane;
    const uint64_t first = (inner.y0 - area.y0) * plane.stride + inner.x0 - area.x0;
    return {plane.offset + first * sample_bytes, plane.stride};
  }
};

class Planner {
 public:
  using OnTile = std::function<void(const ParsedTile&)>;

  void plan(Bytes frame, const DecodeOptions& options, Plan& plan, const OnTile& on_tile,
            bool wants_sectors) {
    plan_ = &plan;
    wants_sectors_ = wants_sectors;
    packets_.trusts_lengths = !options.reads_all_bytes;
    plan.codestream = unwrap(frame).codestream;
    header_ = read_main_header(plan.codestream);
    view_ = view_of(header_, options);
    reduce_ = options.reduce - view_.halvings;
    needed_.resize(view_.components.size());
    for (size_t i = 0; i < needed_.size(); ++i) needed_[i] = needed_area(view_, i);
    const Rect tiles = tiles_in_view(header_, view_, options);
    Census census(header_, tiles);
    read_tile_parts(header_, options.reads_all_bytes ? header_.size.tile_grid() : tiles, parts_);
    census.check_overrides(parts_);

    plan.chunks.clear();
    plan.blocks.clear();
    plan.subbands.clear();
    plan.levels.clear();
    plan.tile_components.clear();
    plan.coefficient_bytes = 0;
    plan.damage = parts_.damage;
    plan.unsearched = {};
    plan.gathered.assign(gathers(options) ? kGatheringMargin : 0, 0);
    most_coefficient_bytes_ =
        std::clamp(options.max_pixels, kDefaultMaxPixels, kMaxSide * kMaxSide) *
        kMaxCoefficientBytesPerPixel;
    for (uint64_t y = tiles.y0; y < tiles.y1; ++y) {
      for (uint64_t x = tiles.x0; x < tiles.x1; ++x)
        plan_tile(y * header_.size.tiles_across + x, on_tile);
    }
    if (plan.chunks.empty() && !plan.damage.empty()) fail(Fault::damaged, plan.damage);
  }

 private:
  /// Block decoders load whole words, which in a frame may reach into its headers.
  static constexpr size_t kGatheringMargin = 16;

  /// Else all of a mapped file would be read, and go to a GPU.
  [[nodiscard]] bool gathers(const DecodeOptions& options) const {
    constexpr size_t kLeastBytes = 4 << 20, kLargestShare = 16;
    const size_t bytes = header_.codestream.size();
    if (!may_gather(bytes, options)) return false;
    const uint64_t whole = uint64_t{view_.coded_width} * view_.coded_height;
    return bytes > kMaxCodestreamBytes || (bytes > kLeastBytes && !options.reads_all_bytes &&
                                           decoded_pixels(view_, options) <= whole / kLargestShare);
  }

  [[nodiscard]] bool is_needed(const Rect& tile_area) const {
    for (size_t i = 0; i < needed_.size(); ++i) {
      const auto& sampling = header_.size.components[i];
      const Rect area = tile_area.subsampled(sampling.dx, sampling.dy).reduced(reduce_);
      if (!area.within(needed_[i]).empty()) return true;
    }
    return false;
  }

  void plan_tile(size_t index, const OnTile& on_tile) {
    const Rect area = header_.size.tile_area(index);
    if (!is_needed(area)) return;
    coding_ = header_.coding;
    refuse_part2(header_, parts_.tiles[index].segments);
    coding_.apply(parts_.tiles[index].segments);
    tile_.lay_out(area, header_.size, coding_, reduce_, needed_, *plan_);
    read_packets(index);
    if (on_tile) on_tile({index, parts_.tiles[index], coding_, tile_});
    auto& blocks = plan_->blocks;
    const auto unwanted =
        std::ranges::remove(blocks.begin() + static_cast<ptrdiff_t>(tile_.first_block),
                            blocks.end(), 0, &CodeBlock::width);
    blocks.erase(unwanted.begin(), unwanted.end());
    add_tile_components();
  }

  void add_tile_components() {
    const auto levels_of = [this](size_t component) {
      return coding_.components[component].coding.levels - reduce_;
    };
    const size_t joined = coding_.component_transform ? 3 : 0;
    const bool joins_flat = joined > 0 && std::min({levels_of(0), levels_of(1), levels_of(2)}) == 0;
    const size_t first = plan_->tile_components.size();
    is_deep_ = needs_deep_coefficients();
    wide_levels_ = is_deep_ ? ~uint64_t{0} : find_wide_levels();
    std::span<const Resolution> rest = tile_.resolutions;
    for (size_t component = 0; component < coding_.components.size(); ++component) {
      const size_t levels = levels_of(component);
      add_tile_component(component, rest.first(levels + 1),
                         levels > 0 && (component >= joined || !joins_flat));
      rest = rest.subspan(levels + 1);
    }
    if (joined > 0) join_transformed(std::span(plan_->tile_components).subspan(first));
  }

  /// Damage costs only the rest of the tile's packets.
  void read_packets(size_t index) {
    const TileData& data = parts_.tiles[index];
    const auto note = [&](const char* cause) {
      if (plan_->damage.empty()) plan_->damage = concat("tile ", index, ": ", cause);
    };
    const size_t first_chunk = plan_->chunks.size();
    try {
      // A codestream that was cut between packets and closed again is whole, only coarser.
      const bool has_all = packets_.read(data, coding_, tile_, *plan_);
      if (!has_all && (!parts_.is_complete || data.bodies.empty())) note("packets are missing");
    } catch (const Error& error) {
      if (error.fault() != Fault::damaged) throw;
      note(error.what());
    }
    if (!plan_->gathered.empty()) plan_->codestream = plan_->gathered;
    const std::span blocks = std::span(plan_->blocks).subspan(tile_.first_block);
    const std::string zeros =
        find_zeroed_data({data, coding_, plan_->codestream, blocks, plan_->chunks, first_chunk,
                          !plan_->gathered.empty(), wants_sectors_});
    if (!zeros.empty()) note(zeros.c_str());
  }

  /// Throws if even those would not do.
  [[nodiscard]] bool needs_deep_coefficients() const {
    // The 5/3 filter adds coefficients, and 9/7's indices carry a bit of fraction.
    constexpr int kReversibleBits = 29, kIrreversibleBits = 31;
    int reversible = 0, irreversible = 0;
    bool may_be_deep = true;
    for (const CodeBlock& block : std::span(plan_->blocks).subspan(tile_.first_block)) {
      if (block.passes == 0) continue;
      const Subband& subband = plan_->subbands[block.subband];
      int& bits = subband.reversible ? reversible : irreversible;
      bits = std::max(bits, block.planes - subband.roi_shift);
      may_be_deep &= !subband.reversible || (block.is_ht && subband.roi_shift == 0);
    }
    if (reversible > (may_be_deep ? kMaxDeepPlanes : kReversibleBits) ||
        irreversible > kIrreversibleBits)
      fail(Fault::unsupported, "coefficients of ", std::max(reversible, irreversible),
           " bits are too deep");
    return reversible > kReversibleBits;
  }

  /// Bit n is set if an index needs more than 16 bits in any component's level n from the finest.
  [[nodiscard]] uint64_t find_wide_levels() const {
    constexpr int kNarrowBits = 15;
    uint64_t wide_levels = 0;
    for (const CodeBlock& block : std::span(plan_->blocks).subspan(tile_.first_block)) {
      if (block.planes < kNarrowBits) continue;
      const Subband& subband = plan_->subbands[block.subband];
      if (subband.orientation != Orientation::ll &&
          (block.planes > kNarrowBits || !subband.reversible)) {
        wide_levels |= uint64_t{1} << subband.finer_levels;
      }
    }
    return wide_levels;
  }

  Samples allocate(const Rect& area, size_t sample_bytes) {
    constexpr size_t kCacheLine = 128;
    const PlaneView plane{plan_->coefficient_bytes + area.x0 % PlaneView::kAlignment * sample_bytes,
                          aligned_stride(area)};
    plan_->coefficient_bytes += round_up(plane.stride * area.height() * sample_bytes, kCacheLine);
    check_limit(plan_->coefficient_bytes, most_coefficient_bytes_, "bytes of coefficients");
    return {plane, area, sample_bytes};
  }

  void add_tile_component(size_t component, std::span<const Resolution> resolutions,
                          bool has_output_level) {
    const Rect& area = resolutions.back().area;
    if (area.empty()) return;
    const Component& whole = decoded_components(view_)[component];
    Subband& lowest = plan_->subbands[resolutions.front().first_subband];
    lowest.deep = is_deep_ && lowest.reversible;
    Samples low =
        allocate(resolutions.front().subband_rows[0], size_t{1} << lowest.log_sample_bytes());
    lowest.plane = low.plane;
    plan_->tile_components.push_back({
        .component = static_cast<uint16_t>(component),
        .reversible = lowest.reversible,
        .deep = lowest.deep,
        .x = static_cast<uint32_t>(area.x0 - whole.x0),
        .y = static_cast<uint32_t>(area.y0 - whole.y0),
        .width = static_cast<uint32_t>(area.width()),
        .height = static_cast<uint32_t>(area.height()),
        .first_level = static_cast<uint32_t>(plan_->levels.size()),
        .inner_levels = static_cast<uint32_t>(resolutions.size() - (has_output_level ? 2 : 1)),
        .has_output_level = has_output_level,
        .samples = {},
    });
    for (const Resolution& resolution : resolutions.subspan(1)) {
      Level& level = plan_->levels.emplace_back(make_level(resolution, low));
      const bool is_inner = !has_output_level || &resolution != &resolutions.back();
      if (!is_inner) return;
      low = allocate(resolution.rows, low.sample_bytes);
      level.result = low.part(resolution.area);
    }
    plan_->tile_components.back().samples = low.part(area);
  }

  Level make_level(const Resolution& resolution, const Samples& low) {
    const Rect& area = resolution.area;
    const auto details = std::span(plan_->subbands).subspan(resolution.first_subband, 3);
    Level level;
    level.x0 = static_cast<int32_t>(area.x0 % 4);
    level.y0 = static_cast<int32_t>(area.y0 % 2);
    level.x1 = level.x0 + static_cast<int32_t>(area.width());
    level.y1 = level.y0 + static_cast<int32_t>(area.height());
    level.narrow = (wide_levels_ >> details[0].finer_levels & 1) == 0;
    level.subbands[0] = low.part(subband_area(area, Orientation::ll));
    level.scales[0] = Irreversible97::gain(Orientation::ll);
    for (Subband& subband : details) {
      const auto index = static_cast<size_t>(subband.orientation);
      subband.narrow = level.narrow;
      subband.deep = is_deep_ && subband.reversible;
      subband.step *= Irreversible97::gain(subband.orientation);
      const Samples samples =
          allocate(resolution.subband_rows[index - 1], size_t{1} << subband.log_sample_bytes());
      subband.plane = samples.plane;
      level.subbands[index] = samples.part(subband_area(area, subband.orientation));
      level.scales[index] = level.narrow ? subband.step : 1;
    }
    return level;
  }

  /// G.2 and G.3 need the first three components alike.
  void join_transformed(std::span<TileComponent> tile_components) const {
    const auto& sampling = header_.size.components;
    for (size_t i = 1; i < 3; ++i) {
      if (sampling[i].dx != sampling[0].dx || sampling[i].dy != sampling[0].dy ||
          coding_.components[i].coding.reversible != coding_.components[0].coding.reversible) {
        fail(Fault::damaged,
             "the component transform joins components that differ in sampling or wavelet");
      }
    }
    if (!tile_components.empty() && tile_components[0].component == 0) {
      tile_components[0].leads_transform = true;
    }
  }

  Plan* plan_ = nullptr;
  unsigned reduce_ = 0;
  bool is_deep_ = false, wants_sectors_ = true;
  uint64_t wide_levels_ = 0, most_coefficient_bytes_ = 0;
  MainHeader header_;
  ImageInfo view_;
  std::vector<Rect> needed_;
  TileParts parts_;
  CodingParameters coding_;
  Tile tile_;
  PacketReader packets_;
};

uint64_t count_samples(const ImageInfo& image) {
  // A region's rows are stored whole.
  const unsigned widening = ceil_div(image.coded_width, image.region.width);
  uint64_t samples = 0;
  for (const Component& component : decoded_components(image)) {
    samples += uint64_t{component.width} * component.height;
  }
  return samples * widening;
}

void run_planner(Bytes frame, const DecodeOptions& options, Plan& plan,
                 const Planner::OnTile& on_tile, bool wants_sectors) {
  thread_local Planner planner;
  planner.plan(frame, options, plan, on_tile, wants_sectors);
  assert(broken_precondition(plan) == nullptr);
}

}  // namespace

uint64_t estimate_plan_bytes(const ImageInfo& image) {
  constexpr uint64_t kSamplesPerBlock = 512;
  return count_samples(image) / kSamplesPerBlock * (sizeof(CodeBlock) + sizeof(Chunk));
}

/// The subbands, most of them narrow up to 12 bits, and a third as many wide samples between
/// levels.
uint64_t estimate_coefficient_bytes(const ImageInfo& image) {
  const unsigned depth = image.components.front().type.depth;
  return count_samples(image) * (depth <= 12 ? 4 : depth <= 24 ? 6 : 11);
}

void make_plan(Bytes frame, const DecodeOptions& options, Plan& plan,
               const Planner::OnTile& on_tile) {
  run_planner(frame, options, plan, on_tile, /*wants_sectors=*/true);
}

bool may_gather(size_t frame_bytes, const DecodeOptions& options) {
  return frame_bytes > kMaxCodestreamBytes || options.reduce > 0 || !options.region.empty();
}

void make_unsearched_plan(Bytes frame, const DecodeOptions& options, Plan& plan) {
  assert(!may_gather(frame.size(), options));
  run_planner(frame, options, plan, nullptr, /*wants_sectors=*/false);
  size_t coded_end = 0;
  for (const Chunk& chunk : plan.chunks)
    coded_end = std::max(coded_end, size_t{chunk.offset} + chunk.length);
  plan.unsearched = plan.codestream.first(coded_end);
}

void search_sectors(Bytes frame, const DecodeOptions& options, PlanOutline& outline) {
  if (!may_hold_zeroed_sector(std::exchange(outline.unsearched, {}))) return;
  Plan plan;
  make_plan(frame, options, plan);
  outline.damage = std::move(plan.damage);
}

}  // namespace cudaintra::j2k
