// A warp codes a block, with a lane for each pair of quads. MEL is serial, so its symbols are kept
// for a second kernel, which has a thread for each block.
#include "codec/j2k/encode/blocks/mel.hpp"
#include "codec/j2k/encode/blocks/pairs.hpp"
#include "codec/j2k/encode/blocks/sigprop.hpp"
#include "cuda/j2k/encode/bit_ring.cuh"
#include "cuda/j2k/encode/kernels.hpp"

namespace cudaintra::cuda {
namespace {

using j2k::BlockPass;
using j2k::BlockToCode;
namespace ht = j2k::ht;

constexpr unsigned kCodingWarps = 4, kCodingThreads = kCodingWarps * kWarpSize;
/// Each has room for a window that waits, and for the most that 32 pairs add.
constexpr uint32_t kMagSgnWords = 512, kVlcWords = 128;
/// All of a block's symbols fit.
constexpr uint32_t kSymbolWords = 64;

__device__ const ht::Codewords kCodewords = ht::make_codewords();

struct WarpMemory {
  BitRing<kMagSgnWords> magsgn;
  BitRing<kVlcWords> vlc;
  BitRing<kSymbolWords> symbols;
  uint32_t edges[BlockToCode::kMostPairs];
};

/// The bits of 32 pairs in three streams fit one word, so one prefix sum serves them all.
struct StreamBits {
  static constexpr int kVlcAt = 13, kSymbolsAt = 23;

  __device__ static StreamBits of(const ht::PairCode& code) {
    uint32_t magsgn = 0;
    UNROLL
    for (const j2k::Bits bits : code.magsgn) magsgn += bits.count;
    return {magsgn | code.vlc.count << kVlcAt | code.mel.count << kSymbolsAt};
  }

  [[nodiscard]] __device__ uint32_t magsgn() const { return word % (1U << kVlcAt); }
  [[nodiscard]] __device__ uint32_t vlc() const { return word % (1U << kSymbolsAt) >> kVlcAt; }
  [[nodiscard]] __device__ uint32_t symbols() const { return word >> kSymbolsAt; }

  uint32_t word;
};

/// A lane's pairs: every 32nd in raster order.
class PairCursor {
 public:
  struct Rows {
    Vector<uint32_t, 4> at[2];
  };

  __device__ explicit PairCursor(const BlockToCode& block)
      : block_(block),
        across_(block.pairs_across()),
        x_(warp::lane() % across_),
        y_(warp::lane() / across_),
        step_x_(kWarpSize % across_),
        step_y_(kWarpSize / across_) {}

  __device__ void advance() {
    x_ += step_x_;
    y_ += step_y_ + (x_ >= across_ ? 1 : 0);
    x_ -= x_ >= across_ ? across_ : 0;
  }

  [[nodiscard]] __device__ bool is_inside() const { return 2 * y_ < block_.height; }
  /// Those of the pair's four that the block has, or more.
  [[nodiscard]] __device__ uint32_t columns() const { return block_.width - 4 * x_; }

  [[nodiscard]] __device__ Rows fetch(const uint32_t* samples) const {
    const uint32_t* upper = samples + block_.first_sample + 2 * y_ * block_.stride + 4 * x_;
    Rows rows{};
    if (is_inside()) rows.at[0] = load<Vector<uint32_t, 4>>(upper);
    if (2 * y_ + 1 < block_.height) rows.at[1] = load<Vector<uint32_t, 4>>(upper + block_.stride);
    return rows;
  }

  /// `own` is the pair's edge, among the block's.
  [[nodiscard]] __device__ ht::Surroundings surroundings(const uint32_t* own) const {
    const bool has_west = is_inside() && x_ > 0, has_north = is_inside() && y_ > 0;
    return {{has_west ? own[-1] : 0},
            {has_west && has_north ? *(own - across_ - 1) : 0},
            {has_north ? *(own - across_) : 0},
            {has_north && x_ + 1 < across_ ? *(own - across_ + 1) : 0},
            y_ == 0,
            columns() > 2};
  }

 private:
  const BlockToCode& block_;
  uint32_t across_, x_, y_, step_x_, step_y_;
};

__device__ ht::Pair make_pair(const PairCursor::Rows& rows, uint32_t columns, float scale,
                              unsigned shift) {
  int32_t samples[ht::Pair::kSamples];
  const auto fill = [&](const auto& index_of) {
    UNROLL
    for (uint32_t i = 0; i < ht::Pair::kSamples; ++i)
      samples[i] = index_of(i / 2 < columns ? rows.at[i % 2].at[i / 2] : 0);
  };
  if (scale != 0) {
    fill([scale](uint32_t sample) { return j2k::quantize(sample, scale); });
  } else {
    fill([shift](uint32_t sample) { return j2k::drop_planes(sample, shift); });
  }
  return ht::Pair(samples);
}

class CleanupPass {
 public:
  __device__ CleanupPass(const BlockToCode& block, WarpMemory& memory, uint8_t* slot)
      : block_(block),
        memory_(memory),
        slot_(slot),
        magsgn_(memory.magsgn, slot + j2k::SlotLayout(block).forward),
        vlc_(memory.vlc, slot + j2k::SlotLayout(block).vlc) {
    memory.magsgn.clear();
    memory.vlc.clear();
    memory.symbols.clear();
    if (warp::lane() == 0) memory.vlc.words[0] = ht::kVlcStart;
    vlc_.advance(ht::kVlcStartBits, false);
  }

