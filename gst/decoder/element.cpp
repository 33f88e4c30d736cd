// The GObject side of every decoder.
#include "gst/decoder/element.hpp"

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <string_view>

#include "gst/common/colorimetry.hpp"
#include "gst/common/container_labels.hpp"
#include "gst/common/debug.hpp"
#include "gst/common/element_class.hpp"
#include "gst/common/gpu_failure.hpp"
#include "gst/common/input_memory.hpp"
#include "gst/common/messages.hpp"
#include "gst/common/pad_task.hpp"
#include "gst/common/seek.hpp"
#include "gst/common/stats.hpp"
#include "gst/decoder/session.hpp"

namespace cudaintra::gst {
namespace {

/// One decoder element: a codec on a kind of processor.
struct DecoderKind {
  const Codec* codec = nullptr;
  bool on_gpu = false;
};

struct State {
  std::unique_ptr<Processor> processor;
  GstPadChainFunction base_chain = nullptr;
  /// In decodebin3 with no usable GPU: the element does nothing but refuse caps.
  std::atomic<bool> declines = false;

  /// Guards what follows. The streaming threads use the session without it, since it is replaced
  /// only while the pads are inactive.
  std::mutex mutex;
  Settings settings;
  std::unique_ptr<DecodeSession> session;
  Stats final_stats;
};

struct Instance {
  GstVideoDecoder parent;
  State* state;
};

struct Class {
  GstVideoDecoderClass parent;
  const DecoderKind* kind;
};

State& state_of(void* element) {
  return *static_cast<Instance*>(element)->state;
}

DecodeSession& session_of(void* element) {
  return *state_of(element).session;
}

Settings settings_of(void* element) {
  State& state = state_of(element);
  const std::scoped_lock lock(state.mutex);
  return state.settings;
}

const DecoderKind& kind_of(GstVideoDecoder* decoder) {
  return *reinterpret_cast<Class*>(G_OBJECT_GET_CLASS(decoder))->kind;
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* /*spec*/) {
  State& state = state_of(object);
  std::unique_lock lock(state.mutex);
  const std::string was_wrong = state.settings.what_is_wrong();
  state.settings.set(id, value);
  if (!state.session) return;  // Starting will check it.
  state.session->set_options(state.settings.decode);
  const std::string wrong = state.settings.what_is_wrong();
  lock.unlock();
  if (!wrong.empty() && wrong != was_wrong) {
    post_warning(GST_ELEMENT(object), "A setting is ignored: " + wrong);
  }
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* /*spec*/) {
  State& state = state_of(object);
  const std::scoped_lock lock(state.mutex);
  if (id != kStatsProperty) return state.settings.get(id, value);
  g_value_take_boxed(value,
                     to_structure(state.session ? state.session->stats() : state.final_stats));
}

void finalize(GObject* object) {
  delete &state_of(object);
  G_OBJECT_CLASS(g_type_class_peek(GST_TYPE_VIDEO_DECODER))->finalize(object);
}

void set_context(GstElement* element, GstContext* context) {
  state_of(element).processor->set_context(context, settings_of(element).device_id);
  base_decoder_class().element_class.set_context(element, context);
}

/// For threads other than the streaming ones.
template <typename Method, typename... Arguments>
void tell_queue(void* element, Method method, Arguments... arguments) {
  State& state = state_of(element);
  const std::scoped_lock lock(state.mutex);
  if (state.session) std::invoke(method, state.session->queue(), arguments...);
}

/// decodebin3 tries the next decoder after a refusal of caps. An error can end the pipeline
/// instead: always before 1.24, and since then if the bin's own change of state reaches the element
/// first.
bool is_in_decodebin3(GstElement* element) {
  g_autoptr(GstObject) parent = gst_element_get_parent(element);
  return parent != nullptr && std::string_view(G_OBJECT_TYPE_NAME(parent)) == "GstDecodebin3";
}

// Not the base class's `open`, which would follow the reason with an error that gives none.
bool open_processor(GstElement* element) {
  Processor& processor = *state_of(element).processor;
  try {
    processor.open(settings_of(element).device_id);
    return true;
  } catch (const std::exception& error) {
    processor.close();
    const std::string text = concat("No usable GPU: ", error.what());
    LOG_AT(log_of(element), warning, "device: none, so autoplugging falls back to the CPU; ",
           error.what());
    if (is_in_decodebin3(element)) {
      state_of(element).declines = true;
      return true;
    }
    post_error(element, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND, text);
    return false;
  }
}

GstStateChangeReturn change_state(GstElement* element, GstStateChange transition) {
  if (transition == GST_STATE_CHANGE_NULL_TO_READY && !open_processor(element)) {
    return GST_STATE_CHANGE_FAILURE;
  }
  if (state_of(element).declines) {
    state_of(element).declines = transition != GST_STATE_CHANGE_READY_TO_NULL;
    return GST_STATE_CHANGE_SUCCESS;
  }
  // Deactivating the pads waits for both streaming threads.
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) tell_queue(element, &FrameQueue::close);
  tell_queue(element, &FrameQueue::set_playing,
             GST_STATE_TRANSITION_NEXT(transition) == GST_STATE_PLAYING);
  return base_decoder_class().element_class.change_state(element, transition);
}

gboolean close(GstVideoDecoder* decoder) {
  state_of(decoder).processor->close();
  return TRUE;
}

gboolean start(GstVideoDecoder* decoder) {
  if (!kind_of(decoder).on_gpu) report_gpu_failure(GST_ELEMENT(decoder));
  return attempt(GST_ELEMENT(decoder), "Could not start decoding", [decoder] {
    State& state = state_of(decoder);
    const auto base_chain = [decoder, chain = state.base_chain](Ref<GstBuffer> buffer) {
      return chain(decoder->sinkpad, GST_OBJECT(decoder), buffer.release());
    };
    Settings settings = settings_of(decoder);
    settings.limits.log = log_of(decoder);
    if (const std::string wrong = settings.what_is_wrong(); !wrong.empty()) {
      throw std::invalid_argument(wrong);
    }
    auto session = std::make_unique<DecodeSession>(decoder, *kind_of(decoder).codec,
                                                   *state.processor, settings, base_chain);
    const std::scoped_lock lock(state.mutex);
    session->set_options(state.settings.decode);
    state.session.swap(session);
  });
}

gboolean stop(GstVideoDecoder* decoder) {
  State& state = state_of(decoder);
  std::unique_ptr<DecodeSession> session;  // Waits for its threads, so it must outlast the lock.
  const std::scoped_lock lock(state.mutex);
  session.swap(state.session);
  if (session) state.final_stats = session->stats();
  return TRUE;
}

// The base class can call a `parse` method instead, but then holds the stream lock twice in
// `handle_frame`, and cannot mix whole samples with loose bytes.
GstFlowReturn chain(GstPad* /*pad*/, GstObject* parent, GstBuffer* buffer) {
  return session_of(parent).chain(Ref<GstBuffer>(buffer));
}

GstFlowReturn handle_frame(GstVideoDecoder* decoder, GstVideoCodecFrame* frame) {
  GstFlowReturn flow = GST_FLOW_ERROR;
  attempt(GST_ELEMENT(decoder), "Could not decode",
          [&] { flow = session_of(decoder).handle_frame(Ref<GstVideoCodecFrame>(frame)); });
  return flow;
}

gboolean sink_event(GstVideoDecoder* decoder, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_START) {
    tell_queue(decoder, &FrameQueue::interrupt);
  } else if (GST_EVENT_IS_SERIALIZED(event)) {
    session_of(decoder).before_event(event);
  }
  return base_decoder_class().sink_event(decoder, event);
}

