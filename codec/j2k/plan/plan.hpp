// A frame as flat arrays with checked bounds. Backends trust a plan and parse nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "codec/base/portable.hpp"
#include "codec/image/image.hpp"

namespace cudaintra::j2k {

/// T.800 Table A.19, and T.814 Table A.3 for the last two.
namespace block_style {
inline constexpr uint8_t kBypass = 1;
inline constexpr uint8_t kResetContexts = 2;
inline constexpr uint8_t kTerminateAll = 4;
inline constexpr uint8_t kVerticallyCausal = 8;
inline constexpr uint8_t kPredictableTermination = 16;
inline constexpr uint8_t kSegmentationSymbols = 32;
inline constexpr uint8_t kHighThroughput = 64;
inline constexpr uint8_t kMixed = 128;
}  // namespace block_style

/// A block's first pass is a cleanup pass, and three more follow for each further bit-plane.
enum class Pass : uint8_t { cleanup, significance, refinement };

HOST_DEVICE constexpr Pass kind_of_pass(unsigned pass) {
  return static_cast<Pass>(pass % 3);
}

HOST_DEVICE constexpr unsigned planes_of_passes(unsigned passes) {
  return (passes + 4) / 3;
}

/// Bypass starts with the fifth bit-plane (D.6).
inline constexpr unsigned kFirstRawPass = 10;

HOST_DEVICE constexpr bool is_raw_pass(uint8_t style, unsigned pass) {
  return (style & block_style::kBypass) != 0 && pass >= kFirstRawPass &&
         kind_of_pass(pass) != Pass::cleanup;
}

/// True if the pass before this one was terminated (Tables D.8 and D.9).
HOST_DEVICE constexpr bool starts_segment(uint8_t style, unsigned pass) {
  return pass == 0 || (style & block_style::kTerminateAll) != 0 ||
         is_raw_pass(style, pass) != is_raw_pass(style, pass - 1);
}

inline constexpr uint32_t kNoChunk = 0xFFFFFFFF;

/// Bytes of one codeword segment that lie together. Layers scatter a block over many.
struct Chunk {
  /// In the plan's codestream.
  uint32_t offset = 0;
  uint32_t length = 0;
  uint32_t next = kNoChunk;
  bool starts_segment = false;
};

/// Samples in the frame's coefficient buffer. A sample whose own x coordinate is a multiple of
/// kAlignment lies at a multiple of kAlignment samples, in every row.
struct PlaneView {
  static constexpr unsigned kAlignment = 8;
  /// Of the first sample, in bytes.
  uint64_t offset = 0;
  /// In samples.
  uint32_t stride = 0;
};

/// Bit 0 is set if a subband is high-pass horizontally, bit 1 if vertically.
enum class Orientation : uint8_t { ll, hl, lh, hh };

struct Subband {
  PlaneView plane;
  /// What one unit of an irreversible index is worth. Indices carry one bit of fraction.
  float step = 0;
  Orientation orientation = Orientation::ll;
  /// How many levels follow the one that it goes into.
  uint8_t finer_levels = 0;
  uint8_t style = 0;
  uint8_t roi_shift = 0;
  bool reversible = false;
  /// True for int16 indices. False for int32 coefficients if reversible, else float ones.
  bool narrow = false;
  /// True for int64 coefficients, which reversible samples of up to 32 bits may need. Its blocks
  /// are HT, with no region of interest.
  bool deep = false;

  [[nodiscard]] HOST_DEVICE unsigned log_sample_bytes() const { return narrow ? 1 : deep ? 3 : 2; }
};

/// The most bit-planes of an HT cleanup pass, unless its subband is deep, and of one that is.
inline constexpr int kMaxCleanupPlanes = 31, kMaxDeepPlanes = 48;

/// Blocks cover every subband's plane; one with no passes is all zero.
struct CodeBlock {
  /// In samples, from the subband's first.
  uint32_t position = 0;
  uint32_t subband = 0;
  uint32_t first_chunk = kNoChunk;
  uint32_t bytes = 0;
  uint16_t width = 0, height = 0;
  /// Magnitude bit-planes, from the first that may hold a one.
  uint8_t planes = 0;
  uint8_t passes = 0;
  /// An HT block has the passes of its last HT set: a cleanup segment in the first chunk, and a
  /// refinement segment in up to two more.
  bool is_ht = false;
  /// The last bit-plane that the HT cleanup pass codes.
  uint8_t cleanup_plane = 0;
};

/// One 2D_SR step (F.3.2): four subbands make the next resolution.
struct Level {
  /// Only the parity and alignment of the resolution's origin matter: x0 is below 4, y0 below 2.
  int32_t x0 = 0, y0 = 0, x1 = 0, y1 = 0;
  /// By orientation. LL is never narrow.
  PlaneView subbands[4];
  /// What the samples of each are multiplied by on loading, if irreversible.
  float scales[4] = {};
  /// Of an inner level.
  PlaneView result;
  bool narrow = false;

