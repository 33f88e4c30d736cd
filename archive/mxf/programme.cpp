#include "archive/mxf/programme.hpp"

#include <algorithm>

#include "codec/base/portable.hpp"

namespace cudaintra::archive {
namespace {

/// Clips count samples, which are too short to be played one by one.
constexpr Ratio kClipUnitRate{25, 1};

/// With slower frames, the sound of one could be gigabytes.
bool can_carry_sound(Ratio rate) {
  return rate.value() >= 1;
}

}  // namespace

MxfProgramme::MxfProgramme(ByteSource& source, std::shared_ptr<FileSource> file,
                           const KeyRing& keys)
    : source_(source), store_{std::move(file)} {
  const MxfHeader header(source);
  const HeaderMetadata& metadata = header.metadata;
  if (header.lacks_picture() && !metadata.sound.empty()) {
    open_sound_alone(header, keys);
  } else {
    pictures_.emplace(source, header, keys);
    store_.cipher = pictures_->cipher();
    info_.picture = std::make_shared<MxfTrack>(pictures_->track());
    info_.rate = info_.picture->frame_rate;
  }
  for (const SoundDescriptor& descriptor : metadata.sound) add_sound(header, descriptor);
  if (!pictures_ && sound_.empty()) fail(Fault::damaged, "the file has lost its sound");
  info_.timecode = metadata.timecode.value_or(StartTimecode{});
  info_.is_encrypted = store_.cipher != nullptr;
  info_.is_in_files = store_.file != nullptr;
  if (const std::string& damage = pictures_ ? pictures_->header_damage() : header.damage;
      !damage.empty())
    notes_.push_back("In this MXF file " + damage);
  if (sound_.size() < metadata.sound_tracks) {
    notes_.push_back(concat("Only ", sound_.size(), " of this MXF file's ", metadata.sound_tracks,
                            " sound tracks can be played"));
  }
}

void MxfProgramme::open_sound_alone(const MxfHeader& header, const KeyRing& keys) {
  store_.cipher = open_cipher(source_, header, keys);
  const SoundDescriptor& first = header.metadata.sound.front();
  info_.rate = first.is_clip ? kClipUnitRate : first.edit_rate;
  if (!can_carry_sound(info_.rate) || info_.rate.value() > first.format.rate.value())
    fail(Fault::damaged, "its sound has no usable edit rate");
  if (!first.is_clip) sound_units_.emplace(source_, header);
}

void MxfProgramme::add_sound(const MxfHeader& header, const SoundDescriptor& descriptor) {
  if (!can_carry_sound(info_.rate)) return;
  Essence store = store_;
  SoundTrack::FindUnit find;
  if (descriptor.is_clip) {
    // A clip lies apart from all else, so a pipe gives only the one or the other.
    const bool is_alone = !pictures_ && header.metadata.sound.size() == 1;
    const auto size = source_.size();
    const auto clip =
        size || is_alone ? find_sound_clip(source_, header, descriptor.track_number) : std::nullopt;
    if (!clip) return;
    store.extent = {clip->offset, std::min(clip->end(), size.value_or(kNoLimit)) - clip->offset};
    has_cut_clip_ = has_cut_clip_ || store.extent.size < clip->size;
  } else if (pictures_ || sound_units_) {
    find = [this](uint64_t number) { return find_sound(number); };
  } else {
    return;
  }
  const SoundTrack& track = sound_.emplace_back(descriptor, store, info_.rate, find);
  info_.sound.push_back({track.format(), descriptor.language});
}

SoundUnit MxfProgramme::find_sound(uint64_t number) {
  if (sound_units_) return sound_units_->unit(number).value_or(SoundUnit{});
  const auto frame = pictures_->frame(number);
  return frame ? pictures_->sound_of(*frame) : SoundUnit{};
}

std::optional<uint64_t> MxfProgramme::exact_duration() const {
  if (pictures_ || sound_units_) return std::nullopt;
  uint64_t longest = 0;
  for (const SoundTrack& track : sound_)
    longest = std::max(longest, rescale(track.sample_count(), track.format()->rate, kNanoseconds));
  return longest;
}

uint64_t MxfProgramme::frame_count() const {
  if (pictures_) return pictures_->frame_count();
  return sound_units_ ? sound_units_->count()
                      : ceil_div(*exact_duration(), rescale(1, kClipUnitRate, kNanoseconds));
}

std::string MxfProgramme::shortfall() const {
  std::string cause =
      pictures_ ? pictures_->shortfall() : (sound_units_ ? sound_units_->shortfall() : "");
  return cause.empty() && has_cut_clip_ ? "the file is cut short inside its sound" : cause;
}

std::optional<EditUnit> MxfProgramme::unit(uint64_t number) {
  // A pipe's units come in order, and so need no look back.
  for (SoundTrack& track : sound_) track.start_of(number);
  EditUnit unit{info_.picture};
  SoundUnit found;
  if (pictures_) {
    const auto frame = pictures_->frame(number);
    if (!frame) return std::nullopt;
    unit.damage = frame->damage;
    for (const Extent extent : frame->elements)
      unit.elements.push_back({store_.file, store_.cipher, extent});
    if (!std::ranges::all_of(sound_, &SoundTrack::is_clip)) found = pictures_->sound_of(*frame);
  } else if (sound_units_) {
    const auto next = sound_units_->unit(number);
    if (!next) return std::nullopt;
    found = *next;
  } else if (number >= frame_count()) {
    return std::nullopt;
  }
  for (unsigned i = 0; i < sound_.size(); ++i)
    unit.sound.emplace_back(sound_[i].whole(number, found)).track = i;
  return unit;
}

}  // namespace cudaintra::archive
