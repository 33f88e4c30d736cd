#include "cuda/runtime/upload.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>

#include "codec/engine/task_group.hpp"

namespace cudaintra::cuda {
namespace {

#ifdef __SSE2__
constexpr size_t kLine = 64;

void stream_line(uint8_t* target, const std::byte* source) {
  for (int i = 0; i < 4; ++i) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(target) + i,
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(source) + i));
  }
}

/// Only the device will read the copy. Ordinary stores would fetch each line of it first, which
/// costs a third of the memory bandwidth that bounds large frames. `target` is aligned.
void copy_past_cache(uint8_t* target, std::span<const std::byte> source) {
  // A core prefetches only within a page, so several pages are read side by side.
  constexpr size_t kPage = 4096, kGroup = 8 * kPage;
  for (; source.size() >= kGroup; source = source.subspan(kGroup), target += kGroup) {
    for (size_t line = 0; line < kPage; line += kLine) {
      for (size_t at = line; at < kGroup; at += kPage) {
        __builtin_prefetch(source.data() + std::min(at + kGroup, source.size()), 0, 2);
        stream_line(target + at, source.data() + at);
      }
    }
  }
  for (; source.size() >= kLine; source = source.subspan(kLine), target += kLine)
    stream_line(target, source.data());
  _mm_sfence();
  if (!source.empty()) std::memcpy(target, source.data(), source.size());
}
#else
void copy_past_cache(uint8_t* target, std::span<const std::byte> source) {
  if (!source.empty()) std::memcpy(target, source.data(), source.size());
}
#endif

/// One core copies a tenth of what the bus carries, so idle ones help with a large frame.
constexpr size_t kPiece = 2 << 20;

void copy_piece(uint8_t* target, std::span<const std::byte> source, size_t piece) {
  const auto rest = source.subspan(piece * kPiece);
  copy_past_cache(target + piece * kPiece, rest.first(std::min(rest.size(), kPiece)));
}

}  // namespace

bool is_pinned(const Context& context, Bytes bytes) {
  const ContextGuard guard(context);
  const driver::PointerFacts facts = driver::describe_pointer(bytes.data());
  const auto begin = reinterpret_cast<uintptr_t>(bytes.data());
  return facts.is_pinned && begin >= facts.begin &&
         begin + bytes.size() <= facts.begin + facts.size;
}

void copy_to_pinned(uint8_t* pinned, Bytes bytes, const std::function<void()>& meanwhile) {
  TaskGroup::share(1 + ceil_div(bytes.size(), kPiece), [&](size_t task) {
    task == 0 ? meanwhile() : copy_piece(pinned, std::as_bytes(bytes), task - 1);
  });
}

Slot<uint8_t> Upload::add_rows(const Plane& plane, size_t row_bytes, size_t rows) {
  const auto slot = layout_.add<uint8_t>(pitch_for(row_bytes) * rows);
  const std::span first(plane.data, row_bytes);
  parts_.push_back({slot.offset, std::as_bytes(first), rows, plane.pitch});
  return slot;
}

void Upload::stage(uint8_t* pinned) {
  staged_ = pinned;
  for (const Part& part : parts_) {
    const size_t row_bytes = part.bytes.size(), pieces = ceil_div(row_bytes * part.rows, kPiece);
    const auto copy = [&](size_t piece) {
      if (part.rows == 1) return copy_piece(pinned + part.offset, part.bytes, piece);
      for (size_t row = part.rows * piece / pieces; row < part.rows * (piece + 1) / pieces; ++row) {
        copy_past_cache(pinned + part.offset + row * pitch_for(row_bytes),
                        {part.bytes.data() + row * part.pitch, row_bytes});
      }
    };
    pieces > 1 ? TaskGroup::share(pieces, copy) : copy(0);
  }
}

void Upload::send(uint8_t* device, cudaStream_t stream) const {
  copy_to_device(device, staged_, size(), stream);
}

}  // namespace cudaintra::cuda