GstClockTime shown_position(GstVideoDecoder* decoder) {
  State& state = state_of(decoder);
  const std::scoped_lock lock(state.mutex);
  return state.session ? state.session->shown_position() : GST_CLOCK_TIME_NONE;
}

gboolean src_event(GstVideoDecoder* decoder, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK) {
    event = with_shown_position(Ref<GstEvent>(event), shown_position(decoder)).release();
  }
  if (GST_EVENT_TYPE(event) == GST_EVENT_QOS) tell_queue(decoder, &FrameQueue::note_qos);
  return base_decoder_class().src_event(decoder, event);
}

/// A probe, since the base class reads the caps that the pad has stored.
GstPadProbeReturn complete_caps(GstPad* sink, GstPadProbeInfo* info, void* /*data*/) {
  if (GST_EVENT_TYPE(info->data) != GST_EVENT_CAPS) return GST_PAD_PROBE_OK;
  const Ref<GstEvent> event(GST_PAD_PROBE_INFO_EVENT(info));
  GstCaps* given = nullptr;
  gst_event_parse_caps(event.get(), &given);
  const Ref<GstCaps> caps = with_container_labels(given, sink);
  hide_hdr_fields(caps.get());
  info->data = gst_event_new_caps(caps.get());
  return GST_PAD_PROBE_OK;
}

bool answer_context_query(GstVideoDecoder* decoder, GstQuery* query) {
  return GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT &&
         state_of(decoder).processor->answer_context_query(query);
}

bool answer_input_memory_query(GstVideoDecoder* decoder, GstQuery* query) {
  if (GST_QUERY_TYPE(query) != GST_QUERY_CUSTOM) return false;
  State& state = state_of(decoder);
  const std::scoped_lock lock(state.mutex);
  return state.session && offer_input_memory(query, state.session->input_memory());
}

gboolean sink_query(GstVideoDecoder* decoder, GstQuery* query) {
  if (answer_input_memory_query(decoder, query)) return TRUE;
  if (GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS && state_of(decoder).declines) {
    gst_query_set_accept_caps_result(query, FALSE);
    return TRUE;
  }
  if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) session_of(decoder).drain_unlocked();
  return answer_context_query(decoder, query) || base_decoder_class().sink_query(decoder, query);
}

gboolean src_query(GstVideoDecoder* decoder, GstQuery* query) {
  return answer_context_query(decoder, query) || base_decoder_class().src_query(decoder, query);
}

