#include "archive/mxf/sound_metadata.hpp"

#include <algorithm>

#include "archive/limits.hpp"
#include "archive/mxf/tags.hpp"
#include "codec/base/portable.hpp"

namespace cudaintra::archive {
namespace {

using namespace std::string_view_literals;
using Evidence = SoundFormat::Evidence;

constexpr auto kSubDescriptors = "\x06\x01\x01\x04\x06\x10"sv;
constexpr auto kMcaChannelId = "\x01\x03\x04\x0A"sv;
constexpr auto kMcaTagSymbol = "\x01\x03\x07\x01\x02"sv;
constexpr auto kSpokenLanguage = "\x03\x01\x01\x02\x03\x15"sv;
constexpr auto kChannelAssignment = "\x04\x02\x01\x01\x05"sv;

/// Of a string in one or two bytes a letter.
std::string ascii_of(Bytes text) {
  std::string letters(text.begin(), text.end());
  std::erase(letters, '\0');
  return letters;
}

/// Files from before the label existed leave it out. 0x7E is big-endian.
bool is_little_endian_pcm(const Label& coding) {
  return !coding.is_smpte() || (coding.designates("\x04\x02\x02\x01") && coding[12] != 0x7E);
}

}  // namespace

void SoundMetadataParser::add(const Label& key, const LocalSet& set) {
  const uint8_t kind = set_kind_of(key);
  if (set.has(kAudioRate)) {
    ++tracks_;
    const bool is_wave = kind == kWaveDescriptor || kind == kAes3Descriptor ||
                         mapping_of(set.label(kEssenceContainer)) == kWaveOrAes3;
    if (is_wave && described_.size() < kMaxSoundTracks) read_descriptor(set);
  } else if (kind == kChannelLabel || kind == kSoundfieldLabel) {
    const SoundChannel role = channel_named(ascii_of(set.bytes(primer_.tag(kMcaTagSymbol))));
    labels_[set.label(kInstance).bytes] = {
        kind == kChannelLabel ? std::optional(role) : std::nullopt,
        set.number(primer_.tag(kMcaChannelId)), ascii_of(set.bytes(primer_.tag(kSpokenLanguage)))};
  } else if (kind == kTimelineTrack && set.number(kTrackNumber) >> 24 == kSoundItem) {
    track_numbers_[set.number(kTrackId)] = static_cast<uint32_t>(set.number(kTrackNumber));
  }
}

void SoundMetadataParser::read_descriptor(const LocalSet& set) {
  const uint64_t channels = set.number(kChannelCount), block = set.number(kBlockAlign);
  const Ratio rate = set.ratio(kAudioRate);
  if (channels == 0 || channels > kMaxSoundChannels || block % channels != 0) return;
  const uint64_t bytes = block != 0 ? block / channels : ceil_div(set.number(kQuantizationBits), 8);
  if (bytes == 0 || bytes > 4 || rate.denominator != 1 || !rate.is_known() ||
      rate.numerator > kMaxSampleRate || !is_little_endian_pcm(set.label(kSoundCoding)))
    return;

  SoundFormat format{rate, static_cast<unsigned>(bytes), std::vector<SoundChannel>(channels)};
  format.label(conventional_channels(), Evidence::convention);
  format.label(assigned_channels(set.label(primer_.tag(kChannelAssignment))),
               Evidence::channel_assignment);
  const uint8_t wrapping = set.label(kEssenceContainer)[14];
  Described& added = described_.emplace_back();
  added.descriptor = {.format = format,
                      .track_id = static_cast<uint32_t>(set.number(kLinkedTrackId)),
                      .edit_rate = set.ratio(kSampleRate),
                      .duration = set.number(kContainerDuration),
                      .is_clip = wrapping == 2 || wrapping == 4};
  if (added.descriptor.duration > kMaxFrames) added.descriptor.duration = 0;
  for (const Bytes instance : batch_items(set.bytes(primer_.tag(kSubDescriptors)), Label::kBytes))
    added.sub_descriptors.push_back(Label(instance).bytes);
}

SoundDescriptor SoundMetadataParser::labelled(const Described& described) const {
  SoundDescriptor descriptor = described.descriptor;
  std::vector<SoundChannel> roles(descriptor.format.channels.size(), SoundChannel::other);
  uint64_t channel = 0;
  for (const Instance& instance : described.sub_descriptors) {
    const auto found = labels_.find(instance);
    if (found == labels_.end()) continue;
    const McaLabel& label = found->second;
    // A narrator need not speak the film's language.
    if (descriptor.language.empty() || (!label.role && !label.language.empty()))
      descriptor.language = label.language;
    if (!label.role) continue;
    channel = label.channel != 0 ? label.channel : channel + 1;
    if (channel - 1 < roles.size()) roles[channel - 1] = *label.role;
  }
  descriptor.format.label(roles, Evidence::mca_labels);
  return descriptor;
}

std::vector<SoundDescriptor> SoundMetadataParser::finish() const {
  std::vector<SoundDescriptor> descriptors;
  for (const Described& described : described_) {
    SoundDescriptor descriptor = labelled(described);
    const auto number = track_numbers_.find(descriptor.track_id);
    if (number != track_numbers_.end()) descriptor.track_number = number->second;
    // A lone track has every sound element, whatever their number.
    if (tracks_ == 1) descriptor.track_number = 0;
    if (tracks_ == 1 || descriptor.track_number != 0) descriptors.push_back(std::move(descriptor));
  }
  std::ranges::stable_sort(descriptors, {}, &SoundDescriptor::track_id);
  return descriptors;
}

}  // namespace cudaintra::archive
