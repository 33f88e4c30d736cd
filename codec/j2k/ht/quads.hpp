// The serial half of the HT cleanup pass (T.814 7.3.3 to 7.3.6): MEL and VLC give a word for each
// quad, from which the magnitudes of a whole row can be decoded in parallel.
//
// A quad's samples are numbered down its left column, then down its right one.
#pragma once

#include <span>

#include "codec/j2k/ht/codes.hpp"
#include "codec/j2k/ht/streams.hpp"

namespace cudaintra::j2k::ht {

/// Bits 15..8 are u. Bits 7..4 are e_k. Bits 3..0 are rho without e_1, which loses nothing, since
/// e_1 is part of e_k and e_k of rho.
struct Quad {
  uint16_t word;

  [[nodiscard]] HOST_DEVICE uint32_t significant() const { return (word | word >> 4) & 15; }
  [[nodiscard]] HOST_DEVICE uint32_t top_bit_known() const { return word >> 4 & 15; }
  [[nodiscard]] HOST_DEVICE uint32_t top_bit() const { return word >> 4 & ~word & 15; }
  [[nodiscard]] HOST_DEVICE int residual() const { return word >> 8; }
};

/// A block's quads in raster order, and for each a byte of what the refinement passes decode.
struct QuadGrid {
  /// `memory` has `bytes_needed`, aligned to a word.
  HOST_DEVICE QuadGrid(const CodeBlock& block, uint8_t* memory)
      : across(ceil_div<int>(block.width, 2)),
        down(ceil_div<int>(block.height, 2)),
        stride(round_up(across, 2)),
        quads(reinterpret_cast<Quad*>(memory)),
        refinements(memory + sizeof(Quad) * stride * down) {}

  static size_t bytes_needed(const CodeBlock& block) {
    const size_t count = size_t{2} * ceil_div<int>(block.width, 4) * ceil_div<int>(block.height, 2);
    return count * (sizeof(Quad) + (block.passes > 1 ? 1 : 0));
  }

  int across, down, stride;
  Quad* quads;
  /// Bits 3..0 are the next magnitude bit; bits 7..4 the sign, if that bit is a sample's first.
  uint8_t* refinements;
};

/// By row kind, then by the context above the next seven bits:
///
///     bits 15..12 rho | 11 u_off | 10..8 the codeword's length | 7..0 as in Quad
struct alignas(4) VlcTables {
  uint16_t entries[2][8 << 7];
};

constexpr VlcTables make_vlc_tables() {
  VlcTables tables{};
  for (const int kind : {0, 1}) {
    for (const uint32_t row :
         kind == 0 ? std::span<const uint32_t>(kFirstRowCodes) : kLaterRowCodes) {
      const auto digit = [row](int index) { return row >> 4 * index & 15; };
      const uint32_t rho = digit(6);
      const uint32_t length = digit(0);
      for (uint32_t bits = row >> 4 & 0xFF; bits < 128; bits += 1U << length) {
        tables.entries[kind][digit(7) << 7 | bits] = static_cast<uint16_t>(
            rho << 12 | digit(5) << 11 | length << 8 | digit(4) << 4 | (rho & ~digit(3)));
      }
    }
  }
  return tables;
}

/// Words of QuadDecoder's scratch: a bit for each of up to 1024 columns, and a word past them.
inline constexpr int kRowWords = 1024 / 32 + 1;

/// The words of its scratch lie `kStride` apart, so that on a GPU each lane has a bank.
template <int kStride>
class QuadDecoder {
 public:
  HOST_DEVICE QuadDecoder(const Cleanup& cleanup, const VlcTables& tables, uint32_t* scratch)
      : mel_(cleanup), vlc_({cleanup.bytes, cleanup.length - 2}), tables_(tables), above_(scratch) {
    vlc_.start_with_half(cleanup.byte(cleanup.length - 2));
  }

  HOST_DEVICE void decode(const QuadGrid& grid) {
    above(ceil_div(grid.across, kQuadsPerWord)) = 0;
    decode_row<true>(grid.quads, grid.across);
    for (int y = 1; y < grid.down; ++y)
      decode_row<false>(grid.quads + y * grid.stride, grid.across);
  }

 private:
  static constexpr int kQuadsPerWord = 16;

  /// The significance of the row of samples above.
  [[nodiscard]] HOST_DEVICE uint32_t& above(int word) const { return above_[word * kStride]; }

