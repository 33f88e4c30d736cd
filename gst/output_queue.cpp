#include "gst/output_queue.hpp"

#include <array>
#include <utility>

#include "gst/messages.hpp"

namespace cudaintra::gst {
namespace {

bool is_error(GstFlowReturn flow) {
  return flow < GST_FLOW_EOS;
}

void* stream_of(const Job& job) {
  return static_cast<const FrameJob&>(job).surface->stream();
}

std::string describe(const FrameName& name) {
  if (!GST_CLOCK_TIME_IS_VALID(name.time)) return concat("Frame ", name.number);
  std::array<char, 32> time{};
  g_snprintf(time.data(), time.size(), "%" GST_TIME_FORMAT, GST_TIME_ARGS(name.time));
  return concat("Frame ", name.number, " at ", time.data());
}

const char* describe(Fault fault) {
  switch (fault) {
    case Fault::damaged:
      return " is damaged beyond decoding: ";
    case Fault::unsupported:
      return " is not supported: ";
    case Fault::over_limit:
      return " is over a limit: ";
    case Fault::device:
      break;
  }
  return " failed on the GPU: ";
}

}  // namespace

OutputQueue::OutputQueue(GstVideoDecoder* decoder, Negotiator& negotiator, Scheduler& scheduler,
                         Scheduler::Handoff handoff)
    : decoder_(decoder), negotiator_(negotiator), scheduler_(scheduler), handoff_(handoff) {}

OutputQueue::~OutputQueue() {
  interrupt();
  gst_pad_stop_task(decoder_->srcpad);
}

GstFlowReturn OutputQueue::push(Ref<GstVideoCodecFrame> frame, std::shared_ptr<FrameJob> job) {
  if (const GstFlowReturn flow = standing_flow(); flow != GST_FLOW_OK) return flow;
  start_task();
  {
    const StreamUnlock unlock(decoder_);
    if (!scheduler_.wait_for_room(*job)) return GST_FLOW_FLUSHING;
  }
  if (const GstFlowReturn flow = standing_flow(); flow != GST_FLOW_OK) return flow;
  if (!job->error) {
    // Without a spec, a flush downstream has cut a negotiation short.
    const GstFlowReturn flow = negotiator_.spec() ? negotiator_.attach(*job) : GST_FLOW_FLUSHING;
    if (flow != GST_FLOW_OK) return flow;
  }
  {
    const std::scoped_lock lock(mutex_);
    ++undelivered_;
  }
  entries_.push_back({std::move(frame), job});
  scheduler_.push(std::move(job));
  return take_flow();
}

GstFlowReturn OutputQueue::drain() {
  const StreamUnlock unlock(decoder_);
  {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [this] { return undelivered_ == 0 || interrupted_; });
  }
  report_late(true);
  return take_flow();
}

void OutputQueue::interrupt() {
  const std::scoped_lock lock(mutex_);
  interrupted_ = true;
  scheduler_.interrupt();
  idle_.notify_all();
}

void OutputQueue::flush() {
  interrupt();
  gst_pad_pause_task(decoder_->srcpad);
  task_running_ = false;
  const StreamLock stream_lock(decoder_);
  entries_.clear();
  const std::scoped_lock lock(mutex_);
  scheduler_.flush();
  interrupted_ = false;
  undelivered_ = 0;
  flow_ = GST_FLOW_OK;
}

bool OutputQueue::only_failures() const {
  const std::scoped_lock lock(mutex_);
  return failures_ > 0 && pictures_ == 0;
}

void OutputQueue::start_task() {
  if (std::exchange(task_running_, true)) return;
  const auto loop = [](void* self) { static_cast<OutputQueue*>(self)->run_once(); };
  gst_pad_start_task(decoder_->srcpad, loop, this, nullptr);
}

void OutputQueue::run_once() {
  const Scheduler::Popped popped = scheduler_.pop(handoff_, stream_of);
  if (!popped.job) {
    gst_pad_pause_task(decoder_->srcpad);
    return;
  }
  Entry entry;
  bool wanted = false;
  {
    const StreamLock lock(decoder_);
    if (entries_.front().job->surface && standing_flow() == GST_FLOW_OK) follow_downstream();
    if (entries_.front().job != popped.job) return;  // It is being decoded again.
    entry = std::move(entries_.front());
    entries_.pop_front();
    wanted = standing_flow() == GST_FLOW_OK &&
             (!entry.job->surface || entry.job->output == negotiator_.spec());
  }
  if (wanted) record(deliver(std::move(entry.frame), *entry.job, popped.finished));
  report_late(false);
  const std::scoped_lock lock(mutex_);
  if (--undelivered_ == 0) idle_.notify_all();
}

