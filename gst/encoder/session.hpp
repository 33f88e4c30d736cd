#pragma once

#include <condition_variable>
#include <mutex>

#include "codec/engine/ordered_stream.hpp"
#include "codec/j2k/encode/encoder_plan.hpp"
#include "gst/common/container_info.hpp"
#include "gst/common/latency.hpp"
#include "gst/common/processor.hpp"
#include "gst/encoder/settings.hpp"

namespace cudaintra::gst {

/// An encoder from its start to its stop. Upstream's thread puts frames into an ordered stream, and
/// the source pad's task pushes each as soon as it is done.
class EncodeSession {
 public:
  /// These two throw.
  EncodeSession(GstVideoEncoder* encoder, Processor& processor, const EncoderSettings& settings);
  void set_format(GstVideoCodecState& input);
  ~EncodeSession();
  EncodeSession(const EncodeSession&) = delete;
  EncodeSession& operator=(const EncodeSession&) = delete;

  // With the stream lock held once, as for `set_format`.
  GstFlowReturn handle_frame(Ref<GstVideoCodecFrame> frame);
  GstFlowReturn drain();

  // Without it.
  /// Wakes every wait, until `flush`.
  void interrupt();
  void flush();
  [[nodiscard]] Stats stats() const { return stream_.stats(); }

 private:
  struct FrameJob;

  std::shared_ptr<FrameJob> make_job(GstBuffer* buffer);
  void update_latency();
  void push_next();
  GstFlowReturn deliver(FrameJob& job);

  GstVideoEncoder* encoder_;
  Processor& processor_;
  j2k::EncodeSettings settings_;
  OrderedStream stream_;

  // These are upstream's thread's.
  GstVideoInfo info_{};
  std::shared_ptr<const j2k::EncoderPlan> plan_;
  std::optional<bool> was_on_device_;
  Latency latency_;
  bool has_task_ = false;

  std::mutex mutex_;
  std::condition_variable delivered_;
  size_t undelivered_ = 0;
  bool is_interrupted_ = false;
  /// Downstream's last answer, or else the first error.
  GstFlowReturn flow_ = GST_FLOW_OK;
};

}  // namespace cudaintra::gst
