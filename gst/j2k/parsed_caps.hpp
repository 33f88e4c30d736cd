#pragma once

#include "codec/j2k/j2k.hpp"
#include "gst/handles.hpp"

namespace cudaintra::gst {

/// Upstream's caps, which may be null, corrected and completed from a frame's header.
Ref<GstCaps> parsed_caps(const j2k::Summary& summary, j2k::Wrapping wrapping,
                         const GstCaps* upstream);

}  // namespace cudaintra::gst
