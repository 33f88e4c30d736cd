// The marker segments of T.800 Annex A that say how an image was coded, checked as they are read.
#pragma once

#include <array>
#include <vector>

#include "codec/base/rect.hpp"
#include "codec/image/image.hpp"

namespace cudaintra::j2k {

inline constexpr unsigned kMaxLevels = 32;

struct MarkerSegment {
  uint16_t marker = 0;
  /// After the length field.
  Bytes body;
};

/// SIZ.
struct ImageSize {
  struct Sampling {
    SampleType type;
    uint8_t dx = 1, dy = 1;
  };

  uint16_t capabilities = 0;
  Rect area;
  uint64_t tile_x0 = 0, tile_y0 = 0, tile_width = 0, tile_height = 0;
  uint64_t tiles_across = 0, tiles_down = 0;
  std::vector<Sampling> components;

  [[nodiscard]] size_t tiles() const { return tiles_across * tiles_down; }
  /// In columns and rows of tiles.
  [[nodiscard]] Rect tile_grid() const { return {0, 0, tiles_across, tiles_down}; }
  [[nodiscard]] Rect tile_area(size_t index) const;
};

ImageSize read_image_size(Bytes body);

/// Ssiz, and the JP2 fields coded like it.
SampleType read_sample_type(uint8_t field);

enum class Progression : uint8_t { lrcp, rlcp, rpcl, pcrl, cprl };

/// One POC entry, or all of a tile's packets. Ends are exclusive.
struct ProgressionVolume {
  Progression order = Progression::lrcp;
  unsigned first_resolution = 0, end_resolution = kMaxLevels + 1;
  unsigned first_component = 0, end_component = 0;
  unsigned end_layer = 0;
};

/// SPcod and SPcoc.
struct CodingStyle {
  uint8_t levels = 0;
  uint8_t log_block_width = 0, log_block_height = 0;
  /// Bits of `block_style`.
  uint8_t block_style = 0;
  bool reversible = false;
  /// For each resolution, PPy above PPx.
  std::array<uint8_t, kMaxLevels + 1> precinct_sizes{};
};

/// QCD and QCC.
struct Quantization {
  enum class Style : uint8_t { none, derived, expounded };
  struct Step {
    int exponent = 0, mantissa = 0;
  };

  Style style = Style::none;
  uint8_t guard_bits = 0;
  Bytes steps;

  /// Of the subband with this index: LL, then HL, LH and HH of each resolution.
  [[nodiscard]] Step step(unsigned subband) const;
};

struct ComponentParameters {
  CodingStyle coding;
  Quantization quantization;
  uint8_t roi_shift = 0;
};

/// What the main header says, or a tile's header on top of it.
struct CodingParameters {
  Progression order = Progression::lrcp;
  uint16_t layers = 0;
  bool component_transform = false;
  bool has_eph = false;
  std::vector<ComponentParameters> components;
  std::vector<ProgressionVolume> volumes;

  /// Applies one header's segments with the precedence of A.6, whatever their order.
  void apply(std::span<const MarkerSegment> segments);
  [[nodiscard]] unsigned fewest_levels() const;
};

}  // namespace cudaintra::j2k
