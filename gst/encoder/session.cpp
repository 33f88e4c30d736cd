#include "gst/encoder/session.hpp"

#include "codec/j2k/encode/encoding.hpp"
#include "gst/common/messages.hpp"
#include "gst/common/pad_task.hpp"
#include "gst/encoder/coded_caps.hpp"

namespace cudaintra::gst {
namespace {

struct Unmap {
  void operator()(GstVideoFrame* mapping) const {
    gst_video_frame_unmap(mapping);
    delete mapping;
  }
};

GstBuffer* wrap_result(const j2k::CodingJob& job) {
  using Owner = std::shared_ptr<uint8_t[]>;
  return gst_buffer_new_wrapped_full(
      static_cast<GstMemoryFlags>(0), job.result.data.get(), job.result_size, 0, job.result_size,
      new Owner(job.result.data), [](void* owner) { delete static_cast<Owner*>(owner); });
}

}  // namespace

struct EncodeSession::FrameJob final : j2k::EncodeJob {
  Ref<GstVideoCodecFrame> frame;
  /// It holds the buffer.
  std::unique_ptr<GstVideoFrame, Unmap> mapping;
};

EncodeSession::EncodeSession(GstVideoEncoder* encoder, Processor& processor,
                             const EncoderSettings& settings)
    : encoder_(encoder),
      processor_(processor),
      settings_(settings.checked()),
      stream_(processor.make_coder(settings.limits), settings.limits) {}

EncodeSession::~EncodeSession() {
  interrupt();
  gst_pad_stop_task(encoder_->srcpad);
}

void EncodeSession::set_format(GstVideoCodecState& input) {
  drain();
  plan_.reset();
  const Ref<GstCaps> downstream(gst_pad_peer_query_caps(encoder_->srcpad, nullptr));
  const CodedType type(downstream.get());
  settings_.wrapping = type.wrapping;
  info_ = input.info;
  plan_ = std::make_shared<j2k::EncoderPlan>(raw_format(info_), settings_);
  LOG_AT(log_of(encoder_), info, "format: ", plan_->format().name, " as ", type.name, ", with ",
         plan_->levels(), " levels and ", plan_->list().blocks.size(), " code-blocks");
  const Ref<GstVideoCodecState> output(gst_video_encoder_set_output_state(
      encoder_, coded_caps(*plan_, type, info_, downstream.get()).release(), &input));
  latency_.ask_upstream(encoder_->sinkpad);
  update_latency();
}

void EncodeSession::update_latency() {
  const Stats now = stats();
  const GstClockTime period = nominal({info_.fps_n, info_.fps_d}).time_of(1);
  if (latency_.update(period, now.frames, now.decode_time.count()))
    gst_video_encoder_set_latency(encoder_, latency_.value(), latency_.value());
}

/// Null if the buffer cannot be read.
std::shared_ptr<EncodeSession::FrameJob> EncodeSession::make_job(GstBuffer* buffer) {
  const std::optional<DeviceAccess> access = processor_.access_to(buffer);
  GstVideoFrame mapping;
  if (!gst_video_frame_map(&mapping, &info_, buffer, access ? access->flags : GST_MAP_READ))
    return nullptr;
  auto job = std::make_shared<FrameJob>();
  job->mapping.reset(new GstVideoFrame(mapping));
  job->plan = plan_;
  job->planes = planes_of(mapping).planes;
  job->on_device = access.has_value();
  job->writers = access ? access->stream : nullptr;
  if (std::exchange(was_on_device_, job->on_device) != job->on_device) {
    LOG_AT(
        log_of(encoder_), info, "memory: ",
        access ? "CUDA memory, read after the work on its stream" : "read through system memory");
  }
  return job;
}

GstFlowReturn EncodeSession::handle_frame(Ref<GstVideoCodecFrame> frame) {
  if (!plan_) return GST_FLOW_NOT_NEGOTIATED;
  const std::shared_ptr<FrameJob> job = make_job(frame->input_buffer);
  if (!job) {
    post_warning(GST_ELEMENT(encoder_),
                 concat("Frame ", frame->system_frame_number,
                        " is left out: its buffer does not hold a whole picture"));
    // Dropping it would send the events that wait for earlier frames.
    const GstFlowReturn flow = drain();
    gst_video_encoder_finish_frame(encoder_, frame.release());
    return flow;
  }
  job->frame = std::move(frame);
  if (latency_.is_live()) update_latency();
  const StreamUnlock unlock(encoder_);
  const auto loop = [](void* self) { static_cast<EncodeSession*>(self)->push_next(); };
  if (!stream_.wait_for_room(*job)) return GST_FLOW_FLUSHING;
  if (!has_task_) has_task_ = start_task(encoder_->srcpad, loop, this);
  if (!has_task_) return GST_FLOW_ERROR;
  std::unique_lock lock(mutex_);
  const GstFlowReturn flow = flow_;
  if (flow <= GST_FLOW_NOT_NEGOTIATED) return flow;
  ++undelivered_;
  lock.unlock();
  stream_.push(job);
  return flow;
}

GstFlowReturn EncodeSession::drain() {
  const StreamUnlock unlock(encoder_);
  std::unique_lock lock(mutex_);
  delivered_.wait(lock, [this] { return is_interrupted_ || undelivered_ == 0; });
  return is_interrupted_ ? GST_FLOW_FLUSHING : flow_;
}

void EncodeSession::interrupt() {
  stream_.interrupt();
  const std::scoped_lock lock(mutex_);
  is_interrupted_ = true;
  delivered_.notify_all();
}

void EncodeSession::flush() {
  interrupt();
  gst_pad_pause_task(encoder_->srcpad);
  has_task_ = false;
  stream_.discard();
  stream_.resume();
  const std::scoped_lock lock(mutex_);
  undelivered_ = 0;
  is_interrupted_ = false;
  flow_ = GST_FLOW_OK;
}

void EncodeSession::push_next() {
  const std::shared_ptr<Job> job = stream_.pop().job;
  if (!job) {
    gst_pad_pause_task(encoder_->srcpad);
    return;
  }
  std::unique_lock lock(mutex_);
  if (flow_ > GST_FLOW_NOT_NEGOTIATED) {
    lock.unlock();
    const GstFlowReturn flow = deliver(job->as<FrameJob>());
    lock.lock();
    flow_ = flow;
  }
  --undelivered_;
  delivered_.notify_all();
}

GstFlowReturn EncodeSession::deliver(FrameJob& job) {
  const uint32_t number = job.frame->system_frame_number;
  if (job.error) {
    post_error(GST_ELEMENT(encoder_), GST_STREAM_ERROR, GST_STREAM_ERROR_ENCODE,
               concat("Frame ", number, " could not be encoded: ", job.error->what()));
    return GST_FLOW_ERROR;
  }
  job.mapping.reset();
  job.frame->output_buffer = wrap_result(job);
  GST_VIDEO_CODEC_FRAME_SET_SYNC_POINT(job.frame);
  const GstFlowReturn flow = gst_video_encoder_finish_frame(encoder_, job.frame.release());
  // Upstream may have finished, and never hear of it.
  if (flow <= GST_FLOW_NOT_NEGOTIATED) {
    post_error(GST_ELEMENT(encoder_), GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
               concat("Frame ", number, " was encoded, but an element downstream did not take it (",
                      gst_flow_get_name(flow), ")"));
  }
  return flow;
}

}  // namespace cudaintra::gst
