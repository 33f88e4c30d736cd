// What the tests of the archive elements share.
#pragma once

#include "codec/base/error.hpp"
#include "tests/archive/package_writer.hpp"
#include "tests/gst/support/pipeline.hpp"

namespace cudaintra::test {

using Messages = std::vector<std::string>;

inline std::vector<Data> bytes_of(const Clip& clip) {
  std::vector<Data> frames;
  for (const Frame& frame : clip) frames.push_back(frame.bytes);
  return frames;
}

inline std::vector<Data> bytes_of(const std::vector<Output>& outputs) {
  std::vector<Data> frames;
  frames.reserve(outputs.size());
  for (const Output& output : outputs) frames.push_back(output.bytes());
  return frames;
}

inline std::vector<Output> play_all(Pipeline& pipeline) {
  pipeline.play();
  return pipeline.pull_all();
}

inline int64_t duration_of(const Pipeline& pipeline, GstFormat format = GST_FORMAT_TIME) {
  gint64 duration = -1;
  gst_element_query_duration(pipeline.bin(), format, &duration);
  return duration;
}

/// A branch from a pad of the element "s" to a sink of the pad's name, which holds all it gets.
inline std::string branch(const std::string& pad, const std::string& through = "queue") {
  return concat(" s.", pad, " ! ", through, " ! appsink sync=false wait-on-eos=false name=", pad);
}

/// End to end.
inline Data joined(const std::vector<Output>& outputs) {
  Data bytes;
  for (const Output& output : outputs) append(bytes, output.bytes());
  return bytes;
}

/// "" if the buffer has none.
inline std::string timecode_of(const Output& output) {
  const GstVideoTimeCodeMeta* meta = gst_buffer_get_video_time_code_meta(output.buffer.get());
  g_autofree char* text = meta != nullptr ? gst_video_time_code_to_string(&meta->tc) : nullptr;
  return text != nullptr ? text : "";
}

inline std::string md5_of(const Data& bytes) {
  g_autofree char* sum = g_compute_checksum_for_data(G_CHECKSUM_MD5, bytes.data(), bytes.size());
  return sum;
}

}  // namespace cudaintra::test