  __device__ j2k::BlockLengths code(const uint32_t* samples, float scale) {
    PairCursor next(block_);
    PairCursor::Rows rows = next.fetch(samples);
    NO_UNROLL
    for (uint32_t first = 0; first < block_.pairs(); first += kWarpSize) {
      const PairCursor cursor = next;
      const ht::Pair pair = make_pair(rows, cursor.columns(), scale, block_.shift);
      // The next samples are on their way while these are coded.
      next.advance();
      rows = next.fetch(samples);
      uint32_t* edge = memory_.edges + first + warp::lane();
      *edge = pair.edge().word;
      warp::sync();
      const StreamBits added = put(pair, cursor.surroundings(edge), cursor.is_inside());
      const bool is_last = first + kWarpSize >= block_.pairs();
      if (is_last && vlc_.end() + added.vlc() == ht::kVlcStartBits) return {};
      symbols_ += added.symbols();
      magsgn_.advance(added.magsgn(), is_last);
      vlc_.advance(added.vlc(), is_last);
    }
    for (uint32_t i = warp::lane(); 32 * i < symbols_; i += kWarpSize)
      store(slot_ + 4 * i, memory_.symbols.words[i]);
    return {magsgn_.length(), vlc_.length(), 0, static_cast<uint16_t>(symbols_)};
  }

 private:
  /// Returns what the whole warp has added.
  __device__ StreamBits put(const ht::Pair& pair, const ht::Surroundings& around, bool is_inside) {
    if (!warp::any(pair.rho != 0 || !around.are_empty())) {
      const uint32_t quads = count_ones(warp::lanes_where(is_inside)) +
                             count_ones(warp::lanes_where(is_inside && around.has_second_quad));
      return {quads << StreamBits::kSymbolsAt};
    }
    const ht::PairCode code(pair, around, kCodewords);
    const uint32_t own = is_inside ? StreamBits::of(code).word : 0;
    const uint32_t sum = warp::running_sum(own);
    const StreamBits before{sum - own};
    memory_.magsgn.put(magsgn_.end() + before.magsgn(), code.magsgn);
    memory_.vlc.put(vlc_.end() + before.vlc(), {code.vlc});
    memory_.symbols.put(symbols_ + before.symbols(), {code.mel});
    return {warp::from_lane(sum, kWarpSize - 1)};
  }

  const BlockToCode& block_;
  WarpMemory& memory_;
  uint8_t* slot_;
  StuffedStream<j2k::MagSgnRule, kMagSgnWords> magsgn_;
  StuffedStream<j2k::VlcRule, kVlcWords> vlc_;
  uint32_t symbols_ = 0;
};

/// With a lane for each group.
__device__ uint16_t code_sigprop(const BlockToCode& block, const uint32_t* samples,
                                 BitRing<kVlcWords>& ring, uint8_t* out) {
  ring.clear();
  warp::sync();
  StuffedStream<j2k::SigPropRule, kVlcWords> stream(ring, out);
  bool adds_any = false;
  NO_UNROLL
  for (uint32_t first = 0; first < block.groups(); first += kWarpSize) {
    // One beyond the block has no samples.
    const ht::SigPropGroup group(block, samples, first + warp::lane());
    const j2k::Bits bits = group.code();
    adds_any |= group.adds_any();
    const uint32_t sum = warp::running_sum(bits.count);
    ring.put(stream.end() + sum - bits.count, {bits});
    // A zero follows the last, so that no byte of 0xFF ends the pass.
    const bool is_last = first + kWarpSize >= block.groups();
    stream.advance(warp::from_lane(sum, kWarpSize - 1) + (is_last ? 1 : 0), is_last);
  }
  return warp::any(adds_any) ? stream.length() : 0;
}

__global__ void __launch_bounds__(kCodingThreads, 6) code_blocks(const BlockPass* passes) {
  __shared__ WarpMemory memories[kCodingWarps];
  WarpMemory& memory = memories[threadIdx.x / kWarpSize];
  const BlockPass& pass = passes[blockIdx.y];
  const uint32_t index = warp::index_in_grid() * pass.every;
  if (index >= pass.count) return;
  const BlockToCode block = pass.blocks[index];
  const uint32_t* samples = pass.samples;
  uint8_t* slot = pass.slot_of(block);
  j2k::BlockLengths lengths;
  if (block.width > 0)
    lengths = CleanupPass(block, memory, slot).code(samples, pass.scale_of(index));
  if (block.has_sigprop && lengths.vlc > 0)
    lengths.sigprop =
        code_sigprop(block, samples, memory.vlc, slot + j2k::SlotLayout(block).sigprop);
  if (warp::lane() == 0) pass.lengths[index] = lengths;
}

__global__ void finish_blocks(const BlockPass* passes) {
  const BlockPass& pass = passes[blockIdx.y];
  const uint32_t index = (blockIdx.x * blockDim.x + threadIdx.x) * pass.every;
  if (index < pass.count) ht::finish_block(pass, index);
}

}  // namespace

void launch_block_coding(const BlockPass* passes, uint32_t count, uint32_t most_blocks,
                         cudaStream_t stream) {
  launch(code_blocks, dim3(ceil_div(most_blocks, kCodingWarps), count), kCodingThreads, stream,
         passes);
  launch(finish_blocks, dim3(ceil_div(most_blocks, kWarpSize), count), kWarpSize, stream, passes);
}

}  // namespace cudaintra::cuda
