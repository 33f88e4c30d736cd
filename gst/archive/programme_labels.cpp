#include "gst/archive/programme_labels.hpp"

#include "archive/limits.hpp"
#include "archive/sequence/names.hpp"

namespace cudaintra::gst {
namespace {

void add_text(GstTagList* tags, const char* tag, const std::string& text) {
  g_autofree char* valid = g_utf8_make_valid(text.c_str(), -1);
  if (*valid != 0) gst_tag_list_add(tags, GST_TAG_MERGE_REPLACE, tag, valid, nullptr);
}

GstTocEntry* entry_of(const archive::ProgrammeInfo::Chapter& chapter, FrameRate rate,
                      const std::string& uid) {
  GstTocEntry* entry = gst_toc_entry_new(GST_TOC_ENTRY_TYPE_CHAPTER, uid.c_str());
  gst_toc_entry_set_start_stop_times(entry, static_cast<gint64>(rate.time_of(chapter.begin)),
                                     static_cast<gint64>(rate.time_of(chapter.end)));
  GstTagList* tags = gst_tag_list_new_empty();
  add_text(tags, GST_TAG_TITLE, chapter.title);
  gst_toc_entry_set_tags(entry, tags);
  for (size_t i = 0; i < chapter.markers.size(); ++i)
    gst_toc_entry_append_sub_entry(
        entry, entry_of(chapter.markers[i], rate, concat(uid, "-marker-", i + 1)));
  return entry;
}

}  // namespace

Ref<GstTagList> global_tags(const archive::ProgrammeInfo& info) {
  Ref<GstTagList> tags(gst_tag_list_new(GST_TAG_CONTAINER_FORMAT, info.container, nullptr));
  add_text(tags.get(), GST_TAG_TITLE, info.title);
  gst_tag_list_set_scope(tags.get(), GST_TAG_SCOPE_GLOBAL);
  return tags;
}

// Packages have RFC 5646's tags, whose first part is ISO 639's code. Interop may have any name.
Ref<GstTagList> stream_tags(const std::string& language, const char* title) {
  Ref<GstTagList> tags(gst_tag_list_new_empty());
  const std::string primary = archive::lower_case(language.substr(0, language.find('-')));
  const bool is_code = primary.size() == 2 || primary.size() == 3;
  if (is_code) add_text(tags.get(), GST_TAG_LANGUAGE_CODE, primary);
  if (!is_code || primary.size() < language.size())
    add_text(tags.get(), GST_TAG_LANGUAGE_NAME, language);
  if (title != nullptr) add_text(tags.get(), GST_TAG_TITLE, title);
  return tags;
}

Ref<GstToc> table_of_contents(const archive::ProgrammeInfo& info) {
  if (info.chapters.empty()) return nullptr;
  GstTocEntry* edition = gst_toc_entry_new(GST_TOC_ENTRY_TYPE_EDITION, info.id.c_str());
  gst_toc_entry_set_start_stop_times(
      edition, 0, static_cast<gint64>(rate_of(info).time_of(info.chapters.back().end)));
  for (size_t i = 0; i < info.chapters.size(); ++i)
    gst_toc_entry_append_sub_entry(
        edition, entry_of(info.chapters[i], rate_of(info), concat("reel-", i + 1)));
  Ref<GstToc> toc(gst_toc_new(GST_TOC_SCOPE_GLOBAL));
  gst_toc_append_entry(toc.get(), edition);
  return toc;
}

void add_timecode(GstBuffer* buffer, const archive::ProgrammeInfo& info, uint64_t frame) {
  const FrameRate rate = rate_of(info);
  if (info.rate.value() < 1 || info.rate.value() > archive::kMaxTimecodeRate) return;
  const archive::FilmTimecodes timecodes(info.timecode, info.rate.value());
  const archive::Timecode code = timecodes.code_of(frame);
  const bool is_interlaced = info.picture->has_field_codestreams() ||
                             info.picture->structure == archive::FrameStructure::interlaced;
  const auto flags = static_cast<GstVideoTimeCodeFlags>(
      (timecodes.drops_frames() ? GST_VIDEO_TIME_CODE_FLAGS_DROP_FRAME : 0) |
      (is_interlaced ? GST_VIDEO_TIME_CODE_FLAGS_INTERLACED : 0));
  GstVideoTimeCode timecode{};
  gst_video_time_code_init(&timecode, rate.frames, rate.seconds, nullptr, flags, code.hours,
                           code.minutes, code.seconds, code.frames, 0);
  if (gst_video_time_code_is_valid(&timecode))
    gst_buffer_add_video_time_code_meta(buffer, &timecode);
}

std::string markup_of(const archive::Caption& caption) {
  std::string markup;
  for (const auto& [text, style] : caption.runs) {
    g_autofree char* valid = g_utf8_make_valid(text.c_str(), -1);
    g_autofree char* escaped = g_markup_escape_text(valid, -1);
    std::string run = escaped;
    for (const auto& [is_set, tag] :
         {std::pair{style.is_underlined, 'u'}, {style.is_bold, 'b'}, {style.is_italic, 'i'}}) {
      if (is_set) run = concat('<', tag, '>', run, "</", tag, '>');
    }
    markup += run;
  }
  return markup;
}

}  // namespace cudaintra::gst
