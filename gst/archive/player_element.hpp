// What j2kmxfdemux and the composition elements share: a player, its pads and its properties.
#pragma once

#include <map>

#include "gst/archive/player.hpp"

namespace cudaintra::gst {

class PlayerElement {
 public:
  /// The GObject.
  struct Instance {
    GstElement parent;
    PlayerElement* self;
  };

  /// Adds the source pads' templates and the properties, with a package's if asked.
  static void init_class(GstElementClass* klass, const char* picture_pad, bool plays_packages);

  template <typename Derived>
  static GType register_type(const char* name, GClassInitFunc class_init) {
    const auto instance_init = [](GTypeInstance* instance, void* klass) {
      reinterpret_cast<Instance*>(instance)->self = new Derived(instance, klass);
    };
    return g_type_register_static_simple(GST_TYPE_ELEMENT, name, sizeof(GstElementClass),
                                         class_init, sizeof(Instance), instance_init, {});
  }

  template <typename Derived = PlayerElement>
  static Derived& of(void* element) {
    return static_cast<Derived&>(*static_cast<Instance*>(element)->self);
  }

  virtual ~PlayerElement() = default;
  PlayerElement(const PlayerElement&) = delete;
  PlayerElement& operator=(const PlayerElement&) = delete;

  /// Null while the element is stopped.
  [[nodiscard]] std::shared_ptr<Player> player() const;

 protected:
  /// Adds the picture's pad.
  PlayerElement(GTypeInstance* instance, void* klass, const char* picture_pad);

  /// From the template of that name.
  GstPad* make_pad(const char* name) const;
  /// Once it has its other functions.
  void add_sink_pad(GstPad* sink) const;
  /// A property's value; empty if it is not set.
  [[nodiscard]] std::string text(const char* property) const;
  /// By the properties. Throws KeyError.
  [[nodiscard]] archive::KeyRing load_keys() const;

  bool start(GstPad* task_pad, std::shared_ptr<PadBytes> input, const char* subject,
             decltype(PlayerSetup::open) open);
  /// Ends the player's task, and removes its pads. The input must not hold it up.
  void stop(GstPad* task_pad);

  /// The picture's pad has been activated, or is being deactivated.
  virtual bool on_picture_pad(bool is_active) = 0;
  /// For events from downstream, other than seeks.
  virtual bool pass_upstream(Ref<GstEvent> /*event*/) { return false; }

  GstElement* element_;
  GstElementClass* class_;
  Ref<GstPad> picture_;

 private:
  static void set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec);
  static void get_property(GObject* object, guint id, GValue* value, GParamSpec* spec);
  static gboolean on_source_event(GstPad* pad, GstObject* element, GstEvent* event);
  static gboolean on_source_query(GstPad* pad, GstObject* element, GstQuery* query);
  std::shared_ptr<Player> replace_player(std::shared_ptr<Player> other);

  std::atomic<Eye> eye_ = Eye::left;
  mutable std::mutex mutex_;
  std::map<std::string, std::string> texts_;
  std::shared_ptr<Player> player_;
};

}  // namespace cudaintra::gst
