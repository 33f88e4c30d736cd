#include "gst/archive/player_pads.hpp"

#include "gst/archive/programme_labels.hpp"

namespace cudaintra::gst {

struct PlayerPads::Plan {
  GstStreamType type;
  std::string name;
  std::unique_ptr<StreamWriter> writer;
  Ref<GstTagList> tags;
  GstStreamFlags flags = GST_STREAM_FLAG_NONE;
};

// The picture comes first: an autoplugger holds each pad at its first data until all have caps, and
// a parser after the picture's has none until it has seen a frame.
std::vector<PlayerPads::Plan> PlayerPads::plan_streams(const archive::ProgrammeInfo& info) const {
  std::vector<Plan> plans, extras;
  if (info.picture)
    plans.push_back({GST_STREAM_TYPE_VIDEO, "picture", make_picture_writer(info),
                     stream_tags("", nullptr), GST_STREAM_FLAG_SELECT});
  for (unsigned track = 0; track < info.sound.size(); ++track) {
    const auto& [format, language] = info.sound[track];
    const std::vector<SoundGroup> groups = groups_of(*format);
    LOG_AT(log_of(element_), info, "format: the channels of audio_", track, " are placed by ",
           name_of(format->evidence));
    for (const SoundGroup group : groups) {
      const bool is_first = group == groups.front();
      (is_first ? plans : extras)
          .push_back({GST_STREAM_TYPE_AUDIO,
                      concat("audio_", is_first ? track : info.sound.size() + extras.size()),
                      make_sound_writer(track, *format, group),
                      stream_tags(language, title_of(group)),
                      group == SoundGroup::mix || (is_first && info.sound.size() == 1)
                          ? GST_STREAM_FLAG_NONE
                          : GST_STREAM_FLAG_UNSELECT});
    }
  }
  std::ranges::move(extras, std::back_inserter(plans));
  for (unsigned track = 0; track < info.subtitle_languages.size(); ++track) {
    plans.push_back({GST_STREAM_TYPE_TEXT, concat("subtitle_", track), make_subtitle_writer(track),
                     stream_tags(info.subtitle_languages[track], nullptr), GST_STREAM_FLAG_SPARSE});
  }
  return plans;
}

GstPad* PlayerPads::provide_pad(const Plan& plan) {
  const std::lock_guard lock(mutex_);
  if (is_deactivated_) throw FlowStop{GST_FLOW_FLUSHING};
  if (plan.type == GST_STREAM_TYPE_VIDEO) {
    if (GST_PAD_PARENT(picture_) == nullptr) gst_pad_set_active(picture_, TRUE);
    return picture_;
  }
  for (const Ref<GstPad>& pad : added_) {
    if (plan.name == GST_PAD_NAME(pad.get())) return pad.get();
  }
  const char* kind = plan.type == GST_STREAM_TYPE_AUDIO ? "audio_%u" : "subtitle_%u";
  GstPad* pad =
      gst_pad_new_from_template(gst_element_get_pad_template(element_, kind), plan.name.c_str());
  added_.emplace_back(GST_PAD(gst_object_ref_sink(pad)));
  gst_pad_set_event_function(pad, GST_PAD_EVENTFUNC(picture_));
  gst_pad_set_query_function(pad, GST_PAD_QUERYFUNC(picture_));
  gst_pad_use_fixed_caps(pad);
  gst_pad_set_active(pad, TRUE);
  return pad;
}

void PlayerPads::open(const archive::ProgrammeInfo& info) {
  const Ref<GstStreamCollection> collection(gst_stream_collection_new(nullptr));
  std::vector<Ref<GstEvent>> starts;
  const unsigned group = gst_util_group_id_next();
  toc_ = table_of_contents(info);
  flows_.reset(gst_flow_combiner_new());
  for (Plan& plan : plan_streams(info)) {
    GstPad* pad = provide_pad(plan);
    g_autofree char* id = info.id.empty()
                              ? gst_pad_create_stream_id(pad, element_, plan.name.c_str())
                              : g_strdup(concat(info.id, '/', plan.name).c_str());
    GstStream* stream = gst_stream_new(id, plan.writer->caps().get(), plan.type, plan.flags);
    gst_stream_set_tags(stream, plan.tags.get());
    GstEvent* start = starts.emplace_back(gst_event_new_stream_start(id)).get();
    gst_event_set_group_id(start, group);
    gst_event_set_stream_flags(start, plan.flags);
    gst_event_set_stream(start, stream);
    gst_stream_collection_add_stream(collection.get(), stream);
    gst_flow_combiner_add_pad(flows_.get(), pad);
    streams_.push_back({pad, std::move(plan.writer), std::move(plan.tags)});
  }
  remove_all_but(streams_);
  gst_element_post_message(
      element_, gst_message_new_stream_collection(GST_OBJECT(element_), collection.get()));
  for (size_t i = 0; i < streams_.size(); ++i) {
    GstPad* pad = streams_[i].pad;
    gst_pad_push_event(pad, starts[i].release());
    gst_pad_push_event(pad, gst_event_new_caps(streams_[i].writer->caps().get()));
    gst_pad_push_event(pad, gst_event_new_stream_collection(collection.get()));
    if (GST_PAD_PARENT(pad) == nullptr) gst_element_add_pad(element_, pad);
  }
  gst_element_no_more_pads(element_);
}

void PlayerPads::start_segment(const archive::ProgrammeInfo& info, const GstSegment& segment,
                               uint32_t seqnum) {
  gst_flow_combiner_reset(flows_.get());
  push_event(with_seqnum(gst_event_new_segment(&segment), seqnum));
  push_event(Ref<GstEvent>(gst_event_new_tag(global_tags(info).release())));
  if (const Ref<GstToc> toc = std::exchange(toc_, nullptr))
    push_event(Ref<GstEvent>(gst_event_new_toc(toc.get(), FALSE)));
  for (const auto& [pad, writer, tags] : streams_) {
    writer->restart();
    if (!gst_tag_list_is_empty(tags.get()))
      gst_pad_push_event(pad, gst_event_new_tag(gst_tag_list_ref(tags.get())));
  }
}

GstFlowReturn PlayerPads::write(ReadUnit& unit, const StreamWriter::Moment& moment,
                                const GstSegment& segment) {
  GstFlowReturn combined = GST_FLOW_OK;
  for (const auto& [pad, writer, tags] : streams_) {
    combined = gst_flow_combiner_update_pad_flow(flows_.get(), pad,
                                                 writer->write(pad, unit, moment, segment));
    if (combined != GST_FLOW_OK && combined != GST_FLOW_NOT_LINKED && combined != GST_FLOW_EOS)
      break;
  }
  return combined;
}

std::vector<Ref<GstPad>> PlayerPads::added_pads() const {
  const std::lock_guard lock(mutex_);
  std::vector<Ref<GstPad>> pads;
  pads.reserve(added_.size());
  for (const Ref<GstPad>& pad : added_) pads.emplace_back(GST_PAD(gst_object_ref(pad.get())));
  return pads;
}

bool PlayerPads::push_event(const Ref<GstEvent>& event) const {
  bool is_taken = gst_pad_push_event(picture_, gst_event_ref(event.get())) != 0;
  for (const Ref<GstPad>& pad : added_pads())
    is_taken |= gst_pad_push_event(pad.get(), gst_event_ref(event.get())) != 0;
  return is_taken;
}

void PlayerPads::deactivate() {
  {
    const std::lock_guard lock(mutex_);
    is_deactivated_ = true;
  }
  for (const Ref<GstPad>& pad : added_pads()) gst_pad_set_active(pad.get(), FALSE);
}

void PlayerPads::remove_all_but(const std::vector<Stream>& kept) {
  for (const Ref<GstPad>& pad : added_pads()) {
    if (std::ranges::count(kept, pad.get(), &Stream::pad) > 0) continue;
    gst_pad_set_active(pad.get(), FALSE);
    if (GST_PAD_PARENT(pad.get()) != nullptr) gst_element_remove_pad(element_, pad.get());
    const std::lock_guard lock(mutex_);
    std::erase(added_, pad);
  }
}

}  // namespace cudaintra::gst
