#include "gst/decode_session.hpp"

#include <algorithm>
#include <utility>

#include "gst/messages.hpp"

namespace cudaintra::gst {
namespace {

/// A decoder slower than this is not keeping up, and more delay would not help it.
constexpr GstClockTime kMaxLatency = GST_SECOND;
/// Until then the average decoding time still shows the loading and allocating at the start.
constexpr uint64_t kWarmUpFrames = 32;

bool upstream_is_live(GstPad* sink_pad) {
  const Ref<GstQuery> query(gst_query_new_latency());
  gboolean live = FALSE;
  if (gst_pad_peer_query(sink_pad, query.get())) {
    gst_query_parse_latency(query.get(), &live, nullptr, nullptr);
  }
  return live != 0;
}

}  // namespace

DecodeSession::DecodeSession(GstVideoDecoder* decoder, const Codec& codec, Processor& processor,
                             const Settings& settings, FrameSplitter::Sink base_chain)
    : decoder_(decoder),
      codec_(codec),
      settings_(settings),
      base_chain_(std::move(base_chain)),
      framer_(codec.make_framer()),
      splitter_(element(), codec.make_framer, base_chain_),
      negotiator_(decoder, processor.memories()),
      scheduler_(processor.make_backend(codec, settings.limits), settings.limits),
      queue_(decoder, negotiator_, scheduler_, settings.handoff) {}

GstFlowReturn DecodeSession::chain(Ref<GstBuffer> buffer) {
  has_input_ = true;
  if (container_.parsed) return base_chain_(std::move(buffer));
  return splitter_.push(std::move(buffer), in_time_segment_);
}

void DecodeSession::before_event(GstEvent* event) {
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_FLUSH_STOP:
      splitter_.flush();
      timeline_.flush();
      return queue_.flush();
    case GST_EVENT_SEGMENT: {
      drain_unlocked();
      const GstSegment* segment = nullptr;
      gst_event_parse_segment(event, &segment);
      in_time_segment_ = segment->format == GST_FORMAT_TIME;
      if (in_time_segment_) timeline_.start_segment();
      return;
    }
    case GST_EVENT_GAP:  // Before 1.28 it would overtake the frames in flight.
      return drain_unlocked();
    case GST_EVENT_STREAM_START:
    case GST_EVENT_CAPS:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      splitter_.drain();
      return;
    default:
      return;
  }
}

void DecodeSession::drain_unlocked() {
  splitter_.drain();
  const StreamLock lock(decoder_);
  queue_.drain();
}

void DecodeSession::set_format(GstVideoCodecState* state) {
  input_.reset(gst_video_codec_state_ref(state));
  container_ = ContainerInfo(state->caps);
  input_changed_ = true;
}

GstFlowReturn DecodeSession::handle_frame(Ref<GstVideoCodecFrame> frame) {
  has_frames_ = true;
  const FrameName name =
      timeline_.place(*frame, decoder_->input_segment, container_.nominal_rate());
  auto job = std::make_shared<FrameJob>(frame->input_buffer, name, settings_.decode);
  try {
    const GstFlowReturn flow = adopt(codec_.inspect(job->input, job->options));
    if (flow != GST_FLOW_OK) return flow;
    job->output = negotiator_.spec();
    warn_of_further_frames(*job);
  } catch (const Error& error) {
    job->error = error;
  }
  if (is_live_) update_latency();
  return queue_.push(std::move(frame), std::move(job));
}

GstFlowReturn DecodeSession::finish() {
  const GstFlowReturn flow = queue_.drain();
  // Upstream has stopped, so nobody else would report these.
  if (flow == GST_FLOW_NOT_NEGOTIATED) {
    GST_ELEMENT_FLOW_ERROR(decoder_, flow);
  } else if (flow == GST_FLOW_OK && (queue_.only_failures() || (has_input_ && !has_frames_))) {
    post_error(element(), GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
               concat("The stream has no ", codec_.name, " frame that could be decoded"));
    return GST_FLOW_ERROR;
  }
  return flow;
}

// All frames in flight have one shape, so a new one waits for them.
GstFlowReturn DecodeSession::adopt(FrameHeader header) {
  if (negotiator_.spec() && !input_changed_ && header_ == header) return GST_FLOW_OK;
  ColorOptions color = settings_.color;
  color.hint = container_.color.hint;
  color.signal = container_.color.signal;
  color.from_pq = header.is_pq;
  const Presentation presentation = present(header.image, color);
  const GstFlowReturn drained = queue_.drain();
  if (drained != GST_FLOW_OK && drained != GST_FLOW_NOT_LINKED) return drained;

  for (const std::string& warning : presentation.warnings) post_warning(element(), warning);
  input_changed_ = false;
  warned_of_further_frames_ = false;
  is_live_ = upstream_is_live(decoder_->sinkpad);
  update_latency();
  // A stream that is upright throughout keeps its container's tag.
  if (header.orientation != header_.orientation) tag_orientation(header.orientation);
  header_ = std::move(header);
  return negotiator_.negotiate(header_.image, color, input_.get());
}

void DecodeSession::tag_orientation(std::string_view orientation) const {
  const Ref<GstTagList> tags(
      gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, std::string(orientation).c_str(), nullptr));
  gst_video_decoder_merge_tags(decoder_, tags.get(), GST_TAG_MERGE_REPLACE);
}

void DecodeSession::warn_of_further_frames(const FrameJob& job) {
  // Counting may read every byte, which a parser has done already.
  if (warned_of_further_frames_ || (container_.parsed && !container_.has_fields)) return;
  const Contents contents(*framer_, job.input);
  const unsigned count = contents.whole_frames + (contents.ends_inside_frame ? 1 : 0);
  if (count < 2) return;
  warned_of_further_frames_ = true;
  post_warning(element(), concat("Frame ", job.name.number, " holds ", count,
                                 " codestreams, as interlaced video does; only the first of each "
                                 "frame is decoded"));
}

// Whole frames that cover the measured decoding time. It only grows, since every change makes
// the pipeline skip or stall.
void DecodeSession::update_latency() {
  const GstClockTime period = std::max<GstClockTime>(container_.nominal_rate().time_of(1), 1);
  const Scheduler::Stats now = stats();
  const GstClockTime measured =
      is_live_ && now.frames > kWarmUpFrames ? now.decode_time.count() : 0;
  const GstClockTime needed = std::min((measured / period + 1) * period, kMaxLatency);
  if (needed <= latency_) return;
  latency_ = needed;
  gst_video_decoder_set_latency(decoder_, latency_, latency_);
}

}  // namespace cudaintra::gst
