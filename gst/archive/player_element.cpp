#include "gst/archive/player_element.hpp"

#include "gst/common/element_class.hpp"
#include "gst/common/pad_task.hpp"

namespace cudaintra::gst {
namespace {

struct TextProperty {
  const char *name, *nick, *blurb;
};

constexpr unsigned kEyeProperty = 1;
constexpr std::array kKeyProperties{
    TextProperty{"keys", "Keys", "A text file whose lines each have a key id and 32 hex digits"},
    TextProperty{"kdm", "KDM", "A key delivery message"},
    TextProperty{"private-key", "Private key", "The PEM key that the KDM is addressed to"}};
constexpr std::array kPackageProperties{
    TextProperty{"location", "Location", "A package's folder, or a composition playlist"},
    TextProperty{"cpl", "Composition", "Its id or its title, where the package has several"},
    TextProperty{"with", "With", "More packages' folders, separated by ':', that hold its assets"}};
constexpr const char* kPictureCaps =
    "image/x-jpc, parsed = true, alignment = frame, width = " GST_VIDEO_SIZE_RANGE
    ", height = " GST_VIDEO_SIZE_RANGE ", framerate = " GST_VIDEO_FPS_RANGE;

GType eye_type() {
  static constexpr std::array kValues{
      GEnumValue{static_cast<int>(Eye::left), "Left eye", "left"},
      GEnumValue{static_cast<int>(Eye::right), "Right eye", "right"}, GEnumValue{}};
  static const GType type = g_enum_register_static("GstCudaIntraEye", kValues.data());
  return type;
}

void add_source_template(GstElementClass* klass, const char* name, const char* caps,
                         GstPadPresence presence) {
  add_pad_template(klass, name, GST_PAD_SRC, Ref<GstCaps>(gst_caps_from_string(caps)).get(),
                   presence);
}

}  // namespace

void PlayerElement::init_class(GstElementClass* klass, const char* picture_pad,
                               bool plays_packages) {
  use_own_task_pool(klass);
  // urisourcebin heeds new pads only if a source's first template is for such.
  add_source_template(klass, "audio_%u", kSoundCaps, GST_PAD_SOMETIMES);
  add_source_template(klass, picture_pad, kPictureCaps, GST_PAD_ALWAYS);
  if (plays_packages) add_source_template(klass, "subtitle_%u", kSubtitleCaps, GST_PAD_SOMETIMES);

  GObjectClass* object_class = G_OBJECT_CLASS(klass);
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = [](GObject* object) {
    delete &of(object);
    G_OBJECT_CLASS(g_type_class_peek(GST_TYPE_ELEMENT))->finalize(object);
  };
  const auto flags = [](int when) {
    return static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | when);
  };
  g_object_class_install_property(
      object_class, kEyeProperty,
      g_param_spec_enum("eye", "Eye", "Which picture of a stereoscopic file to play", eye_type(),
                        static_cast<int>(Eye::left), flags(GST_PARAM_MUTABLE_PLAYING)));
  unsigned id = kEyeProperty;
  const auto install = [&](const TextProperty& property) {
    g_object_class_install_property(
        object_class, ++id,
        g_param_spec_string(property.name, property.nick, property.blurb, nullptr,
                            flags(GST_PARAM_MUTABLE_READY)));
  };
  std::ranges::for_each(kKeyProperties, install);
  if (plays_packages) std::ranges::for_each(kPackageProperties, install);
}

PlayerElement::PlayerElement(GTypeInstance* instance, void* klass, const char* picture_pad)
    : element_(&reinterpret_cast<Instance*>(instance)->parent),
      class_(GST_ELEMENT_CLASS(klass)),
      picture_(GST_PAD(gst_object_ref_sink(make_pad(picture_pad)))) {
  gst_pad_set_activatemode_function(
      picture_.get(),
      [](GstPad*, GstObject* element, GstPadMode mode, gboolean active) -> gboolean {
        return mode == GST_PAD_MODE_PUSH &&
               (element == nullptr || of(element).on_picture_pad(active != 0));
      });
  gst_pad_set_event_function(picture_.get(), on_source_event);
  gst_pad_set_query_function(picture_.get(), on_source_query);
  gst_pad_use_fixed_caps(picture_.get());
  gst_element_add_pad(element_, picture_.get());
}

