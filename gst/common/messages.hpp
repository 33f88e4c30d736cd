// Bus messages. Their text is never used as a format string.
#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <source_location>
#include <string>

namespace cudaintra::gst {

void post_warning(GstElement* element, const std::string& text,
                  std::source_location where = std::source_location::current());

void post_error(GstElement* element, GQuark domain, int code, const std::string& text,
                std::source_location where = std::source_location::current());

/// Keeps exceptions out of GStreamer's C code: they become an error on the bus.
template <typename Action>
bool attempt(GstElement* element, const char* failure, const Action& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    post_error(element, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
               std::string(failure) + ": " + error.what());
    return false;
  }
}

/// Warns once about each run of bytes that belongs to no frame.
class JunkReporter {
 public:
  explicit JunkReporter(GstElement* element) : element_(element) {}
  void add(size_t bytes) { bytes_ += bytes; }
  /// Call when a frame starts or the stream ends.
  void end_run();

 private:
  GstElement* element_;
  uint64_t bytes_ = 0;
};

}  // namespace cudaintra::gst
