#include "gst/archive/unit_reader.hpp"

#include <array>
#include <system_error>

#include "codec/base/error.hpp"
#include "gst/archive/blob_buffer.hpp"

namespace cudaintra::gst {
namespace {

/// Keeps a lost frame's place, so that the decoder deals with it as with any undecodable one.
Ref<GstBuffer> placeholder() {
  constexpr std::array<uint8_t, 16> kZeros{};
  Ref<GstBuffer> buffer(gst_buffer_new_memdup(kZeros.data(), kZeros.size()));
  GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_CORRUPTED);
  return buffer;
}

/// The elements that make up a buffer. None if the frame is lost.
std::span<const archive::Essence> elements_of(const archive::EditUnit& unit, Eye eye) {
  using archive::FrameStructure;
  const std::span elements = unit.elements;
  if (elements.empty()) return {};
  const FrameStructure structure = unit.picture->structure;
  const size_t first = structure == FrameStructure::stereo && eye == Eye::right ? 1 : 0;
  if (elements[first].extent.size == 0) return {};
  const bool has_both = structure == FrameStructure::field_elements && elements[1].extent.size > 0;
  return elements.subspan(first, has_both ? 2 : 1);
}

void append(ReadUnit& unit, Ref<GstBuffer> element) {
  unit.buffer.reset(unit.buffer ? gst_buffer_append(unit.buffer.release(), element.release())
                                : element.release());
}

void append(ReadUnit& unit, const archive::Blob& stored, const archive::Essence& element) {
  archive::Blob clear = in_the_clear(stored, element.cipher);
  if (unit.found.damage.empty()) unit.found.damage = clear.damage;
  if (clear.size > 0) append(unit, wrap(std::move(clear)));
}

/// Once the picture has been read.
void finish(ReadUnit& unit, const std::function<archive::Blob(const archive::SoundPiece&)>& load) {
  if (!unit.buffer) unit.buffer = placeholder();
  for (const archive::SoundSpan& span : unit.found.sound) unit.sound.push_back(span.read(load));
}

ReadUnit read_from_files(archive::EditUnit found, Eye eye, HostPool& pool) {
  ReadUnit unit{std::move(found)};
  for (const archive::Essence& element : elements_of(unit.found, eye))
    append(unit, element.file->load_whole(element.extent, pool), element);
  finish(unit, [](const archive::SoundPiece& piece) {
    return piece.essence.file->load_present(piece.essence.extent);
  });
  return unit;
}

bool is_damaged(const archive::EditUnit& unit) {
  return !unit.damage.empty() ||
         std::ranges::any_of(unit.sound, [](auto& span) { return !span.damage.empty(); });
}

}  // namespace

UnitReader::UnitReader(GstPad* picture_pad, PadBytes* input, archive::Programme& programme,
                       const Log& log)
    : input_(input),
      programme_(programme),
      ahead_(picture_pad,
             programme.info().is_encrypted ? archive::kDecryptThreads : archive::kReadThreads,
             log) {
  if (input == nullptr) return;
  LOG_AT(log, info, "input: ",
         programme.info().is_in_files ? "read ahead from the local file that upstream names"
                                      : "taken from upstream, frame by frame");
}

void UnitReader::fill(const Playhead& playhead) {
  if (ahead_.size() == 0) is_stalled_ = false;
  while (ahead_.wants_more() && !is_stalled_) {
    const auto number = playhead.frame(ahead_.size());
    auto found = number ? programme_.unit(*number) : std::nullopt;
    is_stalled_ = !found || (is_damaged(*found) && ahead_.size() > 0);
    if (!found || is_stalled_) return;
    ahead_.add([unit = std::move(*found), eye = eye_](HostPool& pool) {
      return read_from_files(unit, eye, pool);
    });
  }
}

ReadUnit UnitReader::read_through_pad(archive::EditUnit found) {
  ReadUnit unit{std::move(found)};
  for (const archive::Essence& element : elements_of(unit.found, eye_)) {
    element.cipher ? append(unit, input_->load(element.extent), element)
                   : append(unit, input_->buffer(element.extent));
  }
  finish(unit, [this](const archive::SoundPiece& piece) {
    if (piece.is_in_clip) input_->move_to(piece.essence.extent.offset);
    return input_->load(piece.essence.extent);
  });
  return unit;
}

std::optional<ReadUnit> UnitReader::take(const Playhead& playhead, Eye eye) {
  if (std::exchange(eye_, eye) != eye) restart();
  const auto number = playhead.frame();
  if (!number) return std::nullopt;
  if (!programme_.info().is_in_files) {
    auto found = programme_.unit(*number);
    return found ? std::optional(read_through_pad(std::move(*found))) : std::nullopt;
  }
  fill(playhead);
  try {
    return ahead_.size() > 0 ? std::optional(ahead_.take()) : std::nullopt;
  } catch (const std::runtime_error& error) {
    fail(Fault::damaged, "frame ", *number, " cannot be read: ", error.what());
  }
}

}  // namespace cudaintra::gst
