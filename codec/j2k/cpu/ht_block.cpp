#include "codec/j2k/cpu/ht_block.hpp"

#include <algorithm>
#include <bit>

#include "codec/base/wide_vectors.hpp"
#include "codec/j2k/blocks/ht/deep.hpp"
#include "codec/j2k/blocks/ht/refinement.hpp"

namespace cudaintra::j2k::ht {
namespace {

/// A block's MagSgn bits with the stuffing removed, so that reading them needs no branch.
class MagSgnBits {
 public:
  explicit MagSgnBits(const Cleanup& cleanup) {
    const Bytes source(cleanup.bytes, cleanup.is_valid ? cleanup.prefix : 0);
    uint64_t pending = 0;
    bool after_ff = false;
    for (size_t i = 0; i < source.size() && end_ < kMostBits;) {
      // Four bytes at once, if none of them is 0xFF or follows one.
      const uint32_t word = i + 4 <= source.size() && !after_ff ? load<uint32_t>(&source[i]) : ~0U;
      const bool is_plain = ((~word - 0x01010101) & word & 0x80808080) == 0;
      const unsigned count = is_plain ? 32 : 8 - (after_ff ? 1 : 0);
      pending |= uint64_t{is_plain ? word : source[i] & ((1U << count) - 1)} << end_ % 8;
      after_ff = !is_plain && source[i] == 0xFF;
      i += is_plain ? 4 : 1;
      store(&bytes_[end_ / 8], pending);
      pending >>= (end_ % 8 + count) / 8 * 8;
      end_ += count;
    }
    store(&bytes_[end_ / 8], pending | ~uint64_t{0} << end_ % 8);
    store(&bytes_[end_ / 8 + 8], ~uint64_t{0});
  }

  /// The 32 bits from a position on. Past the end they are ones.
  [[nodiscard]] uint32_t at(size_t position) const {
    position = std::min(position, end_);
    return load<uint64_t>(&bytes_[position / 8]) >> position % 8;
  }

 private:
  static constexpr size_t kMostBits = size_t{kMostQuads} * 4 * 32;
  size_t end_ = 0;
  uint8_t bytes_[kMostBits / 8 + 32];
};

/// `bit_width(value)`, or 2 if that is more, in operations that vectorise.
int exponent_from_two(uint32_t value) {
  const uint32_t half = value >> 1 | 1;
  // With its second bit cleared, it cannot round up to the next power of two.
  const auto rounded = static_cast<float>(static_cast<int32_t>(half & ~(half >> 1)));
  return (std::bit_cast<int32_t>(rounded) >> 23) - 127 + 2;
}

/// Decodes a row of quads in steps, of which only finding the bits is not vectorised.
class MagnitudeDecoder {
 public:
  MagnitudeDecoder(const FrameView& frame, const CodeBlock& block, const QuadGrid& grid)
      : block_(block),
        grid_(grid),
        quad_writer_(frame, block, grid),
        writer_(block, frame.subbands[block.subband], frame.coefficients),
        magsgn_({frame.codestream, frame.chunks[block.first_chunk]}) {}

  /// False if the block is malformed.
  bool decode() {
    clear_row_above();
    uint32_t invalid = 0;
    for (int y = 0; y < grid_.down; ++y) {
      const Quad* quads = grid_.quads + ptrdiff_t{y} * grid_.stride;
      if (quad_writer_.is_plain() && is_empty(quads)) {
        write_zeros(y);
        continue;
      }
      invalid |= count_bits(quads);
      most_bits_ <= 32 ? find_bits_by_quad() : find_bits_by_sample();
      make_values(quads);
      quad_writer_.is_plain() ? write_plain(quads, y) : write_refined(quads, y);
    }
    return invalid == 0;
  }

 private:
  static constexpr int kRow = 1024 / 2;

  void clear_row_above() {
    std::fill_n(lower_left_, grid_.across + 2, 0);
    std::fill_n(lower_right_, grid_.across + 2, 0);
  }

  [[nodiscard]] bool is_empty(const Quad* quads) const {
    uint16_t any = 0;
    for (int x = 0; x < grid_.across; ++x) any |= quads[x].word;
    return any == 0;
  }

  void write_zeros(int y) {
    clear_row_above();
    for (int row = 2 * y; row < lesser<int>(2 * y + 2, block_.height); ++row)
      writer_.clear_row(row);
  }

