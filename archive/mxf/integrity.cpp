#include "archive/mxf/integrity.hpp"

#include <algorithm>
#include <utility>

#include "archive/mxf/sound_units.hpp"

namespace cudaintra::archive {
namespace {

/// Empty if the packets from there on do not lead to one.
std::optional<uint64_t> walk_to_footer(ByteSource& source, uint64_t offset) {
  const uint64_t size = source.size().value_or(0);
  while (offset < size) {
    const auto klv = read_klv(source, offset);
    const auto partition =
        klv && klv->key.is_partition() ? read_partition(source, offset) : std::nullopt;
    if (partition && partition->is_footer) return offset;
    offset = klv ? klv->value.end() : find_landmark(source, offset + 1, size);
  }
  return std::nullopt;
}

std::optional<uint64_t> find_footer(ByteSource& source, const MxfHeader& header) {
  const std::vector<uint64_t> partitions = list_partitions(source, header.origin, header.footer);
  const auto found = partitions.empty() ? std::nullopt : walk_to_footer(source, partitions.back());
  return found ? found : walk_to_footer(source, header.metadata.end);
}

void check_clips(ByteSource& source, const MxfHeader& header,
                 const std::function<void(const std::string&)>& report) {
  for (const SoundDescriptor& track : header.metadata.sound) {
    if (!track.is_clip) continue;
    const auto clip = find_sound_clip(source, header, track.track_number);
    const uint64_t held =
        clip ? (std::min(clip->end(), *source.size()) - clip->offset) / track.format.block_bytes()
             : 0;
    const uint64_t stated = std::max(
        clip ? clip->size / track.format.block_bytes() : 0,
        track.edit_rate.is_known() ? rescale(track.duration, track.edit_rate, track.format.rate)
                                   : 0);
    // A duration in frames may be rounded.
    if (!clip || held + 1 < stated)
      report(concat("its sound has ", held, " of its ", stated, " samples"));
  }
}

}  // namespace

std::string check_footer(ByteSource& source, const MxfHeader& header) {
  const auto start = find_footer(source, header);
  const auto footer = start ? read_partition(source, *start) : std::nullopt;
  if (!footer) return "the file has no footer, so it is cut short or its writer did not finish";
  const uint64_t size = source.size().value_or(0);
  uint64_t offset = footer->end;
  for (auto klv = read_klv(source, offset); klv; klv = read_klv(source, offset))
    offset = klv->value.end();
  // Tapes and discs pad a file with zeros.
  std::array<uint8_t, 1> next{};
  source.read(offset, next);
  const bool is_whole = offset <= size && next[0] != 6 &&
                        footer->end + footer->header_bytes + footer->index_bytes <= offset;
  return is_whole ? "" : "the file is cut short or damaged inside its footer";
}

void check_sound(const std::shared_ptr<FileSource>& file, const MxfHeader& header,
                 const KeyRing* keys, const std::function<void(const std::string&)>& report) {
  const auto cipher = keys != nullptr ? open_cipher(*file, header, *keys) : nullptr;
  check_clips(*file, header, report);
  const auto tracks = std::ranges::count(header.metadata.sound, false, &SoundDescriptor::is_clip);
  if (tracks == 0) return;
  SoundUnits units(*file, header);
  const uint64_t stated = units.count();
  uint64_t number = 0;
  std::string last;
  for (auto unit = units.unit(0); unit; unit = units.unit(++number)) {
    std::string damage =
        unit->is_damaged || std::ssize(unit->packets) < tracks ? "its packets are damaged" : "";
    for (const EssencePacket& packet : unit->packets) {
      if (damage.empty() && cipher) damage = cipher->decrypt(file->load(packet.value)).damage;
    }
    if (std::exchange(last, damage) != damage && !damage.empty())
      report(concat("the sound of frame ", number, ": ", damage));
  }
  if (stated != 0 && number != stated)
    report(concat("its sound has ", number, " frames, but the file states ", stated));
}

}  // namespace cudaintra::archive