GstPad* PlayerElement::make_pad(const char* name) const {
  return gst_pad_new_from_template(gst_element_class_get_pad_template(class_, name), name);
}

// decodebin and parsebin look at an element's fixed pads only after starting it. They lose one
// whose fellows came first, and wait for ever on one with no stream. So there the picture's pad
// comes with the others.
void PlayerElement::add_sink_pad(GstPad* sink) const {
  gst_pad_set_activate_function(sink, pull_if_seekable);
  gst_pad_set_link_function(sink, [](GstPad*, GstObject* element, GstPad*) {
    g_autoptr(GstObject) bin = gst_object_get_parent(element);
    GstPad* picture = of(element).picture_.get();
    const bool is_autoplugged =
        bin != nullptr && g_signal_lookup("autoplug-select", G_OBJECT_TYPE(bin)) != 0;
    if (is_autoplugged && GST_PAD_PARENT(picture) != nullptr) {
      gst_element_remove_pad(GST_ELEMENT(element), picture);
      GST_OBJECT_FLAG_UNSET(picture, GST_PAD_FLAG_NEED_PARENT);
    }
    return GST_PAD_LINK_OK;
  });
  gst_element_add_pad(element_, sink);
}

void PlayerElement::set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  PlayerElement& self = of(object);
  if (id == kEyeProperty) return self.eye_.store(static_cast<Eye>(g_value_get_enum(value)));
  const char* given = g_value_get_string(value);
  const std::lock_guard lock(self.mutex_);
  self.texts_[spec->name] = given != nullptr ? given : "";
}

void PlayerElement::get_property(GObject* object, guint id, GValue* value, GParamSpec* spec) {
  if (id == kEyeProperty) return g_value_set_enum(value, static_cast<int>(of(object).eye_.load()));
  const std::string held = of(object).text(spec->name);
  g_value_set_string(value, held.empty() ? nullptr : held.c_str());
}

std::string PlayerElement::text(const char* property) const {
  const std::lock_guard lock(mutex_);
  const auto found = texts_.find(property);
  return found != texts_.end() ? found->second : "";
}

archive::KeyRing PlayerElement::load_keys() const {
  return archive::load_keys({text("keys"), text("kdm"), text("private-key")});
}

std::shared_ptr<Player> PlayerElement::player() const {
  const std::lock_guard lock(mutex_);
  return player_;
}

std::shared_ptr<Player> PlayerElement::replace_player(std::shared_ptr<Player> other) {
  const std::lock_guard lock(mutex_);
  player_.swap(other);
  return other;
}

bool PlayerElement::start(GstPad* task_pad, std::shared_ptr<PadBytes> input, const char* subject,
                          decltype(PlayerSetup::open) open) {
  const auto fresh = std::make_shared<Player>(PlayerSetup{
      element_, picture_.get(), task_pad, std::move(input), &eye_, subject, std::move(open)});
  replace_player(fresh);
  if (fresh->start()) return true;
  replace_player(nullptr);
  return false;
}

void PlayerElement::stop(GstPad* task_pad) {
  const auto old = replace_player(nullptr);
  if (old) old->pads().deactivate();
  gst_pad_stop_task(task_pad);
  if (old) old->pads().remove();
}

gboolean PlayerElement::on_source_event(GstPad* /*pad*/, GstObject* element, GstEvent* event) {
  Ref<GstEvent> owned(event);
  if (element == nullptr) return FALSE;
  if (GST_EVENT_TYPE(event) != GST_EVENT_SEEK) return of(element).pass_upstream(std::move(owned));
  const auto now = of(element).player();
  return now && now->seek(event);
}

gboolean PlayerElement::on_source_query(GstPad* pad, GstObject* element, GstQuery* query) {
  const auto now = element != nullptr ? of(element).player() : nullptr;
  const auto answer = now ? now->answer(query) : std::nullopt;
  return answer ? static_cast<gboolean>(*answer) : gst_pad_query_default(pad, element, query);
}

}  // namespace cudaintra::gst
