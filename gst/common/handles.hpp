// Ownership of GStreamer's objects, mappings and locks.
#pragma once

#include <gst/base/gstflowcombiner.h>
#include <gst/gst.h>
#include <gst/video/video.h>

#include <memory>

#include "codec/image/image.hpp"

namespace cudaintra::gst {

struct Release {
  void operator()(GstStructure* structure) const { gst_structure_free(structure); }
  void operator()(GstVideoCodecFrame* frame) const { gst_video_codec_frame_unref(frame); }
  void operator()(GstVideoCodecState* state) const { gst_video_codec_state_unref(state); }
  void operator()(GstAdapter* adapter) const { g_object_unref(adapter); }
  void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
  void operator()(GstBuffer* buffer) const { gst_buffer_unref(buffer); }
  void operator()(GstMemory* memory) const { gst_memory_unref(memory); }
  void operator()(GstTagList* tags) const { gst_tag_list_unref(tags); }
  void operator()(GstQuery* query) const { gst_query_unref(query); }
  void operator()(GstEvent* event) const { gst_event_unref(event); }
  void operator()(GstToc* toc) const { gst_toc_unref(toc); }
  void operator()(GstFlowCombiner* combiner) const { gst_flow_combiner_unref(combiner); }
  void operator()(GstPad* pad) const { gst_object_unref(pad); }
  void operator()(GstStreamCollection* streams) const { gst_object_unref(streams); }
  void operator()(GstAllocator* allocator) const { gst_object_unref(allocator); }
  void operator()(GstBufferPool* pool) const { gst_object_unref(pool); }
};

/// Holds one reference, which the constructor takes over.
template <typename T>
using Ref = std::unique_ptr<T, Release>;

/// Keeps a buffer referenced and readable. Has no bytes if it cannot be mapped.
class MappedBuffer {
 public:
  explicit MappedBuffer(GstBuffer* buffer)
      : buffer_(gst_buffer_ref(buffer)),
        mapped_(gst_buffer_map(buffer, &map_, GST_MAP_READ) != 0) {}
  ~MappedBuffer() {
    if (mapped_) gst_buffer_unmap(buffer_.get(), &map_);
  }
  MappedBuffer(const MappedBuffer&) = delete;
  MappedBuffer& operator=(const MappedBuffer&) = delete;

  [[nodiscard]] Bytes bytes() const { return mapped_ ? Bytes(map_.data, map_.size) : Bytes(); }

 private:
  Ref<GstBuffer> buffer_;
  GstMapInfo map_;
  bool mapped_;
};

/// For chaining up.
inline const GstVideoDecoderClass& base_decoder_class() {
  return *static_cast<GstVideoDecoderClass*>(g_type_class_peek(GST_TYPE_VIDEO_DECODER));
}

/// Holds a decoder's stream lock.
class StreamLock {
 public:
  explicit StreamLock(GstVideoDecoder* decoder) : decoder_(decoder) {
    GST_VIDEO_DECODER_STREAM_LOCK(decoder_);
  }
  ~StreamLock() { GST_VIDEO_DECODER_STREAM_UNLOCK(decoder_); }
  StreamLock(const StreamLock&) = delete;
  StreamLock& operator=(const StreamLock&) = delete;

 private:
  GstVideoDecoder* decoder_;
};

/// Lets go of a stream lock that is held once, as it is in the base class's virtual methods.
class StreamUnlock {
 public:
  explicit StreamUnlock(GstVideoDecoder* decoder) : StreamUnlock(&decoder->stream_lock) {}
  explicit StreamUnlock(GstVideoEncoder* encoder) : StreamUnlock(&encoder->stream_lock) {}
  ~StreamUnlock() { g_rec_mutex_lock(lock_); }
  StreamUnlock(const StreamUnlock&) = delete;
  StreamUnlock& operator=(const StreamUnlock&) = delete;

 private:
  explicit StreamUnlock(GRecMutex* lock) : lock_(lock) { g_rec_mutex_unlock(lock_); }

  GRecMutex* lock_;
};

}  // namespace cudaintra::gst
