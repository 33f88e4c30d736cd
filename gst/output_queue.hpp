#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>

#include "codec/scheduler.hpp"
#include "gst/frame_job.hpp"
#include "gst/negotiator.hpp"

namespace cudaintra::gst {

/// The frames in flight, and the source pad's task that pushes them downstream in order.
///
/// The stream lock is taken before `mutex_`, and is never held while waiting for the task.
class OutputQueue {
 public:
  OutputQueue(GstVideoDecoder* decoder, Negotiator& negotiator, Scheduler& scheduler,
              Scheduler::Handoff handoff);
  ~OutputQueue();
  OutputQueue(const OutputQueue&) = delete;
  OutputQueue& operator=(const OutputQueue&) = delete;

  /// Waits for room and starts the job. Returns what downstream last answered. Needs the stream
  /// lock, held once.
  GstFlowReturn push(Ref<GstVideoCodecFrame> frame, std::shared_ptr<FrameJob> job);
  /// Waits until every frame is pushed and reported. Needs the stream lock, held once.
  GstFlowReturn drain();

  /// Wakes every wait. From any thread.
  void interrupt();
  /// Discards the frames in flight and ends the interruption. Without the stream lock.
  void flush();

  /// Whether frames have come, and none of them had a picture.
  [[nodiscard]] bool only_failures() const;

 private:
  struct Entry {
    Ref<GstVideoCodecFrame> frame;
    std::shared_ptr<FrameJob> job;
  };

  void start_task();
  void run_once();
  void follow_downstream();
  void decode_again();
  GstFlowReturn deliver(Ref<GstVideoCodecFrame> frame, FrameJob& job, bool finished);
  GstFlowReturn drop(Ref<GstVideoCodecFrame> frame, const FrameJob& job);
  GstFlowReturn report(const FrameJob& job);
  void report_late(bool wait);

  void record(GstFlowReturn flow);
  [[nodiscard]] GstFlowReturn standing_flow() const;
  GstFlowReturn take_flow();

  GstVideoDecoder* decoder_;
  Negotiator& negotiator_;
  Scheduler& scheduler_;
  Scheduler::Handoff handoff_;

  /// In the scheduler's order. Under the stream lock.
  std::deque<Entry> entries_;
  /// Touched only by the streaming thread.
  bool task_running_ = false;

  mutable std::mutex mutex_;
  std::condition_variable idle_;
  /// The entries, and the frame being pushed.
  size_t undelivered_ = 0;
  bool interrupted_ = false;
  /// An error stands until a flush; other results are passed upstream once.
  GstFlowReturn flow_ = GST_FLOW_OK;
  uint64_t pictures_ = 0, failures_ = 0;
};

}  // namespace cudaintra::gst
