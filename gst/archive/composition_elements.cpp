// compositionsrc, and compositiondemux, which is the same for a playlist that was opened as a file.
#include "archive/package/programme.hpp"
#include "gst/archive/elements.hpp"
#include "gst/archive/player_element.hpp"
#include "gst/archive/source_uri.hpp"
#include "gst/common/element_class.hpp"
#include "gst/common/upstream.hpp"

namespace cudaintra::gst {
namespace {

constexpr const char* kPicturePad = "video";
constexpr std::array<const char*, 3> kSchemes{"dcp", "imf", nullptr};
constexpr std::array kOptions{"cpl", "with", "keys", "kdm", "private-key", "eye"};

class CompositionElement : public PlayerElement {
 public:
  CompositionElement(GTypeInstance* instance, void* klass)
      : PlayerElement(instance, klass, kPicturePad) {}

 protected:
  /// Throws Error.
  [[nodiscard]] virtual std::string location() const = 0;

  bool play() {
    return start(picture_.get(), nullptr, "the composition", [this] {
      return archive::open_composition(
          location(), {text("cpl"), text("with"), std::make_shared<archive::KeyRing>(load_keys())});
    });
  }
};

class Source final : public CompositionElement {
 public:
  Source(GTypeInstance* instance, void* klass) : CompositionElement(instance, klass) {
    GST_OBJECT_FLAG_SET(element_, GST_ELEMENT_FLAG_SOURCE);
  }

  /// Either opens any package. This is the one that was last given.
  std::atomic<const char*> scheme = kSchemes.front();

  bool send_event(Ref<GstEvent> event) const {
    const auto now = player();
    if (now && GST_EVENT_TYPE(event.get()) == GST_EVENT_SEEK) return now->seek(event.get());
    if (!now || GST_EVENT_TYPE(event.get()) != GST_EVENT_EOS) return false;
    now->end();
    return true;
  }

 private:
  [[nodiscard]] std::string location() const override {
    if (text("location").empty()) fail(Fault::unsupported, "no location is set");
    return text("location");
  }

  bool on_picture_pad(bool is_active) override {
    if (!is_active) stop(picture_.get());
    return !is_active || play();
  }
};

/// The playlist's bytes do not say where its assets are, so it asks upstream for the file's name.
class Demuxer final : public CompositionElement {
 public:
  Demuxer(GTypeInstance* instance, void* klass)
      : CompositionElement(instance, klass), sink_(make_pad("sink")) {
    gst_pad_set_activatemode_function(
        sink_, [](GstPad*, GstObject* element, GstPadMode, gboolean active) -> gboolean {
          return active != 0 ? of<Demuxer>(element).play()
                             : of<Demuxer>(element).on_picture_pad(false);
        });
    gst_pad_set_chain_function(sink_, [](GstPad*, GstObject*, GstBuffer* buffer) {
      gst_buffer_unref(buffer);
      return GST_FLOW_EOS;
    });
    gst_pad_set_event_function(sink_, [](GstPad*, GstObject*, GstEvent* event) -> gboolean {
      gst_event_unref(event);
      return TRUE;
    });
    add_sink_pad(sink_);
  }

 private:
  [[nodiscard]] std::string location() const override {
    if (!text("location").empty()) return text("location");
    g_autofree char* path = g_filename_from_uri(upstream_uri(sink_).c_str(), nullptr, nullptr);
    if (path == nullptr)
      fail(Fault::unsupported, "its playlist is no local file, so its assets cannot be found");
    return path;
  }

  bool on_picture_pad(bool is_active) override {
    if (!is_active) stop(picture_.get());
    return true;
  }

  GstPad* sink_;
};

void init_source_class(void* klass, void* /*data*/) {
  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(
      element_class, "Composition source", "Source/File",
      "Plays a DCP or an IMF package, with its sound and its subtitles", kAuthor);
  PlayerElement::init_class(element_class, kPicturePad, true);
  element_class->send_event = [](GstElement* element, GstEvent* event) -> gboolean {
    return PlayerElement::of<Source>(element).send_event(Ref<GstEvent>(event));
  };
}

void init_demuxer_class(void* klass, void* /*data*/) {
  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(
      element_class, "Composition playlist demuxer", "Codec/Demuxer",
      "Plays the DCP or IMF composition whose playlist upstream reads", kAuthor);
  const Ref<GstCaps> sink(gst_caps_new_empty_simple(kPlaylistMediaType));
  add_pad_template(element_class, "sink", GST_PAD_SINK, sink.get());
  PlayerElement::init_class(element_class, kPicturePad, true);
}

gboolean set_uri(GstURIHandler* handler, const char* uri, GError** error) {
  auto& source = PlayerElement::of<Source>(handler);
  const char* scheme = kSchemes.at(gst_uri_has_protocol(uri, kSchemes[1]) ? 1 : 0);
  if (!apply_uri(G_OBJECT(handler), {scheme, kOptions}, source.player() != nullptr, uri, error))
    return FALSE;
  source.scheme = scheme;
  return TRUE;
}

void init_uri_handler(void* interface, void* /*data*/) {
  auto* handler = static_cast<GstURIHandlerInterface*>(interface);
  handler->get_type = [](GType) { return GST_URI_SRC; };
  handler->get_protocols = [](GType) { return kSchemes.data(); };
  handler->get_uri = [](GstURIHandler* source) {
    return uri_of(G_OBJECT(source), {PlayerElement::of<Source>(source).scheme.load(), kOptions});
  };
  handler->set_uri = set_uri;
}

}  // namespace

bool register_composition_elements(GstPlugin* plugin) {
  const GType source =
      PlayerElement::register_type<Source>("GstCudaIntraCompositionSrc", init_source_class);
  static constexpr GInterfaceInfo kUriHandler{init_uri_handler, nullptr, nullptr};
  g_type_add_interface_static(source, GST_TYPE_URI_HANDLER, &kUriHandler);
  const GType demuxer =
      PlayerElement::register_type<Demuxer>("GstCudaIntraCompositionDemux", init_demuxer_class);
  return register_element(plugin, "compositionsrc", GST_RANK_PRIMARY, source) &&
         register_element(plugin, "compositiondemux", GST_RANK_PRIMARY, demuxer);
}

}  // namespace cudaintra::gst
