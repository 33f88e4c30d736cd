#pragma once

#include <memory>

#include "codec/job.hpp"
#include "gst/handles.hpp"
#include "gst/output_memory.hpp"

namespace cudaintra::gst {

/// How messages name a frame.
struct FrameName {
  uint64_t number = 0;
  GstClockTime time = GST_CLOCK_TIME_NONE;
};

/// A job that keeps its input and output buffers alive.
struct FrameJob final : Job {
  FrameJob(GstBuffer* buffer, FrameName frame_name, const DecodeOptions& decode_options)
      : mapping(buffer), name(frame_name) {
    input = mapping.bytes();
    options = decode_options;
  }

  MappedBuffer mapping;
  FrameName name;
  /// Null if the frame's header was refused.
  std::unique_ptr<Surface> surface;
  bool handed_off_early = false;
};

}  // namespace cudaintra::gst
