// Describes decoded pictures in GStreamer's terms.
#pragma once

#include "codec/engine/job.hpp"
#include "gst/decoder/input/coded_frame.hpp"
#include "gst/memory/output_memory.hpp"

namespace cudaintra::gst {

/// Interlacing and the aspect ratio come from `input`, which may be null. Throws Error
/// if the picture is too large for GStreamer.
GstVideoInfo video_info(const OutputSpec& spec, const FrameShape& shape,
                        const GstVideoCodecState* input);

Ref<GstCaps> video_caps(const GstVideoInfo& info, const OutputMemory& memory);

/// Special memory has to be asked for by name: an element that takes anything may not know it.
bool accepts(const GstCaps* downstream, const GstCaps* caps);

}  // namespace cudaintra::gst
