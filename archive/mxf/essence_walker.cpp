#include "archive/mxf/essence_walker.hpp"

#include <algorithm>

#include "archive/crypto/triplet.hpp"
#include "archive/limits.hpp"
#include "codec/j2k/syntax/framer.hpp"

namespace cudaintra::archive {
namespace {

/// Longer junk takes several steps, so that a stream need not be kept meanwhile.
constexpr uint64_t kJunkPerStep = uint64_t{16} << 20;
/// How far past its stated end a picture is looked for.
constexpr uint64_t kLongestOverrun = uint64_t{64} << 20;

/// Whatever the first byte of the length says of how many follow it.
bool has_picture_after_key(Bytes head) {
  for (size_t at = Label::kBytes + 1; at <= std::min(Klv::kMaxHeaderBytes, head.size()); ++at) {
    if (starts_picture(head.subspan(at))) return true;
  }
  return false;
}

/// The integrity code does not cover a source's key, so either its item or its element type will
/// do.
bool may_be_picture(const Label& source_key) {
  return !source_key.is_essence() || source_key[12] == 0x15 || source_key[14] == 8;
}

}  // namespace

EssenceWalker::Step EssenceWalker::step(uint64_t offset, uint64_t fence) {
  std::array<uint8_t, Klv::kMaxHeaderBytes + kPictureSignatureBytes> storage;
  const Bytes head = source_.read(offset, storage);
  if (head.empty()) return {Kind::end, offset};
  if (triplet_key_ && (starts_picture(head) || Label(head).is_picture_element()))
    return {Kind::lost_picture, end_of_triplet(offset + 1, fence)};  // Its key was damaged.
  if (starts_picture(head)) {
    return is_in_clip() ? step_in_clip(offset, fence) : recover(offset, std::nullopt, fence);
  }
  const auto klv = parse_klv(head, offset);
  if (!klv) return skip_junk(offset, fence);
  if (klv->key.is_encrypted_triplet() ||
      (triplet_key_ && source_key_at(klv->value.offset).is_essence()))
    return step_over_triplet(*klv, fence);
  const bool starts_as_picture = starts_picture(head.subspan(klv->value.offset - offset));
  if (!starts_as_picture && has_picture_after_key(head)) return skip_junk(offset, fence);
  if (starts_as_picture && klv->key.is_essence()) {
    if (!clip_offset_) clip_offset_ = holds_clip(*klv) ? offset : kNoLimit;
    if (is_in_clip()) return {Kind::other, klv->value.offset};
  }
  if (klv->key.is_partition()) {
    const auto partition = read_partition(source_, offset);
    if (partition && partition->is_footer) return {Kind::footer, offset};
  }
  // A generic stream (ST 410) may carry a still.
  const bool is_attachment = klv->key.designates("\x0D\x01\x05\x09");
  return step_over(*klv, klv->key.is_picture_element() || (starts_as_picture && !is_attachment),
                   offset, fence);
}

EssenceWalker::Step EssenceWalker::step_over(const Klv& klv, bool holds_picture, uint64_t offset,
                                             uint64_t fence) {
  const uint64_t end = klv.value.end();
  const bool is_plausible = klv.value.size <= kMaxPictureBytes || klv.key.is_sound_clip();
  const bool leads_to_key = is_plausible && is_boundary(end);
  if (!holds_picture) {
    return leads_to_key && klv.key.is_smpte() ? Step{Kind::other, end} : skip_junk(offset, fence);
  }
  Step found = leads_to_key ? Step{Kind::picture, end, klv.value}
                            : recover(klv.value.offset,
                                      is_plausible ? std::optional(end) : std::nullopt, fence);
  found.is_recovered =
      found.is_recovered || !(klv.key.is_picture_element() || klv.key.is_clip_element());
  return found;
}

Label EssenceWalker::source_key_at(uint64_t value) {
  std::array<uint8_t, kTripletHeadBytes> head;
  return source_key_of(source_.read(value, head));
}

EssenceWalker::Step EssenceWalker::step_over_triplet(const Klv& klv, uint64_t fence) {
  if (!triplet_key_) triplet_key_ = klv.key;
  const Kind kind = may_be_picture(source_key_at(klv.value.offset)) ? Kind::picture : Kind::other;
  const uint64_t stated_end = klv.value.end();
  // The damage may be in the next triplet's key.
  const auto leads_to_triplet = [&] {
    std::array<uint8_t, Klv::kMaxHeaderBytes> header;
    const auto next = parse_klv(source_.read(stated_end, header), stated_end);
    return next && source_key_at(next->value.offset).is_essence();
  };
  if (klv.value.size <= kMaxPictureBytes && (is_boundary(stated_end) || leads_to_triplet()))
    return {kind, stated_end, klv.value, !klv.key.is_encrypted_triplet()};
  const uint64_t end = end_of_triplet(klv.value.offset, fence);
  const bool is_cut = is_at_end(end);
  return {kind, end, {klv.value.offset, end - klv.value.offset}, !is_cut, is_cut};
}

/// The source's key and the start of its picture are landmarks too, but lie inside the triplet.
uint64_t EssenceWalker::end_of_triplet(uint64_t inside, uint64_t fence) {
  const uint64_t limit = std::min(fence, inside + kMaxPictureBytes);
  uint64_t end = find_landmark(source_, inside, limit);
  if (const auto klv = read_klv(source_, end); end < limit && klv && klv->key.is_essence() &&
                                               !klv->key.is_encrypted_triplet() &&
                                               end - inside < kTripletHeadBytes) {
    end = find_landmark(source_, end + 1, limit);
  }
  return end < limit && picture_starts_at(source_, end) ? find_landmark(source_, end + 1, limit)
                                                        : end;
}

// FFmpeg's OP-Atom files have a clip under a frame's key and label, so the contents decide: more
// codestreams than fields, or two frames and nothing else.
bool EssenceWalker::holds_clip(const Klv& klv) {
  if (is_labelled_clip_ && klv.key.is_clip_element()) return true;
  const uint64_t end = std::min(klv.value.end(), klv.value.offset + kMaxPictureBytes);
  unsigned codestreams = 1;
  for (uint64_t at = klv.value.offset; codestreams < 3; ++codestreams) {
    at = landmark_after_picture(at, end);
    if (at >= end || !follows_eoc(at) || !picture_starts_at(source_, at)) break;
  }
  if (codestreams != 2 || edit_units_ != 2) return codestreams > 2;
  const auto next = read_partition(source_, skip_fill(source_, end, end + kMaxPictureBytes));
  return next && next->is_footer;
}

EssenceWalker::Step EssenceWalker::step_in_clip(uint64_t start, uint64_t fence) {
  const uint64_t landmark = landmark_after_picture(start, start + kMaxPictureBytes);
  if (end_of_codestreams(start, landmark))
    return {Kind::picture, landmark, {start, landmark - start}};
  const uint64_t end = std::min(landmark, fence);
  const bool is_cut = is_at_end(end);
  return {Kind::picture, end, {start, end - start}, !is_cut, is_cut};
}

EssenceWalker::Step EssenceWalker::skip_junk(uint64_t offset, uint64_t fence) {
  const uint64_t pause = offset + kJunkPerStep;
  const uint64_t next = find_landmark(source_, offset + 1, std::min(fence, pause));
  const bool was_picture = next != pause && next >= offset + 2 && follows_eoc(next);
  return {was_picture ? Kind::lost_picture : Kind::junk, next};
}

/// The codestream's own lengths are the best evidence, then the stated one, then the next landmark.
EssenceWalker::Step EssenceWalker::recover(uint64_t start, std::optional<uint64_t> stated_end,
                                           uint64_t fence) {
  const uint64_t reach = stated_end ? *stated_end + kLongestOverrun : kNoLimit;
  const uint64_t limit = std::min({fence, reach, start + kMaxPictureBytes});
  uint64_t landmark = is_at_end(start) ? start : landmark_after_picture(start, limit);

  // A second field follows the first with no key between them.
  if (landmark < limit && landmark >= start + 2 && follows_eoc(landmark) &&
      picture_starts_at(source_, landmark)) {
    landmark = landmark_after_picture(landmark, limit);
  }
  const auto own_end = end_of_codestreams(start, landmark);
  // Padding may lie between the two ends.
  const bool is_as_stated =
      stated_end && *stated_end <= landmark && *stated_end >= own_end.value_or(0);
  const uint64_t end = is_as_stated ? *stated_end : own_end.value_or(landmark);
  const bool is_cut = !is_as_stated && !own_end && is_at_end(end);
  return {Kind::picture, end, {start, end - start}, !is_as_stated && !is_cut, is_cut};
}

/// Passes over signatures that the picture's comments and boxes hold.
uint64_t EssenceWalker::landmark_after_picture(uint64_t start, uint64_t limit) {
  const uint64_t first = find_landmark(source_, start + 1, limit);
  if (first >= limit || follows_eoc(first) || !picture_starts_at(source_, first)) return first;
  const auto framer = j2k::make_framer();
  for (uint64_t size = first - start + kPictureSignatureBytes;; size *= 2) {
    const Blob blob = source_.load({start, std::min(size, limit - start)});
    const Framer::Piece piece = framer->next(blob.bytes(), blob.size < size);
    if (piece.kind == Framer::Kind::incomplete && blob.size == size) continue;
    return start + piece.size > first ? find_landmark(source_, start + piece.size, limit) : first;
  }
}

/// Empty unless the lengths of each codestream that starts before `limit` lead to its EOC.
std::optional<uint64_t> EssenceWalker::end_of_codestreams(uint64_t start, uint64_t limit) {
  const Blob blob = source_.load({start, limit - start});
  const auto framer = j2k::make_framer();
  Bytes rest = blob.bytes();
  do {
    const Framer::Piece piece = framer->next(rest, false);
    if (piece.kind != Framer::Kind::frame) return std::nullopt;
    rest = rest.subspan(piece.size);
  } while (starts_picture(rest));
  return start + blob.size - rest.size();
}

bool EssenceWalker::can_start_at(uint64_t offset) {
  return is_in_clip() ? picture_starts_at(source_, offset) : read_klv(source_, offset).has_value();
}

/// Whether a key starts there, or the source ends there or inside that key.
bool EssenceWalker::is_boundary(uint64_t offset) {
  constexpr std::array<uint8_t, 4> kPrefix{0x06, 0x0E, 0x2B, 0x34};
  std::array<uint8_t, 1 + kPrefix.size()> storage;
  const Bytes bytes = source_.read(offset - 1, storage);
  return !bytes.empty() && std::equal(bytes.begin() + 1, bytes.end(), kPrefix.begin());
}

bool EssenceWalker::follows_eoc(uint64_t offset) {
  std::array<uint8_t, 2> marker{};
  source_.read(offset - marker.size(), marker);
  return marker[0] == 0xFF && marker[1] == 0xD9;
}

bool EssenceWalker::is_at_end(uint64_t offset) {
  std::array<uint8_t, 1> byte;
  return source_.read(offset, byte).empty();
}

}  // namespace cudaintra::archive