  uint32_t count_bits(const Quad* __restrict quads) {
    uint32_t invalid = 0, most_bits = 0;
    for (int x = 0; x < grid_.across; ++x) {
      largest_[x] = exponent_from_two(lower_right_[x] | lower_left_[x + 1] | lower_right_[x + 1] |
                                      lower_left_[x + 2]);
      const QuadBits bits(quads[x], largest_[x], block_);
      counts_[x] = bits.counts();
      totals_[x] = bits.total();
      most_bits = greater(most_bits, bits.total());
      invalid |= bits.is_valid() ? 0 : 1;
    }
    most_bits_ = most_bits;
    return invalid;
  }

  /// For rows in which one read serves a whole quad.
  void find_bits_by_quad() {
    size_t position = position_;
    for (int x = 0; x < grid_.across; ++x) {
      values_[0][x] = magsgn_.at(position);
      position += totals_[x];
    }
    position_ = position;
    for (int x = 0; x < grid_.across; ++x) {
      // A count of 32 leaves no bits to the later samples, so they may be anything.
      for (int i = 1; i < 4; ++i)
        values_[i][x] = values_[i - 1][x] >> (counts_[x] >> 8 * (i - 1) & 31);
    }
  }

  void find_bits_by_sample() {
    size_t position = position_;
    for (int x = 0; x < grid_.across; ++x) {
      uint32_t counts = counts_[x];
      for (auto& sample : values_) {
        sample[x] = magsgn_.at(position);
        position += counts & 0xFF;
        counts >>= 8;
      }
    }
    position_ = position;
  }

  void make_values(const Quad* __restrict quads) {
    for (int x = 0; x < grid_.across; ++x) {
      const QuadBits bits(quads[x], largest_[x], block_);
      for (int i = 0; i < 4; ++i) {
        // In two shifts, since the count may be 32.
        const int count = bits.count(i);
        values_[i][x] = bits.value(i, values_[i][x] & ~(~0U << count / 2 << (count - count / 2)));
      }
      lower_left_[x + 1] = values_[1][x];
      lower_right_[x + 1] = values_[3][x];
    }
  }

  void write_plain(const Quad* __restrict quads, int y) {
    for (int row = 0; row < lesser(2, block_.height - 2 * y); ++row) {
      for (int x = 0; x < grid_.across; ++x) {
        for (int column = 0; column < 2; ++column) {
          const int sample = 2 * column + row;
          const uint32_t value = values_[sample][x];
          const uint32_t is_significant = quads[x].significant() >> sample & 1;
          magnitudes_[2 * x + column] =
              cleanup_magnitude(value, block_.cleanup_plane) & -is_significant;
          signs_[2 * x + column] = value & 1;
        }
      }
      writer_.write_row(2 * y + row, magnitudes_, signs_);
    }
  }

  void write_refined(const Quad* quads, int y) const {
    for (int x = 0; x < grid_.across; ++x) {
      quad_writer_.write(x, y, quads[x].significant(),
                         {values_[0][x], values_[1][x], values_[2][x], values_[3][x]});
    }
  }

  const CodeBlock block_;
  const QuadGrid grid_;
  const QuadWriter quad_writer_;
  const CoefficientWriter writer_;
  const MagSgnBits magsgn_;
  size_t position_ = 0;
  /// The values along the bottom of the row above, after a zero.
  uint32_t lower_left_[kRow + 2], lower_right_[kRow + 2];
  int largest_[kRow];
  uint32_t most_bits_ = 0;
  uint32_t counts_[kRow], totals_[kRow], values_[4][kRow];
  uint32_t magnitudes_[2 * kRow], signs_[2 * kRow];
};

}  // namespace

bool decode_block(const FrameView& frame, const CodeBlock& block) {
  static constexpr VlcTables kTables = make_vlc_tables();
  // Three bytes for each quad.
  alignas(QuadRun) Quad memory[kMostQuads * 3 / 2];
  uint32_t scratch[kRowWords];
  const QuadGrid grid(block, reinterpret_cast<uint8_t*>(memory));
  return with_wide_vectors([&] {
    const bool has_quads = decode_quads<1>(frame, block, grid, kTables, scratch);
    if (frame.subbands[block.subband].deep)
      return DeepMagnitudes(frame, block, grid).decode() && has_quads;
    return MagnitudeDecoder(frame, block, grid).decode() && has_quads;
  });
}

}  // namespace cudaintra::j2k::ht
