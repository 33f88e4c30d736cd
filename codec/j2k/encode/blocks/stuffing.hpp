// Some bytes carry only seven bits, so that no marker can arise (T.800 B.10.1, T.814 7.1).
#pragma once

#include "codec/base/portable.hpp"

namespace cudaintra::j2k {

/// At most 32, and none above them.
struct Bits {
  uint32_t value = 0, count = 0;

  HOST_DEVICE void append(uint32_t more, uint32_t more_count) {
    value |= more << count;
    count += more_count;
  }
};

/// Packet headers and MEL fill each byte from the top.
template <typename Iterator>
class HighFirstWriter {
 public:
  HOST_DEVICE explicit HighFirstWriter(Iterator out) : out_(out) {}

  /// As in Bits.
  HOST_DEVICE void put(uint32_t value, unsigned count) {
    pending_ = pending_ << count | value;
    for (count_ += count; count_ >= width_;) {
      count_ -= width_;
      const auto byte = static_cast<uint8_t>(pending_ >> count_ & ((1U << width_) - 1));
      *out_++ = byte;
      width_ = byte == 0xFF ? 7 : 8;
    }
  }

  /// The last byte is never 0xFF. Returns its end.
  HOST_DEVICE Iterator finish() {
    if (count_ > 0 || width_ == 7) put(0, width_ - count_);
    return out_;
  }

 private:
  Iterator out_;
  uint64_t pending_ = 0;
  unsigned count_ = 0, width_ = 8;
};

// The other streams fill each byte from the bottom. They are packed whole and stuffed afterwards,
// four bytes at a time. Given a `word` and the bytes `before` each of its own, a rule's `gaps` are
// the top bits that must be left empty. Only the first counts, since it moves all that follows.

inline constexpr uint32_t kTopBits = 0x80808080;

HOST_DEVICE uint32_t has_seven_ones(uint32_t bytes) {
  return ((bytes & ~kTopBits) + 0x01010101) & kTopBits;
}

struct SigPropRule {
  static constexpr bool kEndsInOnes = false;

  HOST_DEVICE static uint32_t gaps(uint32_t before, uint32_t /*word*/) {
    return has_seven_ones(before) & before;
  }
};

/// Decoders supply ones beyond its end, so a last 0xFF is left out.
struct MagSgnRule : SigPropRule {
  static constexpr bool kEndsInOnes = true;
};

/// After a byte above 0x8F, seven ones close the next.
struct VlcRule {
  static constexpr bool kEndsInOnes = false;

  HOST_DEVICE static uint32_t gaps(uint32_t before, uint32_t word) {
    return ((before & 0x70707070) + 0x70707070) & before & has_seven_ones(word);
  }
};

}  // namespace cudaintra::j2k