  template <bool kFirst>
  HOST_DEVICE void decode_row(Quad* quads, int across) {
    uint32_t left = 0;
    uint32_t corner = 0;
    for (int first = 0; first < across; first += kQuadsPerWord) {
      const int word = first / kQuadsPerWord;
      // From the column before the word's first to the one after its last.
      uint64_t north =
          kFirst ? 0 : corner | uint64_t{above(word)} << 1 | uint64_t{above(word + 1)} << 33;
      corner = north >> 32 & 1;
      uint32_t bottoms = 0;
      NO_UNROLL
      for (int x = first; x < lesser(first + kQuadsPerWord, across); x += 2, north >>= 4) {
        vlc_.top_up();
        const uint32_t one = read_entry<kFirst>(left, static_cast<uint32_t>(north));
        const uint32_t two =
            x + 1 < across ? read_entry<kFirst>(one >> 12, static_cast<uint32_t>(north) >> 2) : 0;
        left = two >> 12;
        bottoms |= (bottom_of(one) | bottom_of(two) << 2) << 2 * (x - first);
        const uint32_t words = (one & 0xFF) | (two & 0xFF) << 16 | read_residuals<kFirst>(one, two);
        store(quads + x, Vector<Quad, 2>{{{static_cast<uint16_t>(words)},
                                          {static_cast<uint16_t>(words >> 16)}}});
      }
      above(word) = bottoms;
    }
  }

  HOST_DEVICE static uint32_t bottom_of(uint32_t entry) {
    return (entry >> 13 & 1) | (entry >> 14 & 2);
  }

  /// 7.3.5. `left` is the previous quad's rho; `north` starts with the sample above and to the
  /// left.
  template <bool kFirst>
  HOST_DEVICE uint32_t read_entry(uint32_t left, uint32_t north) {
    const uint32_t context =
        kFirst ? (left & 1) | left >> 1
               : ((north & 3) != 0 ? 1 : 0) | (left > 3 ? 2 : 0) | ((north & 12) != 0 ? 4 : 0);
    if (context == 0 && !mel_.symbol()) return 0;
    const uint32_t entry = tables_.entries[kFirst ? 0 : 1][context << 7 | (vlc_.peek() & 0x7F)];
    vlc_.drop(static_cast<int>(entry >> 8 & 7));
    return entry;
  }

  /// 7.3.6. Returns both quads' u, each where its Quad has it.
  template <bool kFirst>
  HOST_DEVICE uint32_t read_residuals(uint32_t one, uint32_t two) {
    constexpr uint32_t kHasResidual = 1 << 11;
    if (((one | two) & kHasResidual) == 0) return 0;
    const bool is_special = kFirst && (one & two & kHasResidual) != 0;
    const uint32_t bias = is_special && mel_.symbol() ? 2 : 0;
    const uint32_t prefix1 = read_prefix((one & kHasResidual) != 0);
    const bool has_short_second = is_special && bias == 0 && prefix1 > 2;
    const uint32_t prefix2 =
        has_short_second ? 1 + vlc_.take(1) : read_prefix((two & kHasResidual) != 0);
    uint32_t u1 = prefix1 + read_suffix(prefix1);
    uint32_t u2 = prefix2 + read_suffix(prefix2);
    constexpr uint32_t kExtended = 5 + 28;
    if (greater(u1, u2) >= kExtended) {
      vlc_.top_up();
      if (u1 >= kExtended) u1 += 4 * vlc_.take(4);
      if (u2 >= kExtended) u2 += 4 * vlc_.take(4);
    }
    return (u1 + bias) << 8 | (u2 + bias) << 24;
  }

  /// Table 3: the codewords 1, 01, 001 and 000, as a digit for each value of the next three bits.
  HOST_DEVICE uint32_t read_prefix(bool is_present) {
    const uint32_t prefix = is_present ? 0x12131215U >> 4 * (vlc_.peek() & 7) & 15 : 0;
    vlc_.drop(static_cast<int>(lesser(prefix, 3U)));
    return prefix;
  }

  HOST_DEVICE uint32_t read_suffix(uint32_t prefix) {
    return vlc_.take(static_cast<int>(0x501000U >> 4 * prefix & 15));
  }

  MelDecoder mel_;
  BackwardBits<Padded<0>> vlc_;
  const VlcTables& tables_;
  uint32_t* above_;
};

}  // namespace cudaintra::j2k::ht
