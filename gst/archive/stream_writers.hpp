// Each writer takes its own part of an edit unit to a source pad. For the streaming thread.
#pragma once

#include "gst/archive/sound_stream.hpp"
#include "gst/archive/unit_reader.hpp"

namespace cudaintra::gst {

inline constexpr const char* kSubtitleCaps = "text/x-raw, format = pango-markup";

class StreamWriter {
 public:
  /// What a unit's frame has been stamped with.
  struct Moment {
    uint64_t frame = 0;
    GstClockTime begin = 0, end = 0;
  };

  virtual ~StreamWriter() = default;
  /// At the start.
  [[nodiscard]] virtual Ref<GstCaps> caps() const = 0;
  /// For a new segment.
  virtual void restart() {}
  virtual GstFlowReturn write(GstPad* pad, ReadUnit& unit, const Moment& moment,
                              const GstSegment& segment) = 0;
};

/// The info must outlive the writer.
std::unique_ptr<StreamWriter> make_picture_writer(const archive::ProgrammeInfo& info);
std::unique_ptr<StreamWriter> make_sound_writer(unsigned track, const archive::SoundFormat& format,
                                                SoundGroup group);
std::unique_ptr<StreamWriter> make_subtitle_writer(unsigned track);

}  // namespace cudaintra::gst
