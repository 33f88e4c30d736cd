#pragma once

#include <gst/gst.h>

/// Call before a pipeline with a playbin3 or uridecodebin3 first goes to PAUSED. These start their
/// source before their decodebin3, and stall for good if a frame gets there in between, as can
/// happen on a busy machine (seen with GStreamer 1.28.3). Starting it beforehand closes that gap.
inline void start_decodebin_first(GstElement* pipeline) {
  if (gst_element_set_state(pipeline, GST_STATE_READY) == GST_STATE_CHANGE_FAILURE) return;
  g_autoptr(GstIterator) bins =
      gst_bin_iterate_all_by_element_factory_name(GST_BIN(pipeline), "decodebin3");
  const auto start = [](const GValue* bin, void* /*data*/) {
    gst_element_set_state(GST_ELEMENT(g_value_get_object(bin)), GST_STATE_PAUSED);
  };
  gst_iterator_foreach(bins, start, nullptr);
}
