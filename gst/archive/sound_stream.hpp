// A track's channels as raw audio. GStreamer gives positions to all of a stream's channels or to
// none, so those that must stay out of a downmix get streams of their own.
#pragma once

#include "archive/sound/span.hpp"
#include "gst/common/handles.hpp"

namespace cudaintra::gst {

inline constexpr const char* kSoundCaps =
    "audio/x-raw, format = { S24LE, S16LE, S32LE, U8 }, layout = interleaved, rate = [ 1, 384000 "
    "], channels = [ 1, 64 ]";

enum class SoundGroup : uint8_t { mix, hearing_impaired, narration, other };

/// Null for the mix.
const char* title_of(SoundGroup group);

/// Those that the format has channels for, in order. There is at least one.
std::vector<SoundGroup> groups_of(const archive::SoundFormat& format);

/// One group of one format.
class SoundStream {
 public:
  SoundStream(archive::SoundFormat format, SoundGroup group);

  [[nodiscard]] const archive::SoundFormat& format() const { return format_; }
  [[nodiscard]] bool is_empty() const { return channels_.empty(); }
  [[nodiscard]] Ref<GstCaps> caps() const;
  /// So many samples from that one on, of a blob with all the format's channels.
  [[nodiscard]] Ref<GstBuffer> extract(const archive::Blob& sound, uint64_t first,
                                       uint64_t samples) const;

 private:
  archive::SoundFormat format_;
  /// Into the format's, in GStreamer's order.
  std::vector<size_t> channels_;
  uint64_t mask_ = 0;
};

}  // namespace cudaintra::gst
