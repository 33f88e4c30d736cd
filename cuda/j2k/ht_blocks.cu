// A warp decodes its share of HT blocks in two steps. First each lane decodes what is serial in one
// block, which leaves a word for each quad. Then the warp takes the blocks in turn, a lane for each
// quad of a row, and decodes the magnitudes.
#include "codec/j2k/ht/magnitudes.hpp"
#include "codec/j2k/ht/refinement.hpp"
#include "cuda/j2k/block_shares.cuh"
#include "cuda/j2k/magsgn_ring.cuh"

namespace cudaintra::cuda {
namespace {

namespace ht = j2k::ht;

__device__ const ht::VlcTables kVlcTables = ht::make_vlc_tables();

struct MagnitudeMemory {
  uint32_t ring[MagSgnRing::kWords];
  /// Of the row above and of this one, by turns.
  ht::Exponents exponents[2][ht::kRowExponents];
};

/// A warp's shared memory, for one step and then the other.
union WarpMemory {
  uint32_t significance[ht::kRowWords * kWarpSize];
  MagnitudeMemory magnitudes;
};

__device__ MagSgnRing open_magsgn(const j2k::FrameView& frame, const j2k::CodeBlock& block,
                                  uint32_t* words) {
  const j2k::Chunk& chunk = frame.chunks[block.first_chunk];
  const ht::Cleanup cleanup(frame.codestream, chunk);
  return {frame.codestream, chunk.offset, cleanup.is_valid ? cleanup.prefix : 0, words};
}

/// The whole warp decodes one block's magnitudes, 32 quads at a time.
class MagnitudeDecoder {
 public:
  __device__ MagnitudeDecoder(const j2k::FrameView& frame, const j2k::CodeBlock& block,
                              uint8_t* quads, MagnitudeMemory& memory)
      : block_(block),
        grid_(block, quads),
        writer_(frame, block, grid_),
        ring_(open_magsgn(frame, block, memory.ring)),
        exponents_(memory.exponents) {}

  /// False, in some lane, if the block is malformed.
  __device__ bool decode() {
    for (int i = warp::lane(); i < grid_.across + 2; i += kWarpSize)
      exponents_[0][i] = exponents_[1][i] = 0;
    ht::Quad ahead = load_quad(0, 0);
    for (int y = 0; y < grid_.down; ++y) {
      warp::sync();
      for (int first = 0; first < grid_.across; first += kWarpSize) {
        const ht::Quad quad = ahead;
        const bool ends_row = first + kWarpSize >= grid_.across;
        ahead = load_quad(ends_row ? 0 : first + kWarpSize, ends_row ? y + 1 : y);
        decode_quad(quad, first + warp::lane(), y);
      }
    }
    warp::sync();
    return is_intact_;
  }

 private:
  [[nodiscard]] __device__ ht::Quad load_quad(int first, int y) const {
    const int x = first + warp::lane();
    return x < grid_.across && y < grid_.down ? grid_.quads[y * grid_.stride + x] : ht::Quad{0};
  }

  __device__ void decode_quad(ht::Quad quad, int x, int y) {
    const bool exists = x < grid_.across;
    ht::Exponents& own = exponents_[1 - y % 2][x + 1];
    if (writer_.is_plain() && !warp::any(quad.word != 0)) {
      if (exists) {
        own = 0;
        writer_.write_zeros(x, y);
      }
      return;
    }
    const ht::QuadBits bits(quad, ht::largest_exponent(&exponents_[y % 2][exists ? x + 1 : 1]),
                            block_);
    uint32_t position = ring_.take(bits.total());
    if (!exists) return;
    uint32_t values[4];
    uint64_t window = ring_.read(position);
    UNROLL
    for (int i = 0; i < 4; ++i) {
      // One read usually serves the whole quad.
      if (i > 0 && bits.total() > 32) window = ring_.read(position);
      const int count = bits.count(i);
      const uint64_t rest = window >> count;
      values[i] = bits.value(i, static_cast<uint32_t>(window ^ rest << count));
      window = rest;
      position += count;
    }
    own = bits.exponents(values);
    writer_.write(x, y, quad.significant(), values);
    is_intact_ &= bits.is_valid();
  }

  j2k::CodeBlock block_;
  ht::QuadGrid grid_;
  ht::QuadWriter writer_;
  MagSgnRing ring_;
  ht::Exponents (*exponents_)[ht::kRowExponents];
  bool is_intact_ = true;
};

__global__ void __launch_bounds__(kBlockThreads, 6)
    decode_ht_blocks(const __grid_constant__ BlockLaunch work) {
  __shared__ ht::VlcTables tables;
  __shared__ WarpMemory memories[BlockLaunch::kWarpsPerGroup];
  copy_to_shared(tables, kVlcTables);

  WarpMemory& memory = memories[threadIdx.x / kWarpSize];
  const auto quads_of = [&](int lane) {
    return work.scratch + scratch_slot(work, lane) * work.scratch_per_slot;
  };
  for (Share share = take_share(work); share.count > 0; share = take_share(work)) {
    if (const int lane = warp::lane(); lane < share.count) {
      const BlockRef ref = share.refs[lane];
      const j2k::FrameView& frame = work.frames[ref.frame].view;
      const j2k::CodeBlock& block = frame.blocks[ref.block];
      if (!ht::decode_quads<kWarpSize>(frame, block, {block, quads_of(lane)}, tables,
                                       memory.significance + lane)) {
        work.damaged[ref.frame] = 1;
      }
    }
    warp::sync();
    for (int i = 0; i < share.count; ++i) {
      const BlockRef ref = share.refs[i];
      const j2k::FrameView& frame = work.frames[ref.frame].view;
      if (!MagnitudeDecoder(frame, frame.blocks[ref.block], quads_of(i), memory.magnitudes)
               .decode()) {
        work.damaged[ref.frame] = 1;
      }
    }
  }
}

}  // namespace

void launch_ht_blocks(const BlockLaunch& work, cudaStream_t stream) {
  launch(decode_ht_blocks, work.warps / BlockLaunch::kWarpsPerGroup, kBlockThreads, stream, work);
}

}  // namespace cudaintra::cuda
