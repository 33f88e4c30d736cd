#include "codec/j2k/ht/cpu_block.hpp"

#include <algorithm>

#include "codec/j2k/ht/magnitudes.hpp"
#include "codec/j2k/ht/refinement.hpp"

namespace cudaintra::j2k::ht {
namespace {

bool decode_magnitudes(const FrameView& frame, const CodeBlock& block, const QuadGrid& grid) {
  const Cleanup cleanup(frame.codestream, frame.chunks[block.first_chunk]);
  ForwardBits<Padded<0xFF>> magsgn({cleanup.bytes, cleanup.is_valid ? cleanup.prefix : 0});
  const QuadWriter writer(frame, block, grid);
  Exponents exponents[2][kRowExponents];
  for (auto& row : exponents) std::fill_n(row, grid.across + 2, 0);

  bool is_intact = true;
  for (int y = 0; y < grid.down; ++y) {
    for (int x = 0; x < grid.across; ++x) {
      const Quad quad = grid.quads[y * grid.stride + x];
      Exponents& own = exponents[1 - y % 2][x + 1];
      if (quad.word == 0 && writer.is_plain()) {
        own = 0;
        writer.write_zeros(x, y);
        continue;
      }
      const QuadBits bits(quad, &exponents[y % 2][x + 1], block);
      uint32_t values[4];
      for (int i = 0; i < 4; ++i) {
        magsgn.top_up();
        values[i] = bits.value(i, magsgn.take(bits.count(i)));
      }
      own = bits.exponents(values);
      writer.write(x, y, quad.significant(), values);
      is_intact &= bits.is_valid();
    }
  }
  return is_intact;
}

}  // namespace

bool decode_block(const FrameView& frame, const CodeBlock& block) {
  static constexpr VlcTables kTables = make_vlc_tables();
  // Three bytes for each quad of the largest block.
  Quad memory[4096 / 4 * 3 / 2];
  uint32_t scratch[kRowWords];
  const QuadGrid grid(block, reinterpret_cast<uint8_t*>(memory));
  const bool has_quads = decode_quads<1>(frame, block, grid, kTables, scratch);
  return decode_magnitudes(frame, block, grid) && has_quads;
}

}  // namespace cudaintra::j2k::ht
