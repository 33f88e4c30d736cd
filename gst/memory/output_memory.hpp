// The kinds of memory that frames are decoded into.
#pragma once

#include <memory>

#include "codec/pixels/output_spec.hpp"
#include "gst/common/handles.hpp"

namespace cudaintra::gst {

/// An output buffer while a backend may write to it. Destroyed on any thread.
class Surface {
 public:
  virtual ~Surface() = default;
  [[nodiscard]] virtual Destination destination() const = 0;
  /// The CUDA stream on which consumers expect the pixels, if any.
  [[nodiscard]] virtual void* stream() const { return nullptr; }
  /// Gives up the buffer. Unless `finished`, its memory stays alive as long as the surface.
  /// Null if the pixels could not be put in place.
  virtual Ref<GstBuffer> hand_off(bool finished) = 0;
};

/// Called under the decoder's stream lock.
class OutputMemory {
 public:
  virtual ~OutputMemory() = default;
  [[nodiscard]] virtual const char* caps_feature() const = 0;
  [[nodiscard]] virtual bool holds(const PixelFormat& format) const = 0;
  /// Makes a configured pool the query's first. The pool has no upper bound: the ordered stream
  /// limits the frames in flight, and waiting for a buffer could mean waiting for ourselves.
  virtual bool decide_allocation(GstVideoDecoder* decoder, GstQuery* query) = 0;
  /// The CUDA context of the pool last decided on, if any.
  [[nodiscard]] virtual const void* owner() const { return nullptr; }
  /// Takes a buffer of the pool last decided on. Null if it cannot be mapped.
  virtual std::unique_ptr<Surface> open(Ref<GstBuffer> buffer, const GstVideoInfo& info) = 0;
};

/// How to read a buffer where it lies, on the GPU.
struct DeviceAccess {
  GstMapFlags flags;
  /// The CUDA stream that its pixels are written on.
  void* stream;
};

/// The first pool entry of an allocation query.
struct PoolOffer {
  explicit PoolOffer(GstQuery* query);
  void store(GstQuery* query) const;
  /// Whether the pool can be set up for any number of frames.
  [[nodiscard]] bool is_usable() const;

  Ref<GstBufferPool> pool;
  unsigned size = 0, min_buffers = 0, max_buffers = 0;
};

/// Unknown if this GStreamer is too old for it.
GstVideoFormat video_format(const PixelFormat& format);

void set_memory(GstCaps* caps, const OutputMemory& memory);
/// Raw video, in every format that each holds.
Ref<GstCaps> template_caps(std::span<OutputMemory* const> memories);

Destination planes_of(const GstVideoFrame& frame);

/// Tells `system_memory` that a GPU can copy into it.
void mark_pinned(GstMemory* memory);

OutputMemory& system_memory();

}  // namespace cudaintra::gst
