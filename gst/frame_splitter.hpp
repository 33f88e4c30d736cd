#pragma once

#include <functional>
#include <memory>

#include "codec/framer.hpp"
#include "gst/handles.hpp"
#include "gst/messages.hpp"

namespace cudaintra::gst {

/// What a buffer holds.
struct Contents {
  /// Resets the framer.
  Contents(Framer& framer, Bytes bytes);

  unsigned whole_frames = 0;
  bool starts_with_frame = false;
  bool ends_inside_frame = false;
};

/// Cuts a decoder's input into frames when there is no parser. Frames that arrive whole are not
/// copied.
class FrameSplitter {
 public:
  using Sink = std::function<GstFlowReturn(Ref<GstBuffer>)>;

  FrameSplitter(GstElement* element, std::unique_ptr<Framer> (*make_framer)(), Sink sink);

  /// With `timed`, a buffer that has a timestamp may be a container's sample, which stays whole.
  GstFlowReturn push(Ref<GstBuffer> buffer, bool timed);
  /// Passes on what is left, however short.
  GstFlowReturn drain();
  void flush();

 private:
  bool is_sample(GstBuffer* buffer);
  GstFlowReturn split(bool at_end);
  Ref<GstBuffer> take_frame(size_t size);

  std::unique_ptr<Framer> framer_, sample_framer_;
  Sink sink_;
  Ref<GstAdapter> adapter_{gst_adapter_new()};
  JunkReporter junk_;
};

}  // namespace cudaintra::gst