void OutputQueue::follow_downstream() {
  if (!negotiator_.spec() || !gst_pad_check_reconfigure(decoder_->srcpad)) return;
  const GstFlowReturn flow = negotiator_.renegotiate();
  if (flow != GST_FLOW_OK) return record(flow);
  if (entries_.front().job->output != negotiator_.spec()) decode_again();
}

// Downstream no longer takes what the frames in flight are being written as. Decoding them again
// serves every change of format and memory, and is quicker than converting on this thread.
void OutputQueue::decode_again() {
  report_late(true);
  std::vector<std::shared_ptr<FrameJob>> jobs;
  for (const Entry& entry : entries_) {
    auto job =
        std::make_shared<FrameJob>(entry.frame->input_buffer, entry.job->name, entry.job->options);
    if (!entry.job->surface) {
      job->error = entry.job->error;
    } else if (const GstFlowReturn flow = negotiator_.attach(*job); flow != GST_FLOW_OK) {
      return record(flow);
    }
    jobs.push_back(std::move(job));
  }
  const std::scoped_lock lock(mutex_);
  if (interrupted_) return;
  scheduler_.flush();
  for (size_t i = 0; i < jobs.size(); ++i) {
    entries_[i].job = jobs[i];
    scheduler_.push(std::move(jobs[i]));
  }
}

GstFlowReturn OutputQueue::deliver(Ref<GstVideoCodecFrame> frame, FrameJob& job, bool finished) {
  if (finished) {
    if (const GstFlowReturn flow = report(job); flow != GST_FLOW_OK) return flow;
    if (job.error) return drop(std::move(frame), job);
    if (!job.damage.empty()) frame->flags |= GST_VIDEO_CODEC_FRAME_FLAG_CORRUPTED;
  }
  job.handed_off_early = !finished;
  frame->output_buffer = job.surface->hand_off(finished).release();
  return gst_video_decoder_finish_frame(decoder_, frame.release());
}

GstFlowReturn OutputQueue::drop(Ref<GstVideoCodecFrame> frame, const FrameJob& job) {
  const StreamLock lock(decoder_);
  // Counts towards the base class's max-errors, and flags the next buffer as a discontinuity.
  const GstFlowReturn flow = _gst_video_decoder_error(
      decoder_, 1, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE, g_strdup("Too many bad frames"),
      g_strdup(job.error->what()), __FILE__, GST_FUNCTION, __LINE__);
  gst_video_decoder_drop_frame(decoder_, frame.release());
  return flow;
}

GstFlowReturn OutputQueue::report(const FrameJob& job) {
  {
    const std::scoped_lock lock(mutex_);
    ++(job.error ? failures_ : pictures_);
  }
  GstElement* element = GST_ELEMENT(decoder_);
  if (job.error) {
    const std::string text = describe(job.name) + describe(job.error->fault()) + job.error->what();
    if (job.error->fault() == Fault::device) {
      post_error(element, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED, text);
      return GST_FLOW_ERROR;
    }
    post_warning(element, text);
  } else if (!job.damage.empty()) {
    post_warning(element, describe(job.name) + " is damaged: " + job.damage);
  }
  return GST_FLOW_OK;
}

void OutputQueue::report_late(bool wait) {
  if (handoff_ != Scheduler::Handoff::early) return;
  while (const std::shared_ptr<Job> late = scheduler_.pop_late(wait)) {
    const auto& job = static_cast<const FrameJob&>(*late);
    if (job.handed_off_early && standing_flow() == GST_FLOW_OK) record(report(job));
  }
}

void OutputQueue::record(GstFlowReturn flow) {
  if (flow == GST_FLOW_OK) return;
  const std::scoped_lock lock(mutex_);
  if (!is_error(flow_)) flow_ = flow;
}

GstFlowReturn OutputQueue::standing_flow() const {
  const std::scoped_lock lock(mutex_);
  if (interrupted_) return GST_FLOW_FLUSHING;
  return is_error(flow_) ? flow_ : GST_FLOW_OK;
}

GstFlowReturn OutputQueue::take_flow() {
  const std::scoped_lock lock(mutex_);
  if (interrupted_) return GST_FLOW_FLUSHING;
  return is_error(flow_) ? flow_ : std::exchange(flow_, GST_FLOW_OK);
}

}  // namespace cudaintra::gst
