#pragma once

#include "codec/j2k/encode/analysis.hpp"
#include "codec/j2k/encode/coding.hpp"
#include "codec/j2k/encode/quantizer.hpp"

namespace cudaintra::j2k {

/// All that pictures of one format have in common, under one set of settings. Each is one tile.
class EncoderPlan {
 public:
  /// Throws Error if they cannot be encoded so.
  EncoderPlan(RawFormat format, const EncodeSettings& settings);

  [[nodiscard]] const RawFormat& format() const { return format_; }
  [[nodiscard]] const EncodeSettings& settings() const { return settings_; }
  [[nodiscard]] const Quantizer& quantizer() const { return quantizer_; }
  [[nodiscard]] const BlockList& list() const { return list_; }
  [[nodiscard]] unsigned levels() const { return levels_; }
  [[nodiscard]] bool is_reversible() const {
    return settings_.mode == EncodeSettings::Mode::lossless;
  }
  [[nodiscard]] size_t picture_bytes() const;

  /// One level of one component, from 0 for the finest. With no levels, that one is a plain copy.
  /// `memory` is as the list asks.
  [[nodiscard]] AnalysisLevel analysis(unsigned level, size_t component,
                                       std::span<const Plane> planes, uint8_t* memory) const;
  [[nodiscard]] Assembly assemble(const Quantizer::Steps& steps,
                                  std::span<const BlockLengths> lengths) const;
  /// The smallest that there can be: all its samples are zero.
  [[nodiscard]] const Data& empty_frame() const { return empty_frame_; }

 private:
  struct Level {
    int width = 0, height = 0;
    uint32_t stride = 0;
    /// In samples, by orientation.
    std::array<uint64_t, 4> subbands{};
  };

  [[nodiscard]] Data main_header(const Quantizer::Steps& steps) const;
  void lay_out_levels();
  void list_blocks(const Plan& plan, const Quantizer::Steps& finest);
  void outline_packets(const CodingParameters& coding, Tile& tile);
  void aim_at_picture(AnalysisLevel& level, size_t component, std::span<const Plane> planes) const;

  RawFormat format_;
  EncodeSettings settings_;
  unsigned levels_;
  Quantizer quantizer_;
  /// By component, finest first.
  std::vector<std::vector<Level>> layout_;
  BlockList list_;
  Outline outline_;
  Data empty_frame_;
};

}  // namespace cudaintra::j2k
