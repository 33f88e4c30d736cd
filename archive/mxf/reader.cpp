#include "archive/mxf/reader.hpp"

#include <algorithm>

#include "archive/limits.hpp"

namespace cudaintra::archive {
namespace {

using Kind = EssenceWalker::Kind;

/// How many pictures, and how many bytes, may be passed over in search of one that tells the
/// layout.
constexpr unsigned kProbedPictures = 8;
constexpr uint64_t kProbedBytes = uint64_t{256} << 20;
/// How many wrong index entries a jump steps back over.
constexpr uint64_t kIndexTries = 8;
/// Each track has one for each field at most.
constexpr size_t kMostSoundPackets = 2 * kMaxSoundTracks;

void check_playable(const MxfHeader& header) {
  const HeaderMetadata& metadata = header.metadata;
  if (metadata.j2k_tracks == 0 && metadata.other_picture_tracks > 0) {
    fail(Fault::unsupported, "the MXF file's picture track is not JPEG 2000",
         metadata.other_coding != nullptr ? concat(", but ", metadata.other_coding) : "");
  }
  if (header.lacks_picture()) throw NoPictureError();
  if (metadata.j2k_tracks > 1) {
    fail(Fault::unsupported, "the MXF file has ", metadata.j2k_tracks,
         " JPEG 2000 picture tracks, and only files with one are supported");
  }
}

}  // namespace

bool has_mxf_signature(Bytes bytes) {
  return Label(bytes).is_partition();
}

/// One try at finding a frame's elements.
struct MxfReader::Walk {
  std::vector<Extent> elements;
  /// The source still has its bytes from `kept` on.
  uint64_t kept = 0, next = 0;
  uint64_t junk_bytes = 0;
  bool starts_with_junk = false, is_recovered = false, is_cut = false;
  /// What stopped it before the frame was whole.
  std::optional<Kind> stop;

  [[nodiscard]] bool met_damage() const { return junk_bytes > 0 || is_recovered; }

  void add(const EssenceWalker::Step& step) {
    if (step.is_junk()) {
      starts_with_junk = starts_with_junk || elements.empty();
      junk_bytes += step.next - next;
    }
    if (step.kind == Kind::picture || step.kind == Kind::lost_picture) {
      elements.push_back(step.picture);
    }
    if (step.kind == Kind::footer || step.kind == Kind::end) stop = step.kind;
    is_recovered = is_recovered || step.is_recovered;
    is_cut = is_cut || step.is_cut;
    next = step.next;
  }

