#include "gst/parser/autoplug.hpp"

#include <string_view>

namespace cudaintra::gst {
namespace {

/// GstAutoplugSelectResult, which no installed header declares.
constexpr int kTry = 0, kSkip = 2;

int select_factory(GstElement* /*bin*/, GstPad* pad, GstCaps* /*caps*/, GstElementFactory* factory,
                   GstElement* parser) {
  if (!GST_IS_GHOST_PAD(pad)) return kTry;
  g_autoptr(GstPad) target = gst_ghost_pad_get_target(GST_GHOST_PAD(pad));
  const bool follows_parser = target != nullptr && GST_PAD_PARENT(target) == parser;
  return follows_parser &&
                 gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_PARSER)
             ? kSkip
             : kTry;
}

bool is_a(const GstObject* object, std::string_view type) {
  return object != nullptr && G_OBJECT_TYPE_NAME(object) == type;
}

}  // namespace

void keep_other_parsers_away(GstElement* parser) {
  g_autoptr(GstObject) bin = gst_element_get_parent(parser);
  if (!is_a(bin, "GstDecodeBin") && !is_a(bin, "GstParseBin")) return;
  g_signal_connect_object(bin, "autoplug-select", G_CALLBACK(select_factory), parser, {});
}

void admit_other_parsers(GstElement* parser) {
  g_autoptr(GstObject) bin = gst_element_get_parent(parser);
  if (bin != nullptr) {
    g_signal_handlers_disconnect_by_func(bin, reinterpret_cast<void*>(select_factory), parser);
  }
}

bool is_in_bare_parsebin(GstElement* parser) {
  g_autoptr(GstObject) bin = gst_element_get_parent(parser);
  if (!is_a(bin, "GstParseBin")) return false;
  g_autoptr(GstObject) owner = gst_object_get_parent(bin);
  return !is_a(owner, "GstDecodebin3") && !is_a(owner, "GstURISourceBin");
}

}  // namespace cudaintra::gst
