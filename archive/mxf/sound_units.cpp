#include "archive/mxf/sound_units.hpp"

#include <algorithm>

#include "archive/limits.hpp"

namespace cudaintra::archive {
namespace {

using Kind = EssenceWalker::Kind;

}  // namespace

SoundUnits::SoundUnits(ByteSource& source, const MxfHeader& header)
    : source_(source),
      walker_(source),
      origin_(header.origin),
      footer_(header.footer),
      stated_count_(header.metadata.sound.front().duration),
      walked_{header.metadata.end} {
  if (stated_count_ != 0) return;
  load_index();
  stated_count_ = index_->edit_units();
}

// A unit ends where one of its tracks comes again.
std::optional<SoundUnit> SoundUnits::read_unit(uint64_t& offset, uint64_t fence) {
  SoundUnit unit;
  source_.move_to(offset);
  while (offset < fence && unit.packets.size() <= kMaxSoundTracks) {
    const auto packet = sound_packet_at(source_, offset);
    const auto is_its_track = [&](const EssencePacket& seen) {
      return seen.key.track_number() == packet->key.track_number();
    };
    if (packet && std::ranges::any_of(unit.packets, is_its_track)) break;
    const EssenceWalker::Step step = walker_.step(offset, fence);
    if (step.kind == Kind::footer || step.kind == Kind::end)
      return unit.packets.empty() ? std::nullopt : std::optional(unit);
    if (packet && packet->value.end() <= step.next) unit.packets.push_back(*packet);
    unit.is_damaged = unit.is_damaged || step.kind != Kind::other;
    offset = step.next;
  }
  return unit;
}

void SoundUnits::load_index() {
  if (index_) return;
  index_ =
      source_.size() ? MxfIndex(source_, list_partitions(source_, origin_, footer_)) : MxfIndex();
  const auto second = index_->position(1);
  if (!second) return;
  uint64_t walked = walked_.front(), indexed = *second;
  const auto first = read_unit(walked, kNoLimit);
  if (!first || first->is_damaged) return;
  // A system item or a partition may lie before the first packet of a unit.
  source_.move_to(std::min(walked, indexed));
  if (find_element(source_, indexed) != find_element(source_, walked) ||
      !read_klv(source_, indexed))
    index_ = MxfIndex();
}

std::optional<SoundUnit> SoundUnits::walk_to(uint64_t number) {
  for (uint64_t at = std::min<uint64_t>(number, walked_.size() - 1);; ++at) {
    uint64_t offset = walked_[at];
    auto found = read_unit(offset, kNoLimit);
    if (!found) found_count_ = at;
    if (found && at + 1 == walked_.size()) walked_.push_back(offset);
    if (!found || at == number) return found;
  }
}

std::optional<SoundUnit> SoundUnits::unit(uint64_t number) {
  if (found_count_ && number >= *found_count_) return std::nullopt;
  load_index();
  auto offset = index_->position(number);
  if (!offset) {
    // Walking counts a stretch of damage as no unit, so it cannot take over from the index.
    const bool is_past_index =
        number > 0 && index_->position(0) && number >= count() && count() != 0;
    return is_past_index ? std::nullopt : walk_to(number);
  }
  const auto next = index_->position(number + 1);
  const auto found = read_unit(*offset, next > offset ? *next : kNoLimit);
  return found || number >= count() ? found : SoundUnit{.is_damaged = true};
}

std::string SoundUnits::shortfall() const {
  if (count() >= stated_count_) return "";
  return concat("the file is cut short: it holds ", count(), " of its ", stated_count_,
                " edit units");
}

// A clip is the first element of its partition, or follows other clips.
std::optional<Extent> find_sound_clip(ByteSource& source, const MxfHeader& header,
                                      uint32_t track_number) {
  const auto search = [&](uint64_t offset) -> std::optional<Extent> {
    for (unsigned clips = 0; clips <= kMaxSoundTracks; ++clips) {
      source.move_to(offset);
      const auto start = find_element(source, offset);
      const auto packet = start ? packet_at(source, *start) : std::nullopt;
      if (!packet || packet->triplet_key) break;
      if (packet->key.is_sound_element() &&
          (track_number == 0 || packet->key.track_number() == track_number))
        return packet->value;
      if (!source.size()) break;
      offset = packet->value.end();
    }
    return std::nullopt;
  };
  if (const auto clip = search(header.metadata.end); clip || !source.size()) return clip;
  for (const uint64_t partition : list_partitions(source, header.origin, header.footer)) {
    source.move_to(partition);
    const auto pack = read_partition(source, partition);
    if (!pack || pack->body_sid == 0 || pack->body_offset != 0) continue;
    if (const auto clip = search(pack->end + pack->header_bytes)) return clip;
  }
  return std::nullopt;
}

}  // namespace cudaintra::archive
