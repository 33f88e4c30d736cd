// The HT SigProp pass (T.814 7.4), forwards. Each group's bits depend only on the samples around
// it.
#pragma once

#include "codec/j2k/encode/blocks/block.hpp"
#include "codec/j2k/encode/blocks/stuffing.hpp"

namespace cudaintra::j2k::ht {

/// Four columns of a stripe and the samples around them, as masks with a byte for each column. A
/// sample that is not zero, but is so for the cleanup pass, becomes significant in this one.
class SigPropGroup {
 public:
  HOST_DEVICE SigPropGroup(const BlockToCode& block, const uint32_t* samples, uint32_t index) {
    const int left = static_cast<int>(index % block.pairs_across()) * kSide - 1;
    const int top = static_cast<int>(index / block.pairs_across()) * kSide - 1;
    const int bottom = lesser<int>(top + kSide + (block.is_causal ? 1 : 2), block.height);
    NO_UNROLL
    for (int y = greater(top, 0); y < bottom; ++y) {
      const uint32_t* row = samples + block.first_sample + y * block.stride;
      UNROLL
      for (int column = 0; column < kSide + 2; ++column) {
        if (left + column < 0 || left + column >= block.width) continue;
        const auto sample = load<int32_t>(row + left + column);
        const uint64_t bit = uint64_t{1} << 8 * column << (y - top);
        inside_ |= bit;
        nonzero_ |= sample != 0 ? bit : 0;
        negative_ |= sample < 0 ? bit : 0;
        significant_ |= drop_planes(sample, block.shift) != 0 ? bit : 0;
      }
    }
  }

  [[nodiscard]] HOST_DEVICE bool adds_any() const { return (added() & kOwn) != 0; }

  /// A bit for each member, and then the new samples' signs.
  [[nodiscard]] HOST_DEVICE Bits code() const {
    Bits bits, signs;
    for (uint64_t rest = members(); rest != 0; rest &= rest - 1) {
      const int at = trailing_zeros(rest);
      const uint32_t is_new = nonzero_ >> at & 1;
      bits.append(is_new, 1);
      signs.append(negative_ >> at & 1, is_new);
    }
    bits.append(signs.value, signs.count);
    return bits;
  }

 private:
  static constexpr int kSide = 4;
  static constexpr uint64_t kRowAbove = 0x010101010101, kStripe = 0x1E * kRowAbove;
  static constexpr uint64_t kOwn = 0x1E1E1E1E00;

  HOST_DEVICE static uint64_t spread_down_and_up(uint64_t mask) {
    return mask | mask << 1 | mask >> 1;
  }

  [[nodiscard]] HOST_DEVICE uint64_t added() const { return nonzero_ & ~significant_; }

  /// A new sample counts only for those that the scan reaches after it.
  [[nodiscard]] HOST_DEVICE uint64_t members() const {
    const uint64_t known = spread_down_and_up(significant_ | (added() & kRowAbove));
    const uint64_t fresh = added() & kStripe;
    const uint64_t near =
        known | (known | spread_down_and_up(fresh)) << 8 | known >> 8 | fresh << 1;
    return near & inside_ & kOwn & ~significant_;
  }

  uint64_t inside_ = 0, nonzero_ = 0, negative_ = 0, significant_ = 0;
};

}  // namespace cudaintra::j2k::ht
