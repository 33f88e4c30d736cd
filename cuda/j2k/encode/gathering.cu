// Puts a frame together in device memory, so that one copy takes it to where it is handed out.
#include "cuda/j2k/encode/kernels.hpp"
#include "cuda/runtime/kernel.cuh"

namespace cudaintra::cuda {
namespace {

constexpr unsigned kGatheringWarps = 4;

/// A warp copies `count` bytes, of which `byte` gives each.
template <typename Byte>
__device__ void copy_bytes(uint8_t* target, uint32_t count, const Byte& byte) {
  constexpr uint32_t kInFlight = 8;
  NO_UNROLL
  for (uint32_t first = warp::lane(); first < count; first += kInFlight * kWarpSize) {
    uint8_t bytes[kInFlight];
    UNROLL
    for (uint32_t i = 0; i < kInFlight; ++i)
      bytes[i] = byte(lesser(first + i * kWarpSize, count - 1));
    UNROLL
    for (uint32_t i = 0; i < kInFlight; ++i) {
      if (first + i * kWarpSize < count) store(target + first + i * kWarpSize, bytes[i]);
    }
  }
}

/// A warp takes a block, or one of the literals that follow those.
__global__ void gather(const Gathering* frames) {
  const Gathering& work = frames[blockIdx.y];
  const uint32_t index = warp::index_in_grid();
  const auto from = [](const uint8_t* source) {
    return [source](uint32_t i) { return load<uint8_t>(source + i); };
  };
  if (index >= work.pass.count) {
    if (index - work.pass.count >= work.literal_count) return;
    const auto [source, target, length] = work.literals[index - work.pass.count];
    return copy_bytes(work.frame + target, length, from(work.bytes + source));
  }
  const j2k::BlockLengths lengths = work.pass.lengths[index];
  const j2k::BlockToCode block = work.pass.blocks[index];
  const j2k::SlotLayout layout(block);
  const uint8_t *slot = work.pass.slot_of(block), *vlc_end = slot + layout.vlc + lengths.vlc;
  uint8_t* target = work.frame + work.targets[index];
  copy_bytes(target, lengths.forward, from(slot + layout.forward));
  copy_bytes(target + lengths.forward, lengths.vlc,
             [vlc_end](uint32_t i) { return load<uint8_t>(vlc_end - 1 - i); });
  copy_bytes(target + lengths.cleanup(), lengths.sigprop, from(slot + layout.sigprop));
}

}  // namespace

void launch_gathering(const Gathering* frames, uint32_t count, uint32_t most_pieces,
                      cudaStream_t stream) {
  launch(gather, dim3(ceil_div(most_pieces, kGatheringWarps), count), kGatheringWarps * kWarpSize,
         stream, frames);
}

}  // namespace cudaintra::cuda
