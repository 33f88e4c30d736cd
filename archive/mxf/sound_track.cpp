#include "archive/mxf/sound_track.hpp"

#include <algorithm>
#include <utility>

namespace cudaintra::archive {
namespace {

/// 44.1 kHz at 60000/1001 has one of 200.
constexpr int kLongestCycle = 200;
/// A unit that starts further than this from its nominal place shows no cadence, but damage.
constexpr uint64_t kCadenceSamples = 4;

uint64_t distance(uint64_t a, uint64_t b) {
  return std::max(a, b) - std::min(a, b);
}

}  // namespace

SoundTrack::SoundTrack(const SoundDescriptor& descriptor, Essence store, Ratio unit_rate,
                       FindUnit find)
    : format_(std::make_shared<SoundFormat>(descriptor.format)),
      track_number_(descriptor.track_number),
      store_(std::move(store)),
      unit_rate_(unit_rate),
      find_(std::move(find)) {
  const Ratio per_unit = make_ratio(
      static_cast<uint64_t>(format_->rate.numerator) * unit_rate.denominator, unit_rate.numerator);
  if (find_ && per_unit.denominator <= kLongestCycle) cycle_ = per_unit.denominator;
}

void SoundTrack::learn(uint64_t samples) {
  const uint64_t start = cadence_.back() + samples, nominal = nominal_start(cadence_.size());
  cadence_.push_back(distance(start, nominal) <= kCadenceSamples ? start : nominal);
}

uint64_t SoundTrack::start_of(uint64_t unit) {
  const uint64_t phase = unit % cycle_;
  while (cadence_.size() <= phase) learn(in_packets(0, find_(cadence_.size() - 1)).samples);
  return nominal_start(unit - phase) + cadence_[phase];
}

SoundSpan SoundTrack::in_packets(uint64_t first, const SoundUnit& found) const {
  SoundSpan span{format_, first};
  const size_t block = format_->block_bytes();
  for (const EssencePacket& packet : found.packets) {
    if (track_number_ != 0 && packet.key.track_number() != track_number_) continue;
    // Cipher text is never played as sound.
    if (packet.triplet_key.has_value() != (store_.cipher != nullptr)) continue;
    const uint64_t samples = packet.bytes / block;
    span.pieces.push_back(
        {{store_.file, store_.cipher, packet.value}, 0, span.samples * block, samples * block});
    span.samples += samples;
  }
  return span;
}

SoundSpan SoundTrack::in_clip(uint64_t first, uint64_t samples) const {
  SoundSpan span{format_, first,
                 std::min(samples, sample_count() - std::min(first, sample_count()))};
  const size_t block = format_->block_bytes();
  const Extent extent{store_.extent.offset + first * block, span.samples * block};
  if (span.samples > 0)
    span.pieces.push_back({{store_.file, nullptr, extent}, 0, 0, extent.size, true});
  return span;
}

SoundSpan SoundTrack::whole(uint64_t unit, const SoundUnit& found) {
  const uint64_t length = nominal_start(unit + 1) - nominal_start(unit);
  uint64_t first = start_of(unit);
  // Sound that is not locked to the picture may drift by half a frame before it is put right.
  if (unit == next_unit_ && distance(first, next_sample_) <= length / 2) first = next_sample_;
  SoundSpan span = is_clip() ? in_clip(first, length) : in_packets(first, found);
  if (unit + 1 == cadence_.size() && unit + 1 < cycle_) learn(span.samples);
  if (span.samples == 0) {
    span.samples = length;
    span.is_absent = is_clip() || !found.is_damaged;
    if (!span.is_absent) span.damage = "the file has lost it";
  }
  next_unit_ = unit + 1;
  next_sample_ = first + span.samples;
  return span;
}

SoundSpan SoundTrack::part(uint64_t first, uint64_t samples) {
  SoundSpan span = is_clip() ? in_clip(first, samples) : SoundSpan{format_, first, samples};
  uint64_t covered = is_clip() ? std::exchange(span.samples, samples) : 0;
  const size_t block = format_->block_bytes();
  uint64_t unit = rescale(first, format_->rate, unit_rate_);
  while (!is_clip() && unit > 0 && start_of(unit) > first) --unit;
  for (; !is_clip() && start_of(unit) < first + samples; ++unit) {
    const uint64_t start = start_of(unit);
    for (SoundPiece piece : in_packets(start, find_(unit)).pieces) {
      const uint64_t begin = start + piece.to / block;
      const uint64_t from = std::max(begin, first),
                     end = std::min(begin + piece.bytes / block, first + samples);
      if (from >= end) continue;
      span.pieces.push_back({std::move(piece.essence), (from - begin) * block,
                             (from - first) * block, (end - from) * block});
      covered += end - from;
    }
  }
  if (covered < samples) span.damage = "the file has lost it, or is shorter than the playlist says";
  return span;
}

}  // namespace cudaintra::archive
