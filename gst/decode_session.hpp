#pragma once

#include "codec/scheduler.hpp"
#include "gst/codec.hpp"
#include "gst/container_info.hpp"
#include "gst/frame_splitter.hpp"
#include "gst/negotiator.hpp"
#include "gst/output_queue.hpp"
#include "gst/processor.hpp"
#include "gst/settings.hpp"
#include "gst/timeline.hpp"

namespace cudaintra::gst {

/// A decoder from `start` to `stop`: the streaming thread's side of it.
class DecodeSession {
 public:
  /// `base_chain` hands one frame to the base class. Throws Error if there is no backend.
  DecodeSession(GstVideoDecoder* decoder, const Codec& codec, Processor& processor,
                const Settings& settings, FrameSplitter::Sink base_chain);

  // Without the stream lock.
  GstFlowReturn chain(Ref<GstBuffer> buffer);
  /// Does what must precede the base class's handling of a serialized event.
  void before_event(GstEvent* event);
  void drain_unlocked();

  // With the stream lock, held once.
  void set_format(GstVideoCodecState* state);
  GstFlowReturn handle_frame(Ref<GstVideoCodecFrame> frame);
  GstFlowReturn drain() { return queue_.drain(); }
  GstFlowReturn finish();
  Negotiator& negotiator() { return negotiator_; }

  // From any thread.
  void interrupt() { queue_.interrupt(); }
  [[nodiscard]] Scheduler::Stats stats() const { return scheduler_.stats(); }

 private:
  [[nodiscard]] GstElement* element() const { return GST_ELEMENT(decoder_); }
  GstFlowReturn adopt(FrameHeader header);
  void tag_orientation(std::string_view orientation) const;
  void warn_of_further_frames(const FrameJob& job);
  void update_latency();

  GstVideoDecoder* decoder_;
  const Codec& codec_;
  Settings settings_;
  FrameSplitter::Sink base_chain_;

  Ref<GstVideoCodecState> input_;
  ContainerInfo container_;
  /// Of the last frame adopted.
  FrameHeader header_;
  bool input_changed_ = false;
  bool has_input_ = false, has_frames_ = false;
  bool in_time_segment_ = false;
  bool warned_of_further_frames_ = false;
  bool is_live_ = false;
  GstClockTime latency_ = 0;
  Timeline timeline_;
  std::unique_ptr<Framer> framer_;
  FrameSplitter splitter_;

  Negotiator negotiator_;
  Scheduler scheduler_;
  OutputQueue queue_;
};

}  // namespace cudaintra::gst
