#pragma once

#include <gst/gst.h>

namespace cudaintra::gst {

/// cudahtj2kenc and htj2kenc.
bool register_encoders(GstPlugin* plugin);

}  // namespace cudaintra::gst
