// The HT cleanup pass (T.814 7.3), forwards. An encoder knows every sample, so the code of a pair
// of quads depends on nothing but the samples around it, and all pairs can be coded at once.
#pragma once

#include <bit>

#include "codec/j2k/blocks/ht/codes.hpp"
#include "codec/j2k/encode/blocks/stuffing.hpp"

namespace cudaintra::j2k::ht {

/// CxtVLC codewords, for the first row of quads and for the others. The index is the context, then
/// rho, then the samples that reach the bound, which are none if u is zero.
///
///     bits 15..12 e_k, the samples whose top bit the word gives | 10..8 its length | 6..0 the word
struct Codewords {
  static constexpr unsigned kCount = 8 << 8;
  uint16_t words[2 * kCount];
};

constexpr void keep_cheapest(uint32_t row, uint16_t* words) {
  const auto digit = [row](int index) { return row >> 4 * index & 15; };
  const auto cost = [](uint32_t word) { return int(word >> 8 & 7) - std::popcount(word >> 12); };
  const uint32_t word = digit(4) << 12 | digit(0) << 8 | (row >> 4 & 0x7F);
  for (unsigned reaching = 0; reaching < 16; ++reaching) {
    if ((reaching != 0) != (digit(5) != 0) || (reaching & digit(4)) != digit(3)) continue;
    uint16_t& best = words[digit(7) << 8 | digit(6) << 4 | reaching];
    if (best == 0 || cost(word) < cost(best)) best = static_cast<uint16_t>(word);
  }
}

constexpr Codewords make_codewords() {
  Codewords table{};
  for (const uint32_t row : kFirstRowCodes) keep_cheapest(row, table.words);
  for (const uint32_t row : kLaterRowCodes) keep_cheapest(row, table.words + Codewords::kCount);
  return table;
}

/// With its length's place, which is filled in last, these ones start VLC.
inline constexpr uint32_t kVlcStart = 0xFFF, kVlcStartBits = 12;

/// What a pair shows its neighbours: its lower samples' exponents, and its second quad's rho.
struct Edge {
  static constexpr int kFieldBits = 6;
  uint32_t word = 0;

  [[nodiscard]] HOST_DEVICE uint32_t exponent(int column) const {
    return word >> kFieldBits * column & ((1U << kFieldBits) - 1);
  }
  [[nodiscard]] HOST_DEVICE uint32_t rho() const { return word >> kFieldBits * 4; }
};

/// Zero outside the block.
struct Surroundings {
  Edge west, north_west, north, north_east;
  bool is_first_row = false, has_second_quad = true;

  [[nodiscard]] HOST_DEVICE bool are_empty() const {
    return (west.word | north_west.word | north.word | north_east.word) == 0;
  }
};

/// Eight samples, column by column.
struct Pair {
  static constexpr int kSamples = 8;

  HOST_DEVICE explicit Pair(const int32_t (&samples)[kSamples]) {
    UNROLL
    for (int i = 0; i < kSamples; ++i) {
      values[i] = samples[i] > 0 ? 2 * samples[i] - 2 : greater(~(2 * samples[i]), 0);
      rho |= samples[i] != 0 ? 1U << i : 0;
    }
  }

  HOST_DEVICE static uint32_t exponent_of(uint32_t value) { return 32 - leading_zeros(value | 1); }

  [[nodiscard]] HOST_DEVICE Edge edge() const {
    uint32_t word = rho >> 4 << Edge::kFieldBits * 4;
    UNROLL
    for (int i = 1; i < kSamples; i += 2)
      word |= (exponent_of(values[i]) & (0 - (rho >> i & 1))) << Edge::kFieldBits * (i / 2);
    return {word};
  }

