// The GObject side of the encoders.
#include "gst/encoder/element.hpp"

#include "gst/common/element_class.hpp"
#include "gst/common/messages.hpp"
#include "gst/common/pad_task.hpp"
#include "gst/common/stats.hpp"
#include "gst/encoder/coded_caps.hpp"
#include "gst/encoder/session.hpp"

namespace cudaintra::gst::encoder {
namespace {

struct State {
  std::unique_ptr<Processor> processor;

  /// Guards what follows. The streaming threads use the session without it, since it is replaced
  /// only while the pads are inactive.
  std::mutex mutex;
  EncoderSettings settings;
  std::unique_ptr<EncodeSession> session;
  Stats final_stats;
};

struct Instance {
  GstVideoEncoder parent;
  State* state;
};

const GstVideoEncoderClass& base_class() {
  return *static_cast<GstVideoEncoderClass*>(g_type_class_peek(GST_TYPE_VIDEO_ENCODER));
}

State& state_of(void* element) {
  return *static_cast<Instance*>(element)->state;
}

EncoderSettings settings_of(void* element) {
  const std::scoped_lock lock(state_of(element).mutex);
  return state_of(element).settings;
}

/// For threads other than the streaming ones.
void interrupt(void* element) {
  State& state = state_of(element);
  const std::scoped_lock lock(state.mutex);
  if (state.session) state.session->interrupt();
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* /*spec*/) {
  const std::scoped_lock lock(state_of(object).mutex);
  state_of(object).settings.set(id, value);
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
  G_OBJECT_CLASS(&base_class())->finalize(object);
}

void set_context(GstElement* element, GstContext* context) {
  state_of(element).processor->set_context(context, settings_of(element).device_id);
  base_class().element_class.set_context(element, context);
}

// Not the base class's `open`, which would follow the reason with an error that gives none.
GstStateChangeReturn change_state(GstElement* element, GstStateChange transition) {
  Processor& processor = *state_of(element).processor;
  if (transition == GST_STATE_CHANGE_NULL_TO_READY &&
      !attempt(element, "No usable GPU", [&] { processor.open(settings_of(element).device_id); })) {
    processor.close();
    return GST_STATE_CHANGE_FAILURE;
  }
  // Deactivating the pads waits for both streaming threads.
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) interrupt(element);
  return base_class().element_class.change_state(element, transition);
}

gboolean close(GstVideoEncoder* encoder) {
  state_of(encoder).processor->close();
  return TRUE;
}

gboolean start(GstVideoEncoder* encoder) {
  return attempt(GST_ELEMENT(encoder), "Could not start encoding", [encoder] {
    State& state = state_of(encoder);
    EncoderSettings settings = settings_of(encoder);
    settings.limits.log = log_of(encoder);
    auto session = std::make_unique<EncodeSession>(encoder, *state.processor, settings);
    const std::scoped_lock lock(state.mutex);
    state.session.swap(session);
  });
}

gboolean stop(GstVideoEncoder* encoder) {
  State& state = state_of(encoder);
  std::unique_ptr<EncodeSession> session;  // Waits for its threads, so it must outlast the lock.
  const std::scoped_lock lock(state.mutex);
  session.swap(state.session);
  if (session) state.final_stats = session->stats();
  return TRUE;
}

gboolean set_format(GstVideoEncoder* encoder, GstVideoCodecState* input) {
  return attempt(GST_ELEMENT(encoder), "Cannot encode these pictures",
                 [&] { state_of(encoder).session->set_format(*input); });
}

GstFlowReturn handle_frame(GstVideoEncoder* encoder, GstVideoCodecFrame* frame) {
  GstFlowReturn flow = GST_FLOW_ERROR;
  attempt(GST_ELEMENT(encoder), "Could not encode",
          [&] { flow = state_of(encoder).session->handle_frame(Ref<GstVideoCodecFrame>(frame)); });
  return flow;
}

GstFlowReturn finish(GstVideoEncoder* encoder) {
  return state_of(encoder).session->drain();
}

// The base class calls its own `flush` under the stream lock, which the pad's task may need.
gboolean sink_event(GstVideoEncoder* encoder, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_START) interrupt(encoder);
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) state_of(encoder).session->flush();
  return base_class().sink_event(encoder, event);
}

bool answer_context_query(GstVideoEncoder* encoder, GstQuery* query) {
  return GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT &&
         state_of(encoder).processor->answer_context_query(query);
}

gboolean sink_query(GstVideoEncoder* encoder, GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) {
    GST_VIDEO_ENCODER_STREAM_LOCK(encoder);
    finish(encoder);
    GST_VIDEO_ENCODER_STREAM_UNLOCK(encoder);
  }
  return answer_context_query(encoder, query) || base_class().sink_query(encoder, query);
}

gboolean src_query(GstVideoEncoder* encoder, GstQuery* query) {
  return answer_context_query(encoder, query) || base_class().src_query(encoder, query);
}

gboolean propose_allocation(GstVideoEncoder* /*encoder*/, GstQuery* query) {
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  return TRUE;
}

template <bool kOnGpu>
void class_init(void* klass, void* /*data*/) {
  GObjectClass* object_class = G_OBJECT_CLASS(klass);
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  EncoderSettings::install(object_class, kOnGpu);

  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  element_class->set_context = set_context;
  element_class->change_state = change_state;
  use_own_task_pool(element_class);
  gst_element_class_set_static_metadata(
      element_class, kOnGpu ? "CUDA HTJ2K encoder" : "HTJ2K encoder",
      kOnGpu ? "Codec/Encoder/Video/Hardware" : "Codec/Encoder/Video",
      kOnGpu ? "Encodes HTJ2K on an NVIDIA GPU" : "Encodes HTJ2K on CPU threads", kAuthor);
  add_pad_templates(element_class, template_caps(make_processor(kOnGpu, nullptr)->memories()).get(),
                    coded_template_caps().get());

  GstVideoEncoderClass* encoder_class = GST_VIDEO_ENCODER_CLASS(klass);
  encoder_class->close = close;
  encoder_class->start = start;
  encoder_class->stop = stop;
  encoder_class->set_format = set_format;
  encoder_class->handle_frame = handle_frame;
  encoder_class->finish = finish;
  encoder_class->sink_event = sink_event;
  encoder_class->sink_query = sink_query;
  encoder_class->src_query = src_query;
  encoder_class->propose_allocation = propose_allocation;
}

template <bool kOnGpu>
bool register_encoder(GstPlugin* plugin, const char* name, const char* type_name) {
  const auto instance_init = [](GTypeInstance* instance, void* /*klass*/) {
    auto* self = reinterpret_cast<Instance*>(instance);
    self->state = new State;
    self->state->processor = make_processor(kOnGpu, GST_ELEMENT(self));
    GST_PAD_SET_ACCEPT_TEMPLATE(self->parent.sinkpad);
  };
  const GType type =
      g_type_register_static_simple(GST_TYPE_VIDEO_ENCODER, type_name, sizeof(GstVideoEncoderClass),
                                    class_init<kOnGpu>, sizeof(Instance), instance_init, {});
  return register_element(plugin, name, GST_RANK_NONE, type);
}

}  // namespace
}  // namespace cudaintra::gst::encoder

bool cudaintra::gst::register_encoders(GstPlugin* plugin) {
  using encoder::register_encoder;
  return (!kHasGpuProcessor ||
          register_encoder<true>(plugin, "cudahtj2kenc", "GstCudaIntraCudaHtj2kEnc")) &&
         register_encoder<false>(plugin, "htj2kenc", "GstCudaIntraHtj2kEnc");
}
