#include "gst/frame_splitter.hpp"

namespace cudaintra::gst {
namespace {

/// Fewer bytes may be the start of a frame without looking like one.
constexpr size_t kShortestRecognisable = 64;

}  // namespace

Contents::Contents(Framer& framer, Bytes bytes) {
  framer.reset();
  for (bool first = true; !bytes.empty(); first = false) {
    const Framer::Piece piece = framer.next(bytes, false);
    const bool whole = piece.kind == Framer::Kind::frame;
    ends_inside_frame = framer.inside_frame();
    if (first) starts_with_frame = whole || ends_inside_frame;
    if (piece.kind == Framer::Kind::incomplete) break;
    whole_frames += whole ? 1 : 0;
    bytes = bytes.subspan(piece.size);
  }
}

FrameSplitter::FrameSplitter(GstElement* element, std::unique_ptr<Framer> (*make_framer)(),
                             Sink sink)
    : framer_(make_framer()),
      sample_framer_(make_framer()),
      sink_(std::move(sink)),
      junk_(element) {}

GstFlowReturn FrameSplitter::push(Ref<GstBuffer> buffer, bool timed) {
  const bool whole = timed && is_sample(buffer.get());
  if (whole || GST_BUFFER_IS_DISCONT(buffer.get())) {
    if (const GstFlowReturn flow = drain(); flow != GST_FLOW_OK) return flow;
  }
  if (whole) return sink_(std::move(buffer));
  gst_adapter_push(adapter_.get(), buffer.release());
  return split(false);
}

GstFlowReturn FrameSplitter::drain() {
  const GstFlowReturn flow = split(true);
  junk_.end_run();
  flush();
  return flow;
}

void FrameSplitter::flush() {
  gst_adapter_clear(adapter_.get());
  framer_->reset();
}

// A timestamp alone proves nothing, since sources also stamp arbitrary chunks. A sample with no
// frame in it still counts, so that the decoder can name it.
bool FrameSplitter::is_sample(GstBuffer* buffer) {
  if (!GST_CLOCK_TIME_IS_VALID(GST_BUFFER_DTS_OR_PTS(buffer))) return false;
  const MappedBuffer mapping(buffer);
  const Bytes bytes = mapping.bytes();
  const Contents contents(*sample_framer_, bytes);
  if (contents.ends_inside_frame) return false;
  if (contents.starts_with_frame) return true;
  return gst_adapter_available(adapter_.get()) == 0 && contents.whole_frames == 0 &&
         (bytes.empty() || bytes.size() >= kShortestRecognisable);
}

GstFlowReturn FrameSplitter::split(bool at_end) {
  while (const size_t available = gst_adapter_available(adapter_.get())) {
    const auto* data = static_cast<const uint8_t*>(gst_adapter_map(adapter_.get(), available));
    if (data == nullptr) return GST_FLOW_ERROR;
    const Framer::Piece piece = framer_->next({data, available}, at_end);
    gst_adapter_unmap(adapter_.get());
    if (piece.kind == Framer::Kind::incomplete) break;
    if (piece.kind == Framer::Kind::frame) {
      junk_.end_run();
      if (const GstFlowReturn flow = sink_(take_frame(piece.size)); flow != GST_FLOW_OK)
        return flow;
    } else {
      if (piece.kind == Framer::Kind::junk) junk_.add(piece.size);
      gst_adapter_flush(adapter_.get(), piece.size);
    }
  }
  return GST_FLOW_OK;
}

Ref<GstBuffer> FrameSplitter::take_frame(size_t size) {
  const auto stamp = [this](auto previous) {
    guint64 distance = 0;
    const GstClockTime time = previous(adapter_.get(), &distance);
    return distance == 0 ? time : GST_CLOCK_TIME_NONE;
  };
  const GstClockTime pts = stamp(gst_adapter_prev_pts);
  const GstClockTime dts = stamp(gst_adapter_prev_dts);
  Ref<GstBuffer> frame(gst_buffer_make_writable(gst_adapter_take_buffer(adapter_.get(), size)));
  GST_BUFFER_PTS(frame.get()) = pts;
  GST_BUFFER_DTS(frame.get()) = dts;
  return frame;
}

}  // namespace cudaintra::gst
