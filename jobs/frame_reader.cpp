#include "jobs/frame_reader.hpp"

namespace cudaintra::jobs {

std::optional<CodedFrame> FrameReader::next() {
  std::optional<archive::Element> element = track_->next();
  while (element && (!element->frames || element->index_in_frame > 0)) element = track_->next();
  if (!element) return std::nullopt;
  CodedFrame frame{*element->frames};
  load(*element, frame);
  if (info_.has_fields && info_.elements_per_frame > 1 && !frame.codestreams.empty()) {
    if (const auto second = track_->next()) load(*second, frame);
  }
  if (info_.has_fields && frame.codestreams.size() == 1 && frame.damage.empty())
    frame.damage = "it holds only one of its two fields";
  return frame;
}

void FrameReader::load(const archive::Element& element, CodedFrame& frame) try {
  if (!element.damage.empty()) frame.damage = element.damage;
  if (!element.load) return;
  const archive::Blob blob = element.load(*memory_);
  if (!blob.damage.empty()) frame.damage = blob.damage;
  if (blob.size == 0 && !frame.damage.empty()) return;
  for (const Bytes bytes : archive::codestreams_in(blob))
    frame.codestreams.push_back({blob, bytes});
} catch (const std::runtime_error& error) {
  frame.damage = error.what();
}

}  // namespace cudaintra::jobs
