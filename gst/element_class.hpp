// What all our element classes have in common.
#pragma once

#include <gst/gst.h>

namespace cudaintra::gst {

inline constexpr const char* kAuthor = "The gst-cudaintra authors";

inline void add_pad_templates(GstElementClass* klass, GstCaps* sink, GstCaps* source) {
  GST_MINI_OBJECT_FLAG_SET(sink, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  GST_MINI_OBJECT_FLAG_SET(source, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template(
      klass, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, sink));
  gst_element_class_add_pad_template(
      klass, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, source));
}

}  // namespace cudaintra::gst
