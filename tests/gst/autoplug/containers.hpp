// Puts a 25 fps clip into each container, with GStreamer's muxers alone.
#pragma once

#include "tests/gst/support/pipeline.hpp"

namespace cudaintra::test {

inline constexpr ClipFormat kTenBit422{.depth = 10, .chroma_dx = 2};

/// `container` is mxf, mxf_with_sound, mov, mp4, mj2, ts, mkv, avi, or
/// j2c for bare frames in a row.
/// `fields` are added to the muxer's caps, such as ", pixel-aspect-ratio=4/3".
Data mux(const std::string& container, const Clip& clip, const std::string& fields = "");

/// The clip, repeated if the container has sound until its tracks outlast playbin3's queues. If
/// one track ends there before the other has begun, GStreamer 1.22 loses frames and then crashes.
Clip long_enough_for(const std::string& container, Clip clip);

/// Replaces every occurrence, of which there must be one.
void replace_bytes(Data& data, std::string_view from, std::string_view to);

/// HTJ2K, in 10-bit 4:2:2.
Clip make_ht_clip(size_t frames);

}  // namespace cudaintra::test
