#include "gst/common/stats.hpp"

namespace cudaintra::gst {

GstStructure* to_structure(const Stats& stats) {
  GstStructure* fields = gst_structure_new_empty("application/x-cudaintra-stats");
  gst_structure_set(fields, "frames", G_TYPE_UINT64, guint64{stats.frames}, nullptr);
  gst_structure_set(fields, "batches", G_TYPE_UINT64, guint64{stats.batches}, nullptr);
  gst_structure_set(fields, "largest-batch", G_TYPE_UINT, stats.largest_batch, nullptr);
  gst_structure_set(fields, "peak-in-flight", G_TYPE_UINT, stats.peak_in_flight, nullptr);
  gst_structure_set(fields, "depth", G_TYPE_UINT, stats.depth, nullptr);
  for (size_t i = 0; i < kCounterNames.size(); ++i) {
    gst_structure_set(fields, kCounterNames[i], G_TYPE_UINT64, guint64{stats.counts.values[i]},
                      nullptr);
  }
  return fields;
}

}  // namespace cudaintra::gst
