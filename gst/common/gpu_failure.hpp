// Autoplugging falls back to the CPU without a word. A user who has a GPU should learn why.
#pragma once

#include <gst/gst.h>

#include <string>

namespace cudaintra::gst {

/// For a GPU decoder that found a GPU and could not use it.
void note_gpu_failure(std::string reason);

/// For a CPU decoder. Warns of a noted failure, unless the process has been told of that one.
void report_gpu_failure(GstElement* element);

}  // namespace cudaintra::gst
