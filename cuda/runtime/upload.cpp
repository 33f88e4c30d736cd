#include "cuda/runtime/upload.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>

#include "codec/task_group.hpp"

namespace cudaintra::cuda {
namespace {

/// Only the device will read the copy. Ordinary stores would fetch each line of it first, which
/// costs a third of the memory bandwidth that bounds large frames. `target` is aligned.
void copy_past_cache(uint8_t* target, std::span<const std::byte> source) {
#ifdef __SSE2__
  for (; source.size() >= 64; source = source.subspan(64), target += 64) {
    const auto* from = reinterpret_cast<const __m128i*>(source.data());
    for (int i = 0; i < 4; ++i)
      _mm_stream_si128(reinterpret_cast<__m128i*>(target) + i, _mm_loadu_si128(from + i));
  }
  _mm_sfence();
#endif
  if (!source.empty()) std::memcpy(target, source.data(), source.size());
}

}  // namespace

void Upload::stage(uint8_t* pinned) {
  staged_ = pinned;
  // One core copies a tenth of what the bus carries, so idle ones help with a large frame.
  constexpr size_t kPiece = 2 << 20;
  for (const Part& part : parts_) {
    const auto copy = [&](size_t piece) {
      const auto rest = part.bytes.subspan(piece * kPiece);
      copy_past_cache(pinned + part.offset + piece * kPiece,
                      rest.first(std::min(rest.size(), kPiece)));
    };
    part.bytes.size() > kPiece ? TaskGroup::share(ceil_div(part.bytes.size(), kPiece), copy)
                               : copy(0);
  }
}

void Upload::send(uint8_t* device, cudaStream_t stream) const {
  copy_to_device(device, staged_, size(), stream);
}

}  // namespace cudaintra::cuda
