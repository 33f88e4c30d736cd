// What all our element classes have in common.
#pragma once

#include <gst/gst.h>

#include "gst/common/debug.hpp"
#include "gst/common/handles.hpp"

namespace cudaintra::gst {

inline constexpr const char* kAuthor = "The gst-cudaintra authors";

inline void add_pad_template(GstElementClass* klass, const char* name, GstPadDirection direction,
                             GstCaps* caps, GstPadPresence presence = GST_PAD_ALWAYS) {
  GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template(klass, gst_pad_template_new(name, direction, presence, caps));
}

inline void add_pad_templates(GstElementClass* klass, GstCaps* sink, GstCaps* source) {
  add_pad_template(klass, "sink", GST_PAD_SINK, sink);
  add_pad_template(klass, "src", GST_PAD_SRC, source);
}

/// A sink pad's activate function.
inline gboolean pull_if_seekable(GstPad* sink, GstObject* element) {
  const Ref<GstQuery> query(gst_query_new_scheduling());
  const bool can_pull = gst_pad_peer_query(sink, query.get()) &&
                        gst_query_has_scheduling_mode_with_flags(query.get(), GST_PAD_MODE_PULL,
                                                                 GST_SCHEDULING_FLAG_SEEKABLE);
  LOG_AT(log_of(element), info, "input: ",
         can_pull ? "pulled, since upstream can seek" : "pushed, since upstream offers no more");
  return (can_pull && gst_pad_activate_mode(sink, GST_PAD_MODE_PULL, TRUE)) ||
         gst_pad_activate_mode(sink, GST_PAD_MODE_PUSH, TRUE);
}

}  // namespace cudaintra::gst
