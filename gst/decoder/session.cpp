#include "gst/decoder/session.hpp"

#include <cmath>
#include <utility>

#include "gst/common/debug.hpp"
#include "gst/common/messages.hpp"

namespace cudaintra::gst {

DecodeSession::DecodeSession(GstVideoDecoder* decoder, const Codec& codec, Processor& processor,
                             const Settings& settings, FrameSplitter::Sink base_chain)
    : decoder_(decoder),
      codec_(codec),
      color_(settings.color),
      is_even_sized_(settings.is_even_sized),
      input_(element(), codec, std::move(base_chain)),
      judge_(codec),
      negotiator_(decoder, processor.memories()),
      stream_(processor.make_backend(codec, settings.limits), settings.limits, settings.handoff),
      queue_(stream_, settings.limits.log),
      task_(decoder, negotiator_, stream_, queue_, settings.on_error),
      input_memory_(processor.make_input_memory(settings.limits)) {}

GstFlowReturn DecodeSession::chain(Ref<GstBuffer> buffer) {
  progress_ = std::max(progress_, Progress::bytes);
  return input_.push(std::move(buffer));
}

void DecodeSession::before_event(GstEvent* event) {
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_FLUSH_STOP:
      input_.flush();
      timeline_.flush();
      progress_ = std::min(progress_, Progress::frame);
      return task_.flush();
    case GST_EVENT_SEGMENT: {
      drain_unlocked();
      const GstSegment* segment = nullptr;
      gst_event_parse_segment(event, &segment);
      input_.set_segment(*segment);
      if (segment->format == GST_FORMAT_TIME) timeline_.start_segment();
      return;
    }
    case GST_EVENT_GAP:  // Before 1.28 it would overtake the frames in flight.
      return drain_unlocked();
    case GST_EVENT_STREAM_START:
    case GST_EVENT_CAPS:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      return input_.drain();
    default:
      return;
  }
}

void DecodeSession::drain_unlocked() {
  input_.drain();
  const StreamLock lock(decoder_);
  task_.drain();
}

void DecodeSession::set_format(GstVideoCodecState* state) {
  LOG_AT(log_of(decoder_), info, "input: ", to_text(state->caps));
  input_state_.reset(gst_video_codec_state_ref(state));
  input_.set_caps(state->caps);
  agreement_ = Agreement::outdated;
}

void DecodeSession::set_options(const DecodeOptions& options) {
  const std::scoped_lock lock(options_mutex_);
  options_ = options;
}

DecodeOptions DecodeSession::options() const {
  const std::scoped_lock lock(options_mutex_);
  return options_;
}

GstFlowReturn DecodeSession::handle_frame(Ref<GstVideoCodecFrame> frame) {
  progress_ = std::max(progress_, Progress::frame);
  QueuedFrame entry;
  entry.name = timeline_.place(*frame, decoder_->input_segment, frame_rate());
  entry.frame = std::move(frame);
  // The base class takes a segment without output for an error, unless it has clipped a picture.
  if (progress_ == Progress::picture && is_outside_segment(*entry.frame)) {
    entry.fate = QueuedFrame::Fate::skipped;
  } else if (const GstFlowReturn flow = read(entry); flow != GST_FLOW_OK) {
    return flow;
  }
  if (const GstFlowReturn flow = wait_for_room(entry.source.get()); flow != GST_FLOW_OK)
    return flow;
  if (entry.source && is_late(entry.frame.get())) {
    LOG_AT(log_of(decoder_), debug, "frame ", entry.name.number, ": dropped, since it is too late");
    entry.fate = QueuedFrame::Fate::dropped;
    entry.source.reset();
  }
  if (entry.source) progress_ = Progress::picture;
  if (latency_.is_live()) update_latency();
  return enqueue(std::move(entry));
}

GstFlowReturn DecodeSession::wait_for_room(const CodedFrame* source) {
  task_.start();
  if (const GstFlowReturn flow = queue_.standing_flow(); flow != GST_FLOW_OK) return flow;
  DecodeJob like;
  if (source != nullptr) {
    like.input = source->codestreams[0];
    like.options = source->options;
    like.output = negotiator_.spec();
  }
  const double speed = std::abs(decoder_->input_segment.rate);
  const auto period =
      static_cast<GstClockTime>(static_cast<double>(frame_rate().time_of(1)) / speed);
  const StreamUnlock unlock(decoder_);
  const bool has_room = queue_.wait_for_room(like.output ? &like : nullptr, period);
  return has_room ? GST_FLOW_OK : GST_FLOW_FLUSHING;
}

// Returns what downstream last answered.
GstFlowReturn DecodeSession::enqueue(QueuedFrame entry) {
  if (const GstFlowReturn flow = queue_.standing_flow(); flow != GST_FLOW_OK) return flow;
  GstFlowReturn flow = entry.take_buffer(negotiator_, false);
  if (flow == GST_FLOW_ERROR) {
    // The pool has no memory for another buffer, but those in flight will come back to it.
    stream_.note_shortage();
    flow = task_.drain();
    if (flow == GST_FLOW_OK || flow == GST_FLOW_NOT_LINKED) flow = entry.take_buffer(negotiator_);
  }
  if (flow != GST_FLOW_OK) return flow;
  queue_.push(std::move(entry));
  return queue_.take_flow();
}

