// The headers of a codestream (T.832 8.2 to 8.6), checked.
#pragma once

#include <array>
#include <vector>

#include "codec/jxr/syntax/bit_reader.hpp"

namespace cudaintra::jxr {

/// The standard has normalisation weights for no more (Table 116).
inline constexpr unsigned kMaxComponents = 16;
inline constexpr unsigned kMacroblockSize = 16;
/// Keeps a plane's sample indices within 32 bits.
inline constexpr uint64_t kMaxCodedPixels = uint64_t{1} << 31;

/// Tables 22, 23 and 28.
enum class OutputColor : uint8_t { y, yuv420, yuv422, yuv444, cmyk, cmyk_direct, n, rgb, rgbe };
enum class BitDepth : uint8_t {
  white1,
  u8,
  u16,
  s16,
  f16,
  s32 = 6,
  f32,
  u5,
  u10,
  u565,
  black1 = 15
};
enum class InternalColor : uint8_t { y, yuv420, yuv422, yuv444, yuvk, n = 6 };

enum Band : uint8_t { kDc, kLowpass, kHighpass, kFlexbits, kBandCount };

/// A quantisation parameter for each component.
using QpSet = std::array<uint8_t, kMaxComponents>;

struct PlaneHeader {
  InternalColor color = InternalColor::y;
  uint8_t components = 1;
  /// How many are present, from DC up.
  uint8_t bands = 0;
  bool is_scaled = false;
  uint8_t centering_x = 0, centering_y = 0;
  uint8_t shift_bits = 0, mantissa_bits = 0;
  int8_t exponent_bias = 0;
  /// By band. If false, each tile has its own parameters.
  std::array<bool, kFlexbits> is_uniform{};
  std::array<QpSet, kFlexbits> qps{};

  [[nodiscard]] bool is_subsampled() const {
    return color == InternalColor::yuv420 || color == InternalColor::yuv422;
  }
  /// The three components share their code words.
  [[nodiscard]] bool is_yuv() const { return is_subsampled() || color == InternalColor::yuv444; }
  /// The luma and first two chroma components choose the direction of prediction together.
  [[nodiscard]] bool has_chroma() const { return is_yuv() || color == InternalColor::yuvk; }

  /// The 4x4 blocks of a macroblock.
  [[nodiscard]] unsigned blocks_across(unsigned component) const {
    return component > 0 && is_subsampled() ? 2 : 4;
  }
  [[nodiscard]] unsigned blocks_down(unsigned component) const {
    return component > 0 && color == InternalColor::yuv420 ? 2 : 4;
  }
  [[nodiscard]] unsigned blocks(unsigned component) const {
    return blocks_across(component) * blocks_down(component);
  }
  [[nodiscard]] unsigned all_blocks() const { return blocks(0) + (components - 1) * blocks(1); }
};

struct Codestream {
  bool is_hd_photo = false, has_hard_tiles = false, is_frequency_order = false;
  bool has_index_table = false, trims_flexbits = false;
  /// From later editions of T.832, which the first has as reserved bits.
  bool is_red_first = false, is_premultiplied = false;
  uint8_t orientation = 0, overlap = 0;
  OutputColor color = OutputColor::y;
  BitDepth depth = BitDepth::u8;
  /// The window, in pixels. It starts before the first tile once tiles have been trimmed away.
  int32_t left = 0, top = 0;
  uint32_t width = 0, height = 0;
  /// Where each column and row of tiles starts and the last one ends, in macroblocks.
  std::vector<uint32_t> tile_columns, tile_rows;
  /// The primary image plane, and the alpha image plane if it is interleaved.
  std::vector<PlaneHeader> planes;
  /// What follows the image plane headers.
  Bytes body;

  [[nodiscard]] uint32_t macroblocks_across() const { return tile_columns.back(); }
  [[nodiscard]] uint32_t macroblocks_down() const { return tile_rows.back(); }
  [[nodiscard]] size_t macroblocks() const {
    return size_t{macroblocks_across()} * macroblocks_down();
  }
  [[nodiscard]] size_t tiles() const { return (tile_columns.size() - 1) * (tile_rows.size() - 1); }
  [[nodiscard]] unsigned packets_per_tile() const {
    return is_frequency_order ? planes[0].bands : 1;
  }
  /// Without alpha.
  [[nodiscard]] unsigned output_components() const;
  /// Of an output component. Alpha has the type of the first.
  [[nodiscard]] SampleType sample_type(unsigned component) const;
};

bool is_codestream(Bytes bytes);

/// Throws Error.
Codestream read_headers(Bytes bytes);

/// False if the mode is a reserved one.
bool read_qp_set(BitReader& reader, unsigned components, QpSet& qps);

struct Packet {
  /// To the end of the codestream. Empty if the packet would start beyond it.
  Bytes bytes;
  /// The index table says that the encoder wrote no such packet.
  bool is_omitted = false;
};

/// Each tile's packets, tile after tile. Throws Error.
void read_index_table(const Codestream& stream, std::vector<Packet>& packets);

}  // namespace cudaintra::jxr
