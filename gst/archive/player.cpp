#include "gst/archive/player.hpp"

#include <chrono>
#include <thread>
#include <utility>

#include "archive/limits.hpp"
#include "archive/mxf/errors.hpp"
#include "gst/archive/frame_caps.hpp"
#include "gst/archive/programme_labels.hpp"
#include "gst/common/debug.hpp"
#include "gst/common/messages.hpp"
#include "gst/common/pad_task.hpp"

namespace cudaintra::gst {
namespace {

/// decodebin and parsebin discard an element's errors until just after they have let it start, and
/// then wait for ever. Nothing tells when that is over.
constexpr std::chrono::milliseconds kPluggingTime{200};

class PadLock {
 public:
  explicit PadLock(GstPad* pad) : pad_(pad) { GST_PAD_STREAM_LOCK(pad_); }
  ~PadLock() { GST_PAD_STREAM_UNLOCK(pad_); }
  PadLock(const PadLock&) = delete;
  PadLock& operator=(const PadLock&) = delete;

 private:
  GstPad* pad_;
};

}  // namespace

Player::Player(PlayerSetup setup)
    : setup_(std::move(setup)), pads_(setup_.element, setup_.picture_pad) {
  gst_segment_init(&segment_, GST_FORMAT_TIME);
}

bool Player::start() {
  return start_task(
      setup_.task_pad, [](void* self) { static_cast<Player*>(self)->iterate(); }, this);
}

void Player::reset() {
  const PadLock pad_lock(setup_.task_pad);
  units_.reset();
  pads_.forget();
  programme_.reset();
  gst_segment_init(&segment_, GST_FORMAT_TIME);
  seek_flags_ = GST_SEEK_FLAG_NONE;
  needs_segment_ = true;
  has_warned_of_end_ = false;
  const std::lock_guard lock(mutex_);
  timing_.reset();
  bounds_ = {};
}

std::optional<Player::Timing> Player::timing() const {
  const std::lock_guard lock(mutex_);
  return timing_;
}

void Player::publish_timing() {
  Timing now{rate_of(programme_->info()), programme_->frame_count(), can_seek_, segment_};
  if (now.frame_count != 0)
    now.duration = programme_->exact_duration().value_or(now.rate.time_of(now.frame_count));
  std::unique_lock lock(mutex_);
  const auto before = std::exchange(timing_, now);
  lock.unlock();
  if (before && before->frame_count != now.frame_count) {
    gst_element_post_message(element(), gst_message_new_duration_changed(GST_OBJECT(element())));
  }
}

void Player::push_event(GstEvent* event, uint32_t seqnum) const {
  pads_.push_event(with_seqnum(event, seqnum));
}

void Player::iterate() {
  const auto refuse = [this](int code, const char* cause) {
    if (!units_) std::this_thread::sleep_for(kPluggingTime);
    post_error(element(), GST_STREAM_ERROR, code,
               concat("Cannot play ", setup_.subject, ": ", cause));
    gst_pad_pause_task(setup_.task_pad);
    if (input() != nullptr) input()->rest();
  };
  try {
    if (const GstFlowReturn flow = advance(); flow != GST_FLOW_OK) pause(flow);
  } catch (const FlowStop& stop) {
    pause(stop.flow);
  } catch (const archive::KeyError& error) {
    refuse(GST_STREAM_ERROR_DECRYPT, error.what());
  } catch (const std::runtime_error& error) {
    refuse(GST_STREAM_ERROR_DEMUX, error.what());
  } catch (const std::bad_alloc&) {
    refuse(GST_STREAM_ERROR_DEMUX, "out of memory");
  }
}

GstFlowReturn Player::advance() {
  if (!units_) open();
  if (needs_segment_) start_segment();
  const auto number = playhead_.frame();
  if (!number || must_end_.exchange(false)) return GST_FLOW_EOS;
  auto unit = units_->take(playhead_, *setup_.eye);
  post_notes();
  if (!unit) {
    note_end_of_file();
    return GST_FLOW_EOS;
  }
  playhead_.stamp(unit->buffer.get());
  const GstClockTime begin = GST_BUFFER_PTS(unit->buffer.get());
  const GstClockTime end = std::min(begin + GST_BUFFER_DURATION(unit->buffer.get()),
                                    programme_->exact_duration().value_or(GST_CLOCK_TIME_NONE));
  segment_.position = segment_.rate > 0 ? end : begin;
  publish_timing();
  return pads_.write(*unit, {*number, begin, end}, segment_);
}

void Player::open() {
  programme_ = setup_.open();
  const archive::ProgrammeInfo& info = programme_->info();
  if (!info.picture && gst_pad_is_linked(setup_.picture_pad)) throw archive::NoPictureError();
  playhead_ = Playhead(rate_of(info));
  can_seek_ = input() == nullptr || input()->size().has_value();
  if (const auto& track = info.picture) {
    LOG_AT(log_of(element()), info, "format: ", to_text(track_caps(*track).get()),
           ", from the picture descriptor",
           track->first_picture ? " and the first frame" : " alone", "; the header states ",
           track->stated_frames, " frames");
  }
  pads_.open(info);
  units_.emplace(setup_.picture_pad, input(), *programme_, log_of(element()));
  post_notes();
}

void Player::post_notes() {
  for (const std::string& note : programme_->take_notes()) post_warning(element(), note);
}

void Player::start_segment() {
  // The header's duration is not to be trusted: the file may be cut.
  uint64_t frame_count = archive::kMaxFrames;
  if (segment_.rate < 0) {
    Playhead trial = playhead_;
    GstSegment whole = segment_;
    trial.start(whole, frame_count);
    if (trial.frame() && !programme_->unit(*trial.frame())) {
      note_end_of_file();
      frame_count = programme_->frame_count();
    }
  }
  units_->restart();
  playhead_.start(segment_, frame_count, seek_flags_);
  publish_timing();
  needs_segment_ = false;
  LOG_AT(log_of(element()), debug, "segment: from ", segment_.start, " ns, at a rate of ",
         segment_.rate);
  pads_.start_segment(programme_->info(), segment_, seqnum_);
}

void Player::note_end_of_file() {
  publish_timing();
  const std::string shortfall = programme_->shortfall();
  if (shortfall.empty() || std::exchange(has_warned_of_end_, true)) return;
  post_warning(element(), concat("Playing as far as possible: ", shortfall));
}

void Player::pause(GstFlowReturn flow) {
  gst_pad_pause_task(setup_.task_pad);
  if (flow == GST_FLOW_FLUSHING) return;
  if (input() != nullptr) input()->rest();
  if (flow != GST_FLOW_EOS) {
    GST_ELEMENT_FLOW_ERROR(element(), flow);
  } else if ((segment_.flags & GST_SEGMENT_FLAG_SEGMENT) != 0) {
    const bool ends_at_stop = segment_.stop <= segment_.position;
    const auto position = static_cast<gint64>(
        segment_.rate < 0 ? segment_.start : (ends_at_stop ? segment_.stop : segment_.position));
    GstMessage* done =
        gst_message_new_segment_done(GST_OBJECT(element()), GST_FORMAT_TIME, position);
    gst_message_set_seqnum(done, seqnum_);
    gst_element_post_message(element(), done);
    return push_event(gst_event_new_segment_done(GST_FORMAT_TIME, position), seqnum_);
  }
  push_event(gst_event_new_eos(), seqnum_);
}

std::optional<SeekBounds> Player::move_bounds(const Seek& seek, GstClockTime duration) {
  const std::lock_guard lock(mutex_);
  return seek.move(bounds_, duration) ? std::optional(bounds_) : std::nullopt;
}

bool Player::seek(GstEvent* event) {
  const uint32_t seqnum = gst_event_get_seqnum(event);
  if (seqnum == seqnum_) return true;  // Each sink sends it.
  const auto now = timing();
  const auto seek = now ? Seek::parse(event, now->rate) : std::nullopt;
  if (!seek) return false;
  if (seek->is_instant()) {
    Ref<GstEvent> change = seek->instant_rate_change(now->segment.rate);
    return change && pads_.push_event(change);
  }
  const auto bounds = now->can_seek ? move_bounds(*seek, now->duration) : std::nullopt;
  if (!bounds) return false;

  const bool flushes = seek->has(GST_SEEK_FLAG_FLUSH);
  if (flushes) {
    push_event(gst_event_new_flush_start(), seqnum);
    if (input() != nullptr) input()->interrupt();
  }
  gst_pad_pause_task(setup_.task_pad);
  const PadLock lock(setup_.task_pad);
  if (flushes) {
    if (input() != nullptr) input()->resume();
    push_event(gst_event_new_flush_stop(TRUE), seqnum);
  }
  seek->apply(*bounds, segment_);
  seek_flags_ = seek->flags();
  seqnum_ = seqnum;
  needs_segment_ = true;
  if (seek->has(GST_SEEK_FLAG_SEGMENT)) {
    GstMessage* started = gst_message_new_segment_start(GST_OBJECT(element()), GST_FORMAT_TIME,
                                                        static_cast<gint64>(segment_.position));
    gst_message_set_seqnum(started, seqnum);
    gst_element_post_message(element(), started);
  }
  return start();
}

std::optional<bool> Player::answer(GstQuery* query) {
  const auto now = timing();
  GstFormat format = GST_FORMAT_UNDEFINED;
  const auto in_format = [&](uint64_t time) {
    return convert(now->rate, GST_FORMAT_TIME, static_cast<int64_t>(time), format);
  };
  switch (GST_QUERY_TYPE(query)) {
    case GST_QUERY_DURATION:
      gst_query_parse_duration(query, &format, nullptr);
      if (now && now->frame_count != 0 && format == GST_FORMAT_TIME) {
        gst_query_set_duration(query, format, static_cast<gint64>(now->duration));
        return true;
      }
      [[fallthrough]];
    case GST_QUERY_CONVERT:
      return now && answer_timing(query, now->rate, now->frame_count);
    case GST_QUERY_POSITION:
      gst_query_parse_position(query, &format, nullptr);
      if (!now || !in_format(0)) return false;
      gst_query_set_position(query, format, *in_format(now->segment.position));
      return true;
    case GST_QUERY_SEEKING: {
      gst_query_parse_seeking(query, &format, nullptr, nullptr, nullptr);
      if (!now) return false;
      const auto end = in_format(now->duration);
      gst_query_set_seeking(query, format, now->can_seek && end, 0, end.value_or(-1));
      return true;
    }
    case GST_QUERY_SEGMENT:
      if (!now) return false;
      gst_query_set_segment(query, now->segment.rate, GST_FORMAT_TIME,
                            static_cast<gint64>(now->segment.start),
                            static_cast<gint64>(now->segment.stop));
      return true;
    default:
      return std::nullopt;
  }
}

}  // namespace cudaintra::gst
