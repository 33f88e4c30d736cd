// A stream that the lanes of a warp write side by side. A prefix sum tells each where its bits go.
#pragma once

#include "codec/j2k/encode/blocks/stuffing.hpp"
#include "cuda/runtime/kernel.cuh"

namespace cudaintra::cuda {

/// Shared memory that holds a stream's last bits, unstuffed. What lies beyond them is zero.
template <uint32_t kWords>
struct alignas(16) BitRing {
  __device__ uint32_t& word(uint32_t index) { return words[index % kWords]; }

  /// The whole warp calls this.
  __device__ void clear() {
    auto* pieces = reinterpret_cast<Vector<uint32_t, 4>*>(words);
    UNROLL
    for (uint32_t i = 0; i < kWords / 4; i += kWarpSize) {
      if (i + warp::lane() < kWords / 4) pieces[i + warp::lane()] = {};
    }
  }

  template <int kCount>
  __device__ void put(uint32_t position, const j2k::Bits (&pieces)[kCount]) {
    uint32_t index = position / 32, filled = position % 32, pending = 0;
    UNROLL
    for (const j2k::Bits bits : pieces) {
      const uint32_t beyond = funnel_left(0, bits.value, static_cast<int>(filled));
      pending |= bits.value << filled;
      filled += bits.count;
      if (filled < 32) continue;
      atomicOr(&word(index++), pending);
      pending = beyond;
      filled -= 32;
    }
    if (pending != 0) atomicOr(&word(index), pending);
  }

  uint32_t words[kWords];
};

/// Moves a ring's bits to device memory, a word for each lane at a time, and stuffs them on the
/// way. All lanes make each call together, and hold the same state.
template <typename Rule, uint32_t kWords>
class StuffedStream {
 public:
  __device__ StuffedStream(BitRing<kWords>& ring, uint8_t* out) : ring_(ring), out_(out) {}

  /// In bits.
  [[nodiscard]] __device__ uint32_t end() const { return end_; }

  /// Takes so many more bits that the lanes have put. Unless they are the last, only whole windows
  /// are moved.
  __device__ void advance(uint32_t bits, bool are_last) {
    end_ += bits;
    NO_UNROLL
    while (end_ - moved_ >= (are_last ? 1 : kWindowBits)) move_window();
  }

  /// In bytes, after the last bits.
  [[nodiscard]] __device__ uint16_t length() const {
    return length_ - (Rule::kEndsInOnes && last_ >> 24 == 0xFF ? 1 : 0);
  }

 private:
  static constexpr uint32_t kWindowBits = 32 * kWarpSize;

  __device__ void move_window() {
    const uint32_t lane = warp::lane(), index = moved_ / 32 + lane, bits = end_ - moved_;
    warp::sync();
    uint32_t word = funnel_right(ring_.word(index + 1), ring_.word(index), moved_ % 32);
    if (Rule::kEndsInOnes && lane >= bits / 32)
      word |= UINT32_MAX << (lane > bits / 32 ? 0 : bits % 32);
    const uint32_t gaps = open_gaps(word, bits);
    const uint32_t bytes = ceil_div(lesser(bits + gaps, kWindowBits), 8);
    if (4 * lane < bytes) store(out_ + length_ + 4 * lane, word);
    length_ += bytes;
    last_ = warp::from_lane(word, (bytes - 1) / 4) << 8 * (3 - (bytes - 1) % 4);
    moved_ += lesser(bits, kWindowBits - gaps);
    warp::sync();
    if (index < moved_ / 32) ring_.word(index) = 0;
    warp::sync();
  }

  /// Each gap moves all that follows it, so they are found one by one. Random bytes have one in
  /// two windows. Returns their number.
  __device__ uint32_t open_gaps(uint32_t& word, uint32_t bits) const {
    const int lane = warp::lane();
    uint32_t unseen = j2k::kTopBits;
    for (uint32_t count = 0;; ++count) {
      const uint32_t neighbour = warp::from_left(word), left = lane > 0 ? neighbour : last_;
      const uint32_t gaps = Rule::gaps(funnel_left(word, left, 8), word) & unseen;
      const uint32_t gap = gaps & (0 - gaps);
      const uint32_t lanes =
          warp::lanes_where(gap != 0 && 32U * lane + position_of(gap) - 7 < bits + count);
      if (lanes == 0) return count;
      const int first = position_of(lanes & (0 - lanes));
      const uint32_t kept = lane < first ? UINT32_MAX : (lane == first ? gap - 1 : 0);
      const uint32_t moved = lane == first ? ~(kept | gap) : ~kept;
      word = (word & kept) | (funnel_left(word, left, 1) & moved);
      unseen &= moved;
    }
  }

  BitRing<kWords>& ring_;
  uint8_t* out_;
  uint32_t moved_ = 0, end_ = 0, length_ = 0;
  /// Its top byte is the last one written.
  uint32_t last_ = 0;
};

}  // namespace cudaintra::cuda
