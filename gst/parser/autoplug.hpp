// A parser's dealings with the decodebin or parsebin that plugged it.
#pragma once

#include <gst/gst.h>

namespace cudaintra::gst {

/// These bins chain every parser that fits, and jpeg2000parse drops caps fields and cuts frames.
/// Their `autoplug-select` signal refuses it for this parser's pad alone, so that the caps stay the
/// standard ones and no rank changes. Does nothing in any other parent.
void keep_other_parsers_away(GstElement* parser);
void admit_other_parsers(GstElement* parser);

/// In a parsebin that no decoding bin holds.
bool is_in_bare_parsebin(GstElement* parser);

}  // namespace cudaintra::gst
