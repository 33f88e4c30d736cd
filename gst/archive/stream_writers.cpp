#include "gst/archive/stream_writers.hpp"

#include "gst/archive/frame_caps.hpp"
#include "gst/archive/programme_labels.hpp"
#include "gst/common/messages.hpp"

namespace cudaintra::gst {
namespace {

void update_caps(GstPad* pad, const Ref<GstCaps>& caps) {
  const Ref<GstCaps> current(gst_pad_get_current_caps(pad));
  if (current && gst_caps_is_equal(current.get(), caps.get())) return;
  LOG_AT(log_of(GST_PAD_PARENT(pad)), info, "format: ", GST_PAD_NAME(pad), " changes to ",
         to_text(caps.get()));
  gst_pad_push_event(pad, gst_event_new_caps(caps.get()));
}

/// An event has no flow return of its own.
GstFlowReturn push_gap(GstPad* pad, GstClockTime begin, GstClockTime end) {
  gst_pad_push_event(pad, gst_event_new_gap(begin, end - begin));
  return gst_pad_is_linked(pad) ? GST_FLOW_OK : GST_FLOW_NOT_LINKED;
}

class PictureWriter final : public StreamWriter {
 public:
  explicit PictureWriter(const archive::ProgrammeInfo& info) : info_(info), track_(info.picture) {}

  [[nodiscard]] Ref<GstCaps> caps() const override { return track_caps(*track_); }

  GstFlowReturn write(GstPad* pad, ReadUnit& unit, const Moment& moment,
                      const GstSegment& /*segment*/) override {
    if (!unit.found.damage.empty())
      post_warning(GST_PAD_PARENT(pad), concat("Frame ", moment.frame, ": ", unit.found.damage));
    // A lost frame has no say in the caps.
    if (!unit.found.elements.empty() &&
        std::exchange(track_, unit.found.picture) != unit.found.picture)
      update_caps(pad, caps());
    add_timecode(unit.buffer.get(), info_, moment.frame);
    return gst_pad_push(pad, unit.buffer.release());
  }

 private:
  const archive::ProgrammeInfo& info_;
  std::shared_ptr<const archive::MxfTrack> track_;
};

class SoundWriter final : public StreamWriter {
 public:
  SoundWriter(unsigned track, const archive::SoundFormat& format, SoundGroup group)
      : track_(track), group_(group), stream_(format, group) {}

  [[nodiscard]] Ref<GstCaps> caps() const override { return stream_.caps(); }
  void restart() override { next_sample_.reset(); }

  GstFlowReturn write(GstPad* pad, ReadUnit& unit, const Moment& moment,
                      const GstSegment& segment) override {
    const auto& spans = unit.found.sound;
    GstFlowReturn flow = GST_FLOW_OK;
    for (size_t n = 0; n < spans.size() && flow == GST_FLOW_OK; ++n) {
      const size_t i = segment.rate < 0 ? spans.size() - 1 - n : n;
      if (spans[i].track != track_) continue;
      note_damage(pad, unit.sound[i].damage, moment.frame);
      flow = write_span(pad, spans[i], unit.sound[i], segment);
    }
    return flow;
  }

 private:
  /// Once for each run of frames, and only to those who listen.
  void note_damage(GstPad* pad, const std::string& damage, uint64_t frame) {
    if (std::exchange(damage_, damage) == damage || damage.empty() || !gst_pad_is_linked(pad))
      return;
    post_warning(GST_PAD_PARENT(pad), concat("Frame ", frame, ": the sound of ", GST_PAD_NAME(pad),
                                             " falls silent: ", damage));
  }

  GstFlowReturn write_span(GstPad* pad, const archive::SoundSpan& span, const archive::Blob& sound,
                           const GstSegment& segment) {
    if (*span.format != stream_.format()) {
      stream_ = SoundStream(*span.format, group_);
      if (!stream_.is_empty()) update_caps(pad, caps());
    }
    const FrameRate rate{span.format->rate.numerator, 1};
    const uint64_t first = std::max(span.first, rate.frame_at(segment.start));
    const uint64_t end = std::min(span.first + span.samples, rate.frame_at(segment.stop));
    if (first >= end) return GST_FLOW_OK;
    if (span.is_absent || stream_.is_empty())
      return push_gap(pad, rate.time_of(first), rate.time_of(end));

    Ref<GstBuffer> buffer = stream_.extract(sound, first - span.first, end - first);
    GST_BUFFER_PTS(buffer.get()) = GST_BUFFER_DTS(buffer.get()) = rate.time_of(first);
    GST_BUFFER_DURATION(buffer.get()) = rate.time_of(end) - rate.time_of(first);
    GST_BUFFER_OFFSET(buffer.get()) = first;
    GST_BUFFER_OFFSET_END(buffer.get()) = end;
    if (std::exchange(next_sample_, end) != first)
      GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
    return gst_pad_push(pad, buffer.release());
  }

  unsigned track_;
  SoundGroup group_;
  SoundStream stream_;
  std::optional<uint64_t> next_sample_;
  std::string damage_;
};

class SubtitleWriter final : public StreamWriter {
 public:
  explicit SubtitleWriter(unsigned track) : track_(track) {}

  [[nodiscard]] Ref<GstCaps> caps() const override {
    return Ref<GstCaps>(gst_caps_from_string(kSubtitleCaps));
  }
  void restart() override { last_.reset(); }

  /// Frames without a caption get a gap, so that nothing downstream waits for one.
  GstFlowReturn write(GstPad* pad, ReadUnit& unit, const Moment& moment,
                      const GstSegment& segment) override {
    const auto& captions = unit.found.captions;
    bool has_caption = false;
    for (size_t n = 0; n < captions.size(); ++n) {
      const archive::Caption& caption = captions[segment.rate < 0 ? captions.size() - 1 - n : n];
      guint64 begin = 0, end = 0;
      if (caption.track != track_ ||
          !gst_segment_clip(&segment, GST_FORMAT_TIME, caption.begin, caption.end, &begin, &end))
        continue;
      has_caption = true;
      if (std::exchange(last_, caption.begin) == caption.begin) continue;
      const std::string markup = markup_of(caption);
      GstBuffer* buffer = gst_buffer_new_memdup(markup.data(), markup.size());
      GST_BUFFER_PTS(buffer) = begin;
      GST_BUFFER_DURATION(buffer) = end - begin;
      if (const GstFlowReturn flow = gst_pad_push(pad, buffer); flow != GST_FLOW_OK) return flow;
    }
    if (!has_caption) return push_gap(pad, moment.begin, moment.end);
    return gst_pad_is_linked(pad) ? GST_FLOW_OK : GST_FLOW_NOT_LINKED;
  }

 private:
  unsigned track_;
  /// When the last caption that was sent begins.
  std::optional<uint64_t> last_;
};

}  // namespace

std::unique_ptr<StreamWriter> make_picture_writer(const archive::ProgrammeInfo& info) {
  return std::make_unique<PictureWriter>(info);
}

std::unique_ptr<StreamWriter> make_sound_writer(unsigned track, const archive::SoundFormat& format,
                                                SoundGroup group) {
  return std::make_unique<SoundWriter>(track, format, group);
}

std::unique_ptr<StreamWriter> make_subtitle_writer(unsigned track) {
  return std::make_unique<SubtitleWriter>(track);
}

}  // namespace cudaintra::gst
