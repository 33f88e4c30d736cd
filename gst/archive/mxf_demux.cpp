// j2kmxfdemux: its sink pad, however that is scheduled.
#include "archive/mxf/programme.hpp"
#include "gst/archive/elements.hpp"
#include "gst/archive/player_element.hpp"
#include "gst/common/element_class.hpp"

namespace cudaintra::gst {
namespace {

/// A pushed file is played on the picture pad's task, since upstream holds the sink pad's stream
/// lock.
class Demuxer final : public PlayerElement {
 public:
  Demuxer(GTypeInstance* instance, void* klass)
      : PlayerElement(instance, klass, "src"), sink_(make_pad("sink")) {
    gst_pad_set_activatemode_function(
        sink_, [](GstPad*, GstObject* element, GstPadMode mode, gboolean active) -> gboolean {
          return active != 0 ? of<Demuxer>(element).activate(mode)
                             : of<Demuxer>(element).deactivate();
        });
    gst_pad_set_chain_function(sink_, [](GstPad*, GstObject* element, GstBuffer* buffer) {
      return of<Demuxer>(element).chain(Ref<GstBuffer>(buffer));
    });
    gst_pad_set_event_function(sink_, [](GstPad*, GstObject* element, GstEvent* event) -> gboolean {
      return of<Demuxer>(element).on_sink_event(Ref<GstEvent>(event));
    });
    add_sink_pad(sink_);
  }

 private:
  /// Null unless the file is pushed.
  static PushedBytes* pushed(const std::shared_ptr<Player>& player) {
    return player ? dynamic_cast<PushedBytes*>(player->input()) : nullptr;
  }

  bool activate(GstPadMode mode) {
    const bool is_pushed = mode == GST_PAD_MODE_PUSH;
    std::shared_ptr<PadBytes> input = std::make_shared<PulledBytes>(sink_);
    if (is_pushed) input = std::make_shared<PushedBytes>(sink_);
    return start(is_pushed ? picture_.get() : sink_, input, "this MXF file", [this, input] {
      return std::make_unique<archive::MxfProgramme>(*input, input->open_local_file(), load_keys());
    });
  }

  bool deactivate() {
    on_picture_pad(false);
    // Upstream's thread may be waiting in `chain`, with the lock that stopping takes.
    const auto now = player();
    if (PushedBytes* input = pushed(now)) input->start_flush();
    stop(sink_);
    return true;
  }

  bool on_picture_pad(bool is_active) override {
    if (is_active) return true;
    const auto now = player();
    if (now) now->pads().deactivate();
    if (PushedBytes* input = pushed(now)) input->interrupt();
    gst_pad_stop_task(picture_.get());
    return true;
  }

  bool pass_upstream(Ref<GstEvent> event) override {
    return gst_pad_push_event(sink_, event.release()) != 0;
  }

  GstFlowReturn chain(Ref<GstBuffer> buffer) {
    const auto now = player();
    return pushed(now) != nullptr ? pushed(now)->chain(MappedBuffer(buffer.get()).bytes())
                                  : GST_FLOW_FLUSHING;
  }

  bool on_sink_event(Ref<GstEvent> event) {
    const auto now = player();
    PushedBytes* input = pushed(now);
    if (input == nullptr) return true;
    switch (GST_EVENT_TYPE(event.get())) {
      case GST_EVENT_FLUSH_START:
        if (input->start_flush()) return true;
        input->interrupt();
        now->pads().push_event(event);
        return gst_pad_pause_task(picture_.get()) != 0;
      case GST_EVENT_FLUSH_STOP:
        if (input->stop_flush()) return true;
        now->reset();
        input->resume();
        now->pads().push_event(event);
        return now->start();
      case GST_EVENT_EOS:
        input->end_of_stream();
        return true;
      default:
        // What is ordered among the bytes has no place among the frames.
        return GST_EVENT_IS_SERIALIZED(event.get()) || now->pads().push_event(event);
    }
  }

  GstPad* sink_;
};

void class_init(void* klass, void* /*data*/) {
  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(
      element_class, "JPEG 2000 MXF demuxer", "Codec/Demuxer",
      "Reads the JPEG 2000 and PCM tracks of a DCP, an IMF master or another MXF file", kAuthor);
  const Ref<GstCaps> sink(gst_caps_new_empty_simple(kMxfTrackMediaType));
  add_pad_template(element_class, "sink", GST_PAD_SINK, sink.get());
  PlayerElement::init_class(element_class, "src", false);
}

}  // namespace

bool register_mxf_demuxer(GstPlugin* plugin) {
  const GType type = PlayerElement::register_type<Demuxer>("GstCudaIntraJ2kMxfDemux", class_init);
  return register_element(plugin, "j2kmxfdemux", GST_RANK_PRIMARY, type);
}

}  // namespace cudaintra::gst
