// What a programme says of itself, in GStreamer's terms.
#pragma once

#include "archive/programme.hpp"
#include "gst/common/container_info.hpp"
#include "gst/common/handles.hpp"

namespace cudaintra::gst {

inline FrameRate rate_of(const archive::ProgrammeInfo& info) {
  return {info.rate.numerator, info.rate.denominator};
}

Ref<GstTagList> global_tags(const archive::ProgrammeInfo& info);
/// Either may be empty, or null.
Ref<GstTagList> stream_tags(const std::string& language, const char* title);
/// Null if there are no chapters.
Ref<GstToc> table_of_contents(const archive::ProgrammeInfo& info);

/// Adds none at a rate that timecodes cannot count.
void add_timecode(GstBuffer* buffer, const archive::ProgrammeInfo& info, uint64_t frame);

/// Pango's markup, in which the caption's own text is escaped.
std::string markup_of(const archive::Caption& caption);

}  // namespace cudaintra::gst