  [[nodiscard]] bool empty() const { return x0 == x1 || y0 == y1; }
};

struct TileComponent {
  uint16_t component = 0;
  bool reversible = false;
  /// As its subbands are.
  bool deep = false;
  /// True if this and the next two go through the inverse component transform together.
  bool leads_transform = false;
  /// Within the decoded component. Never empty.
  uint32_t x = 0, y = 0, width = 0, height = 0;
  /// Into the plan's levels, coarsest first. The inner ones leave their result in the buffer.
  uint32_t first_level = 0, inner_levels = 0;
  /// True if one more level follows, which goes straight on to the output. It is the same for
  /// joined tile-components, and so is whether that level is narrow.
  bool has_output_level = false;
  /// What goes to the output if no such level does.
  PlaneView samples;

  /// How many tile-components, from this one on, are finished together.
  [[nodiscard]] size_t joined() const { return leads_transform ? 3 : 1; }
};

/// The small part of a plan, which is all that the stages after the blocks need.
struct PlanOutline {
  std::vector<Level> levels;
  std::vector<TileComponent> tile_components;
  uint64_t coefficient_bytes = 0;
  /// The first thing found wrong that leaves a picture.
  std::string damage;
  /// The frame's bytes in which a sector of zeros may have gone unseen.
  Bytes unsearched;

  [[nodiscard]] std::string describe_damage(bool blocks_are_intact) const {
    return damage.empty() && !blocks_are_intact ? "a code-block's data is damaged" : damage;
  }

  [[nodiscard]] const Level& output_level(const TileComponent& part) const {
    return levels[part.first_level + part.inner_levels];
  }
};

struct Plan : PlanOutline {
  /// What the chunks lie in: the frame's own bytes, or else `gathered`.
  Bytes codestream;
  /// For a small part of a large frame, a copy of the bytes of its blocks. Empty otherwise.
  std::vector<uint8_t> gathered;
  std::vector<Chunk> chunks;
  std::vector<CodeBlock> blocks;
  std::vector<Subband> subbands;
};

/// Where a plan's arrays are, for the processor that runs it.
struct FrameView {
  const uint8_t* codestream = nullptr;
  const Chunk* chunks = nullptr;
  const CodeBlock* blocks = nullptr;
  const Subband* subbands = nullptr;
  uint8_t* coefficients = nullptr;
};

/// What ordinary frames of this shape need, for budgets that are kept before planning.
uint64_t estimate_plan_bytes(const ImageInfo& image);
uint64_t estimate_coefficient_bytes(const ImageInfo& image);

struct TileData;
struct CodingParameters;
struct Tile;

/// A tile whose packets have just been read. Without a region, its grids index the plan's blocks.
struct ParsedTile {
  size_t index;
  const TileData& data;
  const CodingParameters& coding;
  Tile& tile;
};

/// Reads headers and packets into `plan`, reusing its memory. Throws Error.
void make_plan(Bytes frame, const DecodeOptions& options, Plan& plan,
               const std::function<void(const ParsedTile&)>& on_tile = nullptr);

/// False if the plan of such a frame is sure to have nothing `gathered`.
bool may_gather(size_t frame_bytes, const DecodeOptions& options);

/// Leaves out the search for a sector of zeros, whose time grows with the frame's bytes. The frame
/// must be one that is not gathered.
void make_unsearched_plan(Bytes frame, const DecodeOptions& options, Plan& plan);
/// Makes up for that, so that the damage is what `make_plan` finds.
void search_sectors(Bytes frame, const DecodeOptions& options, PlanOutline& outline);

}  // namespace cudaintra::j2k
