#pragma once

#include <gst/gst.h>

#include "codec/engine/counters.hpp"

namespace cudaintra::gst {

/// The value of the `stats` property.
GstStructure* to_structure(const Stats& stats);

}  // namespace cudaintra::gst
