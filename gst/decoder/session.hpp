#pragma once

#include <mutex>

#include "gst/common/latency.hpp"
#include "gst/common/processor.hpp"
#include "gst/decoder/input/frame_input.hpp"
#include "gst/decoder/input/header_judge.hpp"
#include "gst/decoder/input/timeline.hpp"
#include "gst/decoder/output/output_task.hpp"
#include "gst/decoder/settings.hpp"

namespace cudaintra::gst {

/// A decoder from `start` to `stop`: takes each frame from the input to the queue, on the streaming
/// thread.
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
  GstFlowReturn drain() { return task_.drain(); }
  GstFlowReturn finish();
  Negotiator& negotiator() { return negotiator_; }

  // From any thread.
  FrameQueue& queue() { return queue_; }
  /// For the frames still to come.
  void set_options(const DecodeOptions& options);
  [[nodiscard]] Stats stats() const { return stream_.stats(); }
  [[nodiscard]] GstClockTime shown_position() const { return task_.shown_position(); }
  /// May be null.
  [[nodiscard]] const std::shared_ptr<HostPool>& input_memory() const { return input_memory_; }

 private:
  /// The furthest that any input has come. A flush takes it back from `picture` to `frame`.
  enum class Progress : uint8_t { nothing, bytes, frame, picture };

  /// Of what was last agreed with downstream.
  enum class Agreement : uint8_t {
    /// Upstream has sent new caps since.
    outdated,
    current,
    /// Current, and the user has been told that buffers hold further frames.
    warned,
  };

  [[nodiscard]] GstElement* element() const { return GST_ELEMENT(decoder_); }
  [[nodiscard]] DecodeOptions options() const;
  [[nodiscard]] FrameRate frame_rate() const { return nominal(input_.fields().scan().rate); }
  GstFlowReturn read(QueuedFrame& entry);
  GstFlowReturn adopt(const FrameShape& shape);
  GstFlowReturn wait_for_room(const CodedFrame* source);
  GstFlowReturn enqueue(QueuedFrame entry);
  [[nodiscard]] bool is_outside_segment(const GstVideoCodecFrame& frame) const;
  [[nodiscard]] bool is_late(GstVideoCodecFrame* frame) const;
  void tag_orientation(std::string_view orientation);
  void warn_of_further_frames(const QueuedFrame& entry);
  void update_latency();

  GstVideoDecoder* decoder_;
  const Codec& codec_;
  ColorOptions color_;
  bool is_even_sized_;

  mutable std::mutex options_mutex_;
  DecodeOptions options_;

  Progress progress_ = Progress::nothing;
  Agreement agreement_ = Agreement::outdated;
  Ref<GstVideoCodecState> input_state_;
  /// Why downstream last refused a frame.
  std::string refusal_;
  std::string_view orientation_ = kUpright;

  FrameInput input_;
  Timeline timeline_;
  HeaderJudge judge_;
  Latency latency_;
  Negotiator negotiator_;
  OrderedStream stream_;
  FrameQueue queue_;
  OutputTask task_;
  std::shared_ptr<HostPool> input_memory_;
};

}  // namespace cudaintra::gst
