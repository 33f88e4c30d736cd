// framesequencesrc: its properties, its URIs and its place in GstPushSrc.
#include <gst/base/gstpushsrc.h>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>

#include "codec/base/error.hpp"
#include "codec/codecs.hpp"
#include "gst/archive/elements.hpp"
#include "gst/archive/sequence_player.hpp"
#include "gst/archive/source_uri.hpp"
#include "gst/common/debug.hpp"
#include "gst/common/element_class.hpp"
#include "gst/common/messages.hpp"
#include "gst/common/pad_task.hpp"

namespace cudaintra::gst {
namespace {

enum Property : uint8_t { kLocation = 1, kFrameRate, kOnGap, kReadThreads };

constexpr unsigned kMostThreads = 64;

struct State {
  std::mutex mutex;
  SequenceSettings settings;
  /// From `start` to `stop`.
  std::shared_ptr<SequencePlayer> player;
  /// The one being carried out.
  std::optional<Seek> seek;
  SeekBounds bounds;

  template <typename Member>
  Member get(Member State::* member) {
    const std::lock_guard lock(mutex);
    return this->*member;
  }

  template <typename Member>
  void set(Member State::* member, Member value) {
    const std::lock_guard lock(mutex);
    std::swap(this->*member, value);
  }
};

struct Instance {
  GstPushSrc parent;
  State* state;
};

State& state_of(void* element) {
  return *static_cast<Instance*>(element)->state;
}

GstBaseSrcClass& parent_class() {
  return *static_cast<GstBaseSrcClass*>(g_type_class_peek(GST_TYPE_PUSH_SRC));
}

gboolean start(GstBaseSrc* source) {
  State& state = state_of(source);
  if (state.get(&State::player)) return TRUE;
  const SequenceSettings settings = state.get(&State::settings);
  try {
    if (settings.location.empty()) fail(Fault::unsupported, "no location is set");
    state.set(&State::player, std::make_shared<SequencePlayer>(source, settings));
    return TRUE;
  } catch (const std::exception& error) {
    post_error(GST_ELEMENT(source), GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_READ,
               concat("Cannot play the sequence: ", error.what()));
    return FALSE;
  }
}

gboolean stop(GstBaseSrc* source) {
  state_of(source).set(&State::player, {});
  return TRUE;
}

// If `start` failed within the base class, that would follow the reason with an error that gives
// none.
GstStateChangeReturn change_state(GstElement* element, GstStateChange transition) {
  const bool starts = transition == GST_STATE_CHANGE_READY_TO_PAUSED;
  if (starts && !start(GST_BASE_SRC(element))) return GST_STATE_CHANGE_FAILURE;
  const GstStateChangeReturn result = parent_class().parent_class.change_state(element, transition);
  if (starts && result == GST_STATE_CHANGE_FAILURE) stop(GST_BASE_SRC(element));
  return result;
}

/// The base class comes here before it waits for its task, also after failing to start it.
gboolean unlock(GstBaseSrc* source) {
  give_up_refused_task(source->srcpad);
  return TRUE;
}

bool change_rate_instantly(GstBaseSrc* source, const Seek& seek) {
  GST_OBJECT_LOCK(source);
  const double rate = source->segment.rate;
  GST_OBJECT_UNLOCK(source);
  Ref<GstEvent> change = seek.instant_rate_change(rate);
  return change && gst_pad_push_event(source->srcpad, change.release());
}

gboolean on_event(GstBaseSrc* source, GstEvent* event) {
  if (GST_EVENT_TYPE(event) != GST_EVENT_SEEK) return parent_class().event(source, event);
  State& state = state_of(source);
  const auto player = state.get(&State::player);
  const auto seek = player ? Seek::parse(event, player->rate()) : std::nullopt;
  if (!seek) return FALSE;
  if (seek->is_instant()) return change_rate_instantly(source, *seek);
  SeekBounds bounds = state.get(&State::bounds);
  if (!seek->move(bounds, player->rate().time_of(player->frame_count()))) return FALSE;
  state.set(&State::seek, seek);
  const gboolean is_done = parent_class().event(source, seek->to_event(bounds).get());
  state.set(&State::seek, {});
  return is_done;
}

/// The base class would seek without `on_event`. Before the start, it keeps the seek for then.
gboolean send_event(GstElement* element, GstEvent* event) {
  if (GST_EVENT_TYPE(event) != GST_EVENT_SEEK || !state_of(element).get(&State::player)) {
    return parent_class().parent_class.send_event(element, event);
  }
  return on_event(GST_BASE_SRC(element), Ref<GstEvent>(event).get());
}

gboolean do_seek(GstBaseSrc* source, GstSegment* segment) {
  State& state = state_of(source);
  const auto player = state.get(&State::player);
  if (!player || segment->format != GST_FORMAT_TIME) return FALSE;
  const std::optional<Seek> seek = state.get(&State::seek);
  state.set(&State::bounds, {segment->start, segment->stop});
  segment->time = segment->start;
  if (seek) seek->resume(*segment, source->segment.position);
  player->seek(*segment, seek ? seek->flags() : GST_SEEK_FLAG_NONE);
  return TRUE;
}

gboolean on_query(GstBaseSrc* source, GstQuery* query) {
  const auto player = state_of(source).get(&State::player);
  const GstQueryType type = GST_QUERY_TYPE(query);
  return (player && (type == GST_QUERY_DURATION || type == GST_QUERY_CONVERT) &&
          answer_timing(query, player->rate(), player->frame_count())) ||
         parent_class().query(source, query);
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* /*spec*/) {
  const std::lock_guard lock(state_of(object).mutex);
  SequenceSettings& settings = state_of(object).settings;
  switch (id) {
    case kLocation:
      settings.location = g_value_get_string(value) != nullptr ? g_value_get_string(value) : "";
      break;
    case kFrameRate:
      settings.rate = {gst_value_get_fraction_numerator(value),
                       gst_value_get_fraction_denominator(value)};
      break;
    case kOnGap:
      settings.on_gap = static_cast<OnGap>(g_value_get_enum(value));
      break;
    default:
      settings.read_threads = g_value_get_uint(value);
  }
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* /*spec*/) {
  const SequenceSettings settings = state_of(object).get(&State::settings);
  switch (id) {
    case kLocation:
      return g_value_set_string(value,
                                settings.location.empty() ? nullptr : settings.location.c_str());
    case kFrameRate:
      return gst_value_set_fraction(value, settings.rate.frames, settings.rate.seconds);
    case kOnGap:
      return g_value_set_enum(value, static_cast<int>(settings.on_gap));
    default:
      return g_value_set_uint(value, settings.read_threads);
  }
}

GType on_gap_type() {
  static constexpr std::array kValues{
      GEnumValue{static_cast<int>(OnGap::error), "Fail", "error"},
      GEnumValue{static_cast<int>(OnGap::repeat), "Show the frame before, and keep time", "repeat"},
      GEnumValue{static_cast<int>(OnGap::skip), "Go straight on to the next frame", "skip"},
      GEnumValue{}};
  static const GType type = g_enum_register_static("GstCudaIntraOnGap", kValues.data());
  return type;
}

void install_properties(GObjectClass* klass) {
  constexpr auto kFlags = static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                                   GST_PARAM_MUTABLE_READY);
  const SequenceSettings defaults;
  klass->set_property = set_property;
  klass->get_property = get_property;
  g_object_class_install_property(
      klass, kLocation,
      g_param_spec_string("location", "Location",
                          "A folder, a pattern such as reel_%06d.j2c, or any file of the sequence",
                          nullptr, kFlags));
  g_object_class_install_property(
      klass, kFrameRate,
      gst_param_spec_fraction("framerate", "Frame rate", "Frames per second", 1, 3600, 1000000, 1,
                              defaults.rate.frames, defaults.rate.seconds, kFlags));
  g_object_class_install_property(
      klass, kOnGap,
      g_param_spec_enum("on-gap", "On gap", "What a missing, empty or unreadable file gets",
                        on_gap_type(), static_cast<int>(defaults.on_gap), kFlags));
  g_object_class_install_property(
      klass, kReadThreads,
      g_param_spec_uint("read-threads", "Read threads", "Files that are read at once", 1,
                        kMostThreads, defaults.read_threads, kFlags));
}

void class_init(void* klass, void* /*data*/) {
  install_properties(G_OBJECT_CLASS(klass));
  G_OBJECT_CLASS(klass)->finalize = [](GObject* object) {
    delete &state_of(object);
    G_OBJECT_CLASS(&parent_class())->finalize(object);
  };
  use_own_task_pool(GST_ELEMENT_CLASS(klass));
  GST_ELEMENT_CLASS(klass)->change_state = change_state;
  GST_ELEMENT_CLASS(klass)->send_event = send_event;
  gst_element_class_set_static_metadata(
      GST_ELEMENT_CLASS(klass), "Frame sequence source", "Source/File/Video",
      "Plays a folder of numbered JPEG 2000 or JPEG XR frames", kAuthor);
  const Ref<GstCaps> caps(
      gst_caps_from_string(concat(j2k::kMediaTypes, "; ", jxr::kMediaType).c_str()));
  gst_caps_set_simple(caps.get(), "parsed", G_TYPE_BOOLEAN, TRUE, nullptr);
  add_pad_template(GST_ELEMENT_CLASS(klass), "src", GST_PAD_SRC, caps.get());

  GstBaseSrcClass* source_class = GST_BASE_SRC_CLASS(klass);
  source_class->start = start;
  source_class->stop = stop;
  source_class->unlock = unlock;
  source_class->event = on_event;
  source_class->query = on_query;
  source_class->do_seek = do_seek;
  source_class->is_seekable = [](GstBaseSrc*) -> gboolean { return TRUE; };
  // The files decide the caps, in `create`.
  source_class->negotiate = [](GstBaseSrc*) -> gboolean { return TRUE; };
  GST_PUSH_SRC_CLASS(klass)->create = [](GstPushSrc* source, GstBuffer** buffer) {
    return state_of(source).get(&State::player)->create(buffer);
  };
}

void instance_init(GTypeInstance* instance, void* /*klass*/) {
  reinterpret_cast<Instance*>(instance)->state = new State;
  gst_base_src_set_format(GST_BASE_SRC(instance), GST_FORMAT_TIME);
  gst_pad_use_fixed_caps(GST_BASE_SRC_PAD(instance));
}

constexpr std::array kOptions{"framerate", "on-gap", "read-threads"};
constexpr UriForm kUriForm{"frames", kOptions};

void uri_handler_init(void* interface, void* /*data*/) {
  auto* handler = static_cast<GstURIHandlerInterface*>(interface);
  handler->get_type = [](GType) { return GST_URI_SRC; };
  handler->get_protocols = [](GType) {
    static constexpr std::array<const char*, 2> kProtocols{"frames", nullptr};
    return kProtocols.data();
  };
  handler->get_uri = [](GstURIHandler* source) { return uri_of(G_OBJECT(source), kUriForm); };
  handler->set_uri = [](GstURIHandler* source, const char* uri, GError** error) -> gboolean {
    return apply_uri(G_OBJECT(source), kUriForm, state_of(source).get(&State::player) != nullptr,
                     uri, error);
  };
}

}  // namespace

bool register_sequence_source(GstPlugin* plugin) {
  const GType type = g_type_register_static_simple(
      GST_TYPE_PUSH_SRC, "GstCudaIntraFrameSequenceSrc", sizeof(GstPushSrcClass), class_init,
      sizeof(Instance), instance_init, {});
  static constexpr GInterfaceInfo kUriHandler{uri_handler_init, nullptr, nullptr};
  g_type_add_interface_static(type, GST_TYPE_URI_HANDLER, &kUriHandler);
  return register_element(plugin, "framesequencesrc", GST_RANK_PRIMARY, type);
}

}  // namespace cudaintra::gst