// The default passes downstream's size upstream, but a container's size need not be the frame's.
GstCaps* sink_caps(GstVideoDecoder* decoder, GstCaps* filter) {
  Ref<GstCaps> caps(gst_pad_get_pad_template_caps(decoder->sinkpad));
  if (filter == nullptr) return caps.release();
  return gst_caps_intersect_full(filter, caps.get(), GST_CAPS_INTERSECT_FIRST);
}

void describe_element(GstElementClass* klass, const DecoderKind& kind) {
  const char* place = kind.on_gpu ? "an NVIDIA GPU" : "CPU threads";
  gst_element_class_set_metadata(
      klass, concat(kind.on_gpu ? "CUDA " : "", kind.codec->name, " decoder").c_str(),
      kind.on_gpu ? "Codec/Decoder/Video/Hardware" : "Codec/Decoder/Video",
      concat("Decodes ", kind.codec->name, " on ", place).c_str(), kAuthor);
  const Ref<GstCaps> sink(gst_caps_from_string(kind.codec->media_types));
  const Ref<GstCaps> source = template_caps(make_processor(kind.on_gpu, nullptr)->memories());
  add_pad_templates(klass, sink.get(), source.get());
}

void install_decoder_methods(GstVideoDecoderClass* klass) {
  klass->close = close;
  klass->start = start;
  klass->stop = stop;
  klass->handle_frame = handle_frame;
  klass->sink_event = sink_event;
  klass->src_event = src_event;
  klass->sink_query = sink_query;
  klass->src_query = src_query;
  klass->getcaps = sink_caps;
  klass->set_format = [](GstVideoDecoder* decoder, GstVideoCodecState* state) -> gboolean {
    session_of(decoder).set_format(state);
    return TRUE;
  };
  klass->drain = [](GstVideoDecoder* decoder) { return session_of(decoder).drain(); };
  klass->finish = [](GstVideoDecoder* decoder) { return session_of(decoder).finish(); };
  klass->negotiate = [](GstVideoDecoder* decoder) -> gboolean {
    return session_of(decoder).negotiator().on_negotiate();
  };
  klass->decide_allocation = [](GstVideoDecoder* decoder, GstQuery* query) -> gboolean {
    return session_of(decoder).negotiator().on_decide_allocation(query);
  };
}

void class_init(void* klass, void* data) {
  const auto* kind = static_cast<const DecoderKind*>(data);
  static_cast<Class*>(klass)->kind = kind;

  GObjectClass* object_class = G_OBJECT_CLASS(klass);
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  install_properties(object_class, kind->on_gpu);

  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  element_class->set_context = set_context;
  element_class->change_state = change_state;
  use_own_task_pool(element_class);
  describe_element(element_class, *kind);

  install_decoder_methods(GST_VIDEO_DECODER_CLASS(klass));
}

void instance_init(GTypeInstance* instance, void* klass) {
  auto* self = reinterpret_cast<Instance*>(instance);
  GstVideoDecoder* decoder = &self->parent;
  self->state = new State;
  self->state->processor =
      make_processor(static_cast<Class*>(klass)->kind->on_gpu, GST_ELEMENT(decoder));
  self->state->base_chain = GST_PAD_CHAINFUNC(decoder->sinkpad);
  gst_pad_set_chain_function(decoder->sinkpad, chain);
  gst_pad_add_probe(decoder->sinkpad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, complete_caps, nullptr,
                    nullptr);
  gst_video_decoder_set_packetized(decoder, TRUE);
  gst_video_decoder_set_use_default_pad_acceptcaps(decoder, TRUE);
  GST_PAD_SET_ACCEPT_TEMPLATE(decoder->sinkpad);
}

bool register_decoder(GstPlugin* plugin, const Codec& codec, bool on_gpu) {
  const std::string name = codec.short_name;
  const std::string type_name =
      concat("GstCudaIntra", on_gpu ? "Cuda" : "", g_ascii_toupper(name[0]), name.substr(1), "Dec");
  // Types are never unregistered.
  static auto* const kinds = new std::deque<DecoderKind>;
  GTypeInfo info{};
  info.class_size = sizeof(Class);
  info.class_init = class_init;
  info.class_data = &kinds->emplace_back(DecoderKind{&codec, on_gpu});
  info.instance_size = sizeof(Instance);
  info.instance_init = instance_init;
  const GType type = g_type_register_static(GST_TYPE_VIDEO_DECODER, type_name.c_str(), &info, {});
  // Above the stock decoders; and where there is no GPU, autoplugging moves on to the next.
  const unsigned rank = GST_RANK_PRIMARY + (on_gpu ? 2 : 1);
  return register_element(plugin, concat(on_gpu ? "cuda" : "", name, "dec").c_str(), rank, type);
}

}  // namespace

bool register_decoders(GstPlugin* plugin, const Codec& codec) {
  // With or without a GPU, so that the registry need not be rebuilt when one appears.
  return (!kHasGpuProcessor || register_decoder(plugin, codec, true)) &&
         register_decoder(plugin, codec, false);
}

}  // namespace cudaintra::gst
