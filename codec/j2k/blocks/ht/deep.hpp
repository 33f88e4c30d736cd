// The magnitudes of an HT block whose coefficients pass 32 bits (T.814 7.3.7, 7.3.8 and 7.6). Such
// blocks are rare, so one thread decodes each, a sample at a time.
#pragma once

#include "codec/j2k/blocks/ht/magnitudes.hpp"

namespace cudaintra::j2k::ht {

class DeepMagnitudes {
 public:
  HOST_DEVICE DeepMagnitudes(const FrameView& frame, const CodeBlock& block, const QuadGrid& grid)
      : block_(block),
        grid_(grid),
        cleanup_(frame.codestream, frame.chunks[block.first_chunk]),
        first_(first_sample(block, frame.subbands[block.subband], frame.coefficients)),
        stride_(frame.subbands[block.subband].plane.stride) {}

  /// After the quads. False if the block is malformed.
  HOST_DEVICE bool decode() {
    Exponents row[kRowExponents] = {};
    bool is_intact = true;
    for (int y = 0; y < grid_.down; ++y) {
      Exponents above_left = 0;
      for (int x = 0; x < grid_.across; ++x) {
        const Exponents above[3] = {above_left, row[x + 1], row[x + 2]};
        const Quad quad = grid_.quads[y * grid_.stride + x];
        const QuadBits bits(quad, largest_exponent(above + 1), block_);
        is_intact &= bits.is_valid();
        above_left = row[x + 1];
        row[x + 1] = decode_quad(x, y, quad, bits);
      }
    }
    return is_intact;
  }

 private:
  HOST_DEVICE Exponents decode_quad(int x, int y, Quad quad, const QuadBits& bits) {
    const uint32_t refinement = block_.passes > 1 ? grid_.refinements[y * grid_.stride + x] : 0;
    int exponents = 0;
    NO_UNROLL
    for (int i = 0; i < 4; ++i) {
      const bool is_significant = (quad.significant() >> i & 1) != 0;
      const int count = bits.count(i);
      const uint64_t value = take(count) | uint64_t{quad.top_bit() >> i & 1} << count;
      if (is_significant && i % 2 == 1) exponents |= bit_width(value | 1) << 4 * (i - 1);
      const uint64_t magnitude = refined_magnitude(block_.cleanup_plane, block_.passes,
                                                   is_significant, value, refinement >> i & 1) >>
                                 1;
      const bool is_negative = ((value | refinement >> (4 + i)) & 1) != 0;
      write(2 * x + i / 2, 2 * y + i % 2, is_negative ? 0 - magnitude : magnitude);
    }
    return static_cast<Exponents>(exponents);
  }

  /// From MagSgn, which goes on with ones past its end.
  HOST_DEVICE uint64_t take(int count) {
    while (held_ < count) {
      const uint32_t byte = next_ < cleanup_.prefix ? cleanup_.byte(next_) : 0xFF;
      const int size = follows_ff_ ? 7 : 8;
      bits_ |= uint64_t{byte & ((1U << size) - 1)} << held_;
      held_ += size;
      follows_ff_ = byte == 0xFF;
      ++next_;
    }
    const uint64_t taken = bits_ & ((uint64_t{1} << count) - 1);
    bits_ >>= count;
    held_ -= count;
    return taken;
  }

  HOST_DEVICE static int bit_width(uint64_t value) {
    const auto high = static_cast<uint32_t>(value >> 32);
    return high != 0 ? 64 - leading_zeros(high) : 32 - leading_zeros(static_cast<uint32_t>(value));
  }

  HOST_DEVICE void write(int x, int y, uint64_t coefficient) const {
    if (x < block_.width && y < block_.height)
      store(first_ + (size_t{stride_} * y + x) * sizeof(coefficient), coefficient);
  }

  const CodeBlock& block_;
  QuadGrid grid_;
  Cleanup cleanup_;
  uint8_t* first_;
  uint32_t stride_, next_ = 0;
  uint64_t bits_ = 0;
  int held_ = 0;
  bool follows_ff_ = false;
};

}  // namespace cudaintra::j2k::ht