GstFlowReturn DecodeSession::finish() {
  const GstFlowReturn flow = task_.drain();
  // Upstream has stopped, so nobody else would report these.
  if (flow == GST_FLOW_NOT_NEGOTIATED) {
    GST_ELEMENT_FLOW_ERROR(decoder_, flow);
  } else if (flow == GST_FLOW_OK && (task_.only_failures() || progress_ == Progress::bytes)) {
    if (!refusal_.empty()) return negotiator_.give_up(refusal_);
    post_error(element(), GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
               concat("The stream has no ", codec_.name, " frame that could be decoded"));
    return GST_FLOW_ERROR;
  }
  return flow;
}

// Gives the entry a source that downstream has agreed to, or a refusal.
GstFlowReturn DecodeSession::read(QueuedFrame& entry) {
  try {
    auto source = std::make_shared<const CodedFrame>(entry.frame->input_buffer, codec_, options(),
                                                     input_.fields().scan(), negotiator_.shape());
    if (agreement_ == Agreement::outdated || !negotiator_.fits(source->shape)) {
      judge_.check(*source, negotiator_.shape());
      if (const GstFlowReturn flow = adopt(source->shape); flow != GST_FLOW_OK) return flow;
    }
    judge_.accept(*source);
    entry.source = std::move(source);
    warn_of_further_frames(entry);
  } catch (const Negotiator::Refusal& refusal) {
    refusal_ = refusal.what();
    if (judge_.believes_candidate()) return negotiator_.give_up(refusal_);
    entry.refusal = refusal;
  } catch (const Error& error) {
    entry.refusal = error;
  }
  return GST_FLOW_OK;
}

// All frames in flight have one shape, so a new one waits for them.
GstFlowReturn DecodeSession::adopt(const FrameShape& shape) {
  Negotiator::Request request{shape, color_, is_even_sized_, nullptr};
  request.color.hint = input_.container().color.hint;
  request.color.signal = input_.container().color.signal;
  request.color.peak_luminance = input_.container().color.peak_luminance;
  request.color.from_pq = shape.header.is_pq;
  request.color.is_field = shape.bottom_field.has_value();
  if (input_state_) request.input.reset(gst_video_codec_state_ref(input_state_.get()));
  const GstFlowReturn drained = task_.drain();
  if (drained != GST_FLOW_OK && drained != GST_FLOW_NOT_LINKED) return drained;

  latency_.ask_upstream(decoder_->sinkpad);
  update_latency();
  const GstFlowReturn flow = negotiator_.negotiate(std::move(request));
  if (flow != GST_FLOW_OK) return flow;
  for (const std::string& warning : negotiator_.spec()->presentation.warnings) {
    post_warning(element(), warning);
  }
  agreement_ = Agreement::current;
  tag_orientation(shape.header.orientation);
  return GST_FLOW_OK;
}

// Only on the side where play begins. On the other, the base class ends the stream.
bool DecodeSession::is_outside_segment(const GstVideoCodecFrame& frame) const {
  if (GST_VIDEO_CODEC_FRAME_IS_DECODE_ONLY(&frame)) return true;
  const GstSegment& segment = decoder_->input_segment;
  if (!GST_CLOCK_TIME_IS_VALID(frame.pts)) return false;
  if (segment.rate < 0) return frame.pts > segment.stop;
  return GST_CLOCK_TIME_IS_VALID(frame.duration) && frame.pts + frame.duration < segment.start;
}

bool DecodeSession::is_late(GstVideoCodecFrame* frame) const {
  if (gst_video_decoder_get_max_decode_time(decoder_, frame) >= 0) return false;
  gboolean follows_qos = TRUE;
  g_object_get(decoder_, "qos", &follows_qos, nullptr);
  return follows_qos != 0;
}

// A stream that is upright throughout keeps its container's tag.
void DecodeSession::tag_orientation(std::string_view orientation) {
  if (orientation == std::exchange(orientation_, orientation)) return;
  const Ref<GstTagList> tags(
      gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, std::string(orientation).c_str(), nullptr));
  gst_video_decoder_merge_tags(decoder_, tags.get(), GST_TAG_MERGE_REPLACE);
}

void DecodeSession::warn_of_further_frames(const QueuedFrame& entry) {
  // Counting may read every byte, which a parser has done already.
  const ContainerInfo& container = input_.container();
  if (agreement_ == Agreement::warned || container.parsed || container.has_fields) return;
  const size_t count = codestreams_in(entry.source->mapping.bytes(), codec_).size();
  if (count < 2) return;
  agreement_ = Agreement::warned;
  post_warning(element(), concat("Frame ", entry.name.number, " holds ", count,
                                 " codestreams, of which only the first is decoded. If they are "
                                 "fields, add fields=2 to the caps"));
}

void DecodeSession::update_latency() {
  const Stats now = stats();
  const GstClockTime period = frame_rate().time_of(1);
  if (!latency_.update(period, now.frames, now.decode_time.count())) return;
  const GstClockTime latency = latency_.value() + input_.fields().delay();
  LOG_AT(log_of(decoder_), debug, "latency: ", latency / GST_USECOND,
         " us, for a decoding time of ", now.decode_time.count() / GST_USECOND, " us");
  gst_video_decoder_set_latency(decoder_, latency, latency);
}

}  // namespace cudaintra::gst