  /// MagSgn values: twice the magnitude less one, plus the sign.
  uint32_t values[kSamples];
  uint32_t rho = 0;
};

/// A pair's part of each stream.
class PairCode {
 public:
  HOST_DEVICE PairCode(const Pair& pair, const Surroundings& around, const Codewords& table) {
    const uint16_t* words = table.words + (around.is_first_row ? 0 : Codewords::kCount);
    const uint32_t above[] = {around.north_west.exponent(3), around.north.exponent(0),
                              around.north.exponent(1),      around.north.exponent(2),
                              around.north.exponent(3),      around.north_east.exponent(0)};
    const uint32_t first = context(around.west.rho(), above, around.is_first_row);
    const uint32_t second =
        around.has_second_quad ? context(pair.rho & 15, above + 2, around.is_first_row) : 0;
    if (first == 0) mel.append((pair.rho & 15) != 0 ? 1 : 0, 1);
    if (second == 0 && around.has_second_quad) mel.append(pair.rho > 15 ? 1 : 0, 1);
    const uint32_t one = put_quad<0>(pair, above, words + (first << 8));
    const uint32_t two = put_quad<4>(pair, above + 2, words + (second << 8));
    put_residuals(one, two, around.is_first_row);
  }

  Bits vlc, mel;
  Bits magsgn[Pair::kSamples];

 private:
  /// Table 3. A residual of zero has no bits.
  struct Residual {
    HOST_DEVICE explicit Residual(uint32_t u)
        : prefix{u <= 2 ? u : (u <= 4 ? 4U : 0U), lesser(u, 3U)},
          suffix{u <= 2 ? 0 : u - (u <= 4 ? 3 : 5), u <= 2 ? 0U : (u <= 4 ? 1U : 5U)} {}
    Bits prefix, suffix;
  };

  /// 7.3.5. `north` has four exponents, from the one above and to the left.
  HOST_DEVICE static uint32_t context(uint32_t left, const uint32_t* north, bool is_first_row) {
    if (is_first_row) return (left & 1) | left >> 1;
    return ((north[0] | north[1]) != 0 ? 1 : 0) | (left > 3 ? 2 : 0) |
           ((north[2] | north[3]) != 0 ? 4 : 0);
  }

  /// All of it but its residual, which it returns.
  template <int kFirst>
  HOST_DEVICE uint32_t put_quad(const Pair& pair, const uint32_t* north, const uint16_t* words) {
    const uint32_t* values = pair.values + kFirst;
    const uint32_t rho = pair.rho >> kFirst & 15;
    const uint32_t highest = greater(greater(north[0], north[1]), greater(north[2], north[3]));
    const uint32_t kappa = greater((rho & (rho - 1)) != 0 ? highest : 0, 2U) - 1;
    const uint32_t bound =
        greater(Pair::exponent_of(values[0] | values[1] | values[2] | values[3]), kappa);
    uint32_t reaching = 0;
    UNROLL
    for (int i = 0; i < 4; ++i) reaching |= values[i] >> (bound - 1) << i;
    const uint32_t word = load<uint16_t>(words + (rho << 4 | (bound > kappa ? reaching : 0)));
    vlc.append(word & 0x7F, word >> 8 & 7);
    UNROLL
    for (int i = 0; i < 4; ++i) {
      const uint32_t count = (rho >> i & 1) * bound - (word >> (12 + i) & 1);
      magsgn[kFirst + i] = {values[i] & ((1U << count) - 1), count};
    }
    return bound - kappa;
  }

  /// 7.3.6.
  HOST_DEVICE void put_residuals(uint32_t one, uint32_t two, bool is_first_row) {
    const bool are_joined = is_first_row && one > 0 && two > 0;
    const uint32_t offset = are_joined && one > 2 && two > 2 ? 2 : 0;
    const Residual first(one - offset);
    Residual second(two - offset);
    if (are_joined) {
      mel.append(offset / 2, 1);
      if (one > 2 && two <= 2) second.prefix = {two - 1, 1};
    }
    vlc.append(first.prefix.value, first.prefix.count);
    vlc.append(second.prefix.value, second.prefix.count);
    vlc.append(first.suffix.value, first.suffix.count);
    vlc.append(second.suffix.value, second.suffix.count);
  }
};

}  // namespace cudaintra::j2k::ht