  [[nodiscard]] std::string damage() const {
    if (is_cut || stop == Kind::end) return "the file ends inside it";
    if (std::ranges::count(elements, 0U, &Extent::size) > 0) return "the file has lost its picture";
    if (is_recovered) return "its key or a length is damaged, so its extent was searched for";
    return junk_bytes > 0 ? concat(junk_bytes, " bytes before it are damaged") : "";
  }
};

MxfReader::MxfReader(ByteSource& source, const MxfHeader& header, const KeyRing& keys)
    : source_(source),
      walker_(source),
      origin_(header.origin),
      footer_(header.footer),
      header_damage_(header.damage) {
  const HeaderMetadata& metadata = header.metadata;
  check_playable(header);
  walker_.expect(metadata.picture && metadata.picture->wrapping == Wrapping::clip,
                 metadata.duration);
  const auto probe = probe_first_pictures(metadata.end, header.key_in(keys));
  if (metadata.is_encrypted ? !cipher_ : walker_.triplet_key().has_value())
    header.refuse_key(walker_.triplet_key().has_value());
  if (!metadata.picture) {
    if (!probe) fail(Fault::unsupported, "the file has no JPEG 2000 picture track");
    header_damage_ = "the picture descriptor is lost, so the frame rate and colours are guessed";
  }
  track_ = describe_track(metadata, probe);
  walked_.push_back(metadata.end);
  cursor_.offset = metadata.end;
  if (track_.stated_frames == 0) load_index();
}

std::optional<PictureProbe> MxfReader::probe_first_pictures(uint64_t offset, const Key* key) {
  source_.move_to(offset);
  const uint64_t limit = offset + kProbedBytes;
  std::optional<PictureProbe> probe;
  bool met_junk = false;
  for (unsigned pictures = 0; pictures < kProbedPictures && offset < limit;) {
    const EssenceWalker::Step step = walker_.step(offset, kNoLimit);
    if (step.kind == Kind::footer || step.kind == Kind::end) break;
    if (pictures == 0 && !met_junk && step.kind == Kind::other)
      sound_leads_ = sound_leads_ || sound_packet_at(source_, offset).has_value();
    met_junk = met_junk || step.is_junk();
    offset = step.next;
    if (step.kind != Kind::picture) continue;
    if (pictures++ == 0) first_picture_ = step.picture.offset;
    Blob picture = source_.load(step.picture);
    if (key != nullptr && walker_.triplet_key()) {
      const TripletCipher cipher(*key, *walker_.triplet_key());
      if (!cipher.opens(picture.bytes())) continue;
      cipher_ = std::make_shared<TripletCipher>(cipher);
      picture = cipher.decrypt(picture);
    }
    auto found = probe_picture(picture.bytes());
    if (!found) continue;
    // Damage to either field makes a pair look single, so a single one needs a second opinion.
    if (found->is_pair) return found;
    if (probe) break;
    probe = std::move(found);
  }
  return probe;
}

void MxfReader::load_index() {
  if (index_) return;
  index_ =
      source_.size() ? MxfIndex(source_, list_partitions(source_, origin_, footer_)) : MxfIndex();
}

uint64_t MxfReader::index_units_per_frame() const {
  if (!index_->edit_rate().is_known()) return track_.edit_units_per_frame;
  return index_->edit_rate().is_twice(track_.frame_rate) ? 2 : 1;
}

std::optional<uint64_t> MxfReader::indexed_offset(uint64_t frame) const {
  if (!index_ || frame >= kMaxFrames) return std::nullopt;
  const auto offset = index_->position(frame * index_units_per_frame());
  if (!offset || !walker_.is_in_clip()) return offset;
  // Writers disagree about whether a clip's offsets count its key and length.
  const auto first = index_->position(0);
  if (!first || *offset < *first) return std::nullopt;
  return first_picture_ + (*offset - *first);
}

uint64_t MxfReader::frame_count() const {
  if (ending_) return ending_->frames;
  if (track_.stated_frames != 0 || !index_) return track_.stated_frames;
  return index_->edit_units() / index_units_per_frame();
}

std::string MxfReader::shortfall() const {
  if (!ending_) return "";
  if (ending_->frames < track_.stated_frames) {
    return concat(ending_->has_footer ? "the file has lost frames" : "the file is cut short",
                  ": it holds ", ending_->frames, " of its ", track_.stated_frames, " frames");
  }
  if (!ending_->has_footer && (footer_ != 0 || ending_->junk_bytes > 0)) {
    return concat("the file is cut short after ", ending_->frames, " frames");
  }
  if (ending_->junk_bytes == 0) return "";
  return concat(ending_->junk_bytes, " bytes after the last frame are damaged");
}

std::string MxfReader::check_index(uint64_t number, const MxfFrame& found, uint64_t earliest) {
  load_index();
  const auto offset = indexed_offset(number);
  const Extent first = found.elements.front();
  if (!offset || !found.damage.empty() || (*offset >= earliest && *offset <= first.offset))
    return "";
  return concat("the index has it at byte ", *offset, ", but its picture is at byte ",
                first.offset);
}

PictureBytes MxfReader::measure_pictures() {
  constexpr uint64_t kWrappingBytes = 512;
  load_index();
  PictureBytes bytes;
  for (uint64_t number = 0, count = frame_count(); number < count; ++number) {
    const auto start = indexed_offset(number), end = indexed_offset(number + 1);
    if (!track_.has_sound && start && end && *end > *start &&
        *end - *start <= bytes.most + kWrappingBytes && bytes.most > 0) {
      bytes.total += *end - *start;
      continue;
    }
    const auto found = frame(number);
    if (!found) break;
    uint64_t size = 0;
    for (const Extent element : found->elements) size += element.size;
    bytes = {bytes.total + size, std::max(bytes.most, size)};
  }
  return bytes;
}

std::string MxfReader::check_counts() {
  load_index();
  const uint64_t indexed = index_->edit_units() / index_units_per_frame(),
                 stated = track_.stated_frames;
  if (!ending_ || ending_->frames < stated) return "";
  if (stated != 0 && stated < ending_->frames)
    return concat("the header states ", stated, " frames, but the file holds ", ending_->frames);
  if (indexed == 0 || indexed == ending_->frames) return "";
  return concat("the index lists ", indexed, " frames, but the file holds ", ending_->frames);
}

// A file that is being written had no footer, and may have ended inside its last frame.
void MxfReader::forget_outgrown_ending() {
  if (!ending_ || ending_->has_footer || source_.size() <= ending_->file_bytes) return;
  walked_.resize(std::clamp<uint64_t>(ending_->frames, 1, walked_.size()));
  cursor_ = {0, walked_.front()};
  ending_.reset();
  index_.reset();
}

std::optional<MxfFrame> MxfReader::frame(uint64_t number) {
  forget_outgrown_ending();
  if (ending_ && number >= ending_->frames) return std::nullopt;
  cursor_ = nearest_cursor(number);
  while (true) {
    auto found = read_frame();
    if (!found || cursor_.frame > number) return found;
  }
}

MxfReader::Cursor MxfReader::nearest_cursor(uint64_t frame) {
  if (frame == cursor_.frame) return cursor_;
  if (frame < walked_.size()) return {frame, walked_[frame]};
  Cursor best{walked_.size() - 1, walked_.back()};
  if (cursor_.frame < frame && cursor_.frame > best.frame) best = cursor_;

  load_index();
  const uint64_t indexed = index_->edit_units() / index_units_per_frame();
  const uint64_t target = indexed != 0 ? std::min(frame, indexed - 1) : frame;
  for (uint64_t tried = target; tried > best.frame && target - tried < kIndexTries; --tried) {
    const auto offset = indexed_offset(tried);
    const auto before = indexed_offset(tried - 1);
    if (!offset || *offset <= std::max(best.offset, before.value_or(0))) continue;
    source_.move_to(*offset);
    if (walker_.can_start_at(*offset)) return {tried, *offset};
  }
  return best;
}

std::optional<MxfFrame> MxfReader::read_frame() {
  const auto next_frame_offset = [this] {
    const auto offset = indexed_offset(cursor_.frame + 1);
    return offset && *offset > cursor_.offset ? *offset : kNoLimit;
  };
  Walk walk = walk_frame(next_frame_offset());
  if (walk.met_damage() && !index_ && source_.size()) {
    load_index();
    walk = walk_frame(next_frame_offset());
  }
  if (walk.stop && walk.elements.empty()) {
    ending_ = {cursor_.frame, walk.stop == Kind::footer, walk.junk_bytes, source_.size()};
    return std::nullopt;
  }
  const Extent stretch{walk.kept, walk.next - walk.kept};
  const uint64_t fence = next_frame_offset();
  if (walk.met_damage() && fence != kNoLimit && fence > walk.next && walker_.can_start_at(fence)) {
    walk.next = fence;
  }
  const bool lacks_first = walk.starts_with_junk && !walk.stop && !walk.elements.empty();
  walk.elements.insert(lacks_first ? walk.elements.begin() : walk.elements.end(),
                       track_.elements_per_frame() - walk.elements.size(), Extent{});

  cursor_ = {cursor_.frame + 1, walk.next};
  // Where a cut frame ends is not known until the file has grown.
  if (cursor_.frame == walked_.size() && !walk.is_cut) walked_.push_back(cursor_.offset);
  return MxfFrame{walk.elements, walk.damage(), stretch, walk.met_damage() ? fence : kNoLimit};
}

// A content package's sound follows its picture, except in files that put it first.
SoundUnit MxfReader::sound_of(const MxfFrame& frame) {
  SoundUnit unit{.is_damaged = !frame.damage.empty()};
  const Extent first = frame.elements.front();
  uint64_t offset =
      sound_leads_ ? frame.stretch.offset : (first.size > 0 ? first.end() : frame.stretch.end());
  while (offset < (sound_leads_ ? frame.stretch.end() : frame.fence) &&
         unit.packets.size() < kMostSoundPackets) {
    const EssenceWalker::Step step = walker_.step(offset, frame.fence);
    const bool is_picture = step.kind == Kind::picture || step.kind == Kind::lost_picture;
    if (step.kind == Kind::footer || step.kind == Kind::end) {
      unit.is_damaged = unit.is_damaged || step.kind == Kind::end;
      break;
    }
    const auto packet =
        step.kind != Kind::picture ? sound_packet_at(source_, offset) : std::nullopt;
    if (packet && packet->value.end() <= step.next) unit.packets.push_back(*packet);
    unit.is_damaged = unit.is_damaged || step.is_junk();
    // What follows a long stretch of damage may be another frame's.
    const bool is_astray =
        step.is_junk() && step.next - offset > first.size && frame.fence == kNoLimit;
    if ((is_picture && offset >= frame.stretch.end()) || is_astray) break;
    offset = step.next;
  }
  return unit;
}

/// `fence` is where the index says that the next frame starts. It is heeded only after damage, so
/// that a wrong index cannot spoil a sound file.
MxfReader::Walk MxfReader::walk_frame(uint64_t fence) {
  Walk walk;
  walk.kept = walk.next = cursor_.offset;
  while (walk.elements.size() < track_.elements_per_frame() && !walk.stop) {
    if (walk.met_damage() && walk.next >= fence) break;
    if (walk.elements.empty()) {
      if (!sound_leads_ || walk.next - walk.kept > kProbedBytes) walk.kept = walk.next;
      source_.move_to(walk.kept);
    } else if (walk.junk_bytes > kMaxPictureBytes) {
      break;
    }
    walk.add(walker_.step(walk.next, walk.next + Klv::kMaxHeaderBytes < fence ? fence : kNoLimit));
  }
  return walk;
}

}  // namespace cudaintra::archive
