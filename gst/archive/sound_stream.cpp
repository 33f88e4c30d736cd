#include "gst/archive/sound_stream.hpp"

#include <gst/audio/audio-channels.h>

#include <algorithm>
#include <map>

#include "gst/archive/blob_buffer.hpp"

namespace cudaintra::gst {
namespace {

using archive::SoundChannel;

/// In SoundChannel's order.
constexpr std::array kPositions{GST_AUDIO_CHANNEL_POSITION_FRONT_LEFT,
                                GST_AUDIO_CHANNEL_POSITION_FRONT_RIGHT,
                                GST_AUDIO_CHANNEL_POSITION_FRONT_CENTER,
                                GST_AUDIO_CHANNEL_POSITION_LFE1,
                                GST_AUDIO_CHANNEL_POSITION_REAR_LEFT,
                                GST_AUDIO_CHANNEL_POSITION_REAR_RIGHT,
                                GST_AUDIO_CHANNEL_POSITION_FRONT_LEFT_OF_CENTER,
                                GST_AUDIO_CHANNEL_POSITION_FRONT_RIGHT_OF_CENTER,
                                GST_AUDIO_CHANNEL_POSITION_REAR_CENTER,
                                GST_AUDIO_CHANNEL_POSITION_SIDE_LEFT,
                                GST_AUDIO_CHANNEL_POSITION_SIDE_RIGHT,
                                GST_AUDIO_CHANNEL_POSITION_REAR_LEFT,
                                GST_AUDIO_CHANNEL_POSITION_REAR_RIGHT};

/// The channels of a group, by their positions, or for the other groups by their places. A second
/// channel with a role counts as unknown.
std::map<size_t, size_t> members_of(const archive::SoundFormat& format, SoundGroup wanted) {
  const bool has_rear = std::ranges::count(format.channels, SoundChannel::left_rear) > 0;
  std::map<SoundGroup, std::map<size_t, size_t>> groups;
  for (size_t i = 0; i < format.channels.size(); ++i) {
    SoundChannel role = format.channels[i];
    if (has_rear && role == SoundChannel::left_surround) role = SoundChannel::left_side;
    if (has_rear && role == SoundChannel::right_surround) role = SoundChannel::right_side;
    const auto index = static_cast<size_t>(role);
    const bool is_placed =
        (index < kPositions.size() &&
         groups[SoundGroup::mix].emplace(kPositions.at(index), i).second) ||
        (role == SoundChannel::hearing_impaired &&
         groups[SoundGroup::hearing_impaired].emplace(0, i).second) ||
        (role == SoundChannel::narration && groups[SoundGroup::narration].emplace(0, i).second);
    if (!is_placed) groups[SoundGroup::other].emplace(i, i);
  }
  return groups[wanted];
}

}  // namespace

const char* title_of(SoundGroup group) {
  constexpr std::array<const char*, 4> kTitles{nullptr, "Hearing impaired", "Narration",
                                               "Other channels"};
  return kTitles.at(static_cast<size_t>(group));
}

std::vector<SoundGroup> groups_of(const archive::SoundFormat& format) {
  std::vector groups{SoundGroup::mix, SoundGroup::hearing_impaired, SoundGroup::narration,
                     SoundGroup::other};
  std::erase_if(groups, [&](SoundGroup group) { return members_of(format, group).empty(); });
  return groups;
}

SoundStream::SoundStream(archive::SoundFormat format, SoundGroup group)
    : format_(std::move(format)) {
  for (const auto& [position, channel] : members_of(format_, group)) {
    channels_.push_back(channel);
    if (group == SoundGroup::mix) mask_ |= uint64_t{1} << position;
  }
}

Ref<GstCaps> SoundStream::caps() const {
  constexpr std::array kFormats{"U8", "S16LE", "S24LE", "S32LE"};
  Ref<GstCaps> caps(gst_caps_new_simple(
      "audio/x-raw", "format", G_TYPE_STRING, kFormats.at(format_.sample_bytes - 1), "layout",
      G_TYPE_STRING, "interleaved", "rate", G_TYPE_INT, format_.rate.numerator, "channels",
      G_TYPE_INT, static_cast<int>(channels_.size()), nullptr));
  if (channels_.size() > 1)
    gst_caps_set_simple(caps.get(), "channel-mask", GST_TYPE_BITMASK, mask_, nullptr);
  return caps;
}

Ref<GstBuffer> SoundStream::extract(const archive::Blob& sound, uint64_t first,
                                    uint64_t samples) const {
  const size_t width = format_.sample_bytes, block = format_.block_bytes();
  uint8_t* from = sound.data.get() + first * block;
  if (channels_.size() == format_.channels.size() && std::ranges::is_sorted(channels_))
    return wrap({{sound.data, from}, samples * block});
  const size_t size = samples * channels_.size() * width;
  archive::Blob own{std::shared_ptr<uint8_t[]>(new uint8_t[size]), size};
  for (uint8_t* to = own.data.get(); samples-- > 0; from += block) {
    for (const size_t channel : channels_) to = std::copy_n(from + channel * width, width, to);
  }
  return wrap(std::move(own));
}

}  // namespace cudaintra::gst
