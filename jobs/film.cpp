#include "jobs/film.hpp"

#include <algorithm>

#include "jobs/inventory.hpp"

namespace cudaintra::jobs {

Film::Film(const std::string& path, const archive::Access& access) {
  if (archive::is_package(path, access)) {
    add({.name = path, .is_composition = true, .access = access});
    return;
  }
  for (const archive::TrackSource& source : archive::find_tracks(path, access)) {
    if (!source.is_listed || !has_no_picture(source)) add(source);
  }
  if (reels_.empty()) fail(Fault::unsupported, path, " holds no pictures");
}

void Film::add(const archive::TrackSource& source) try {
  Reel reel{source, frames_};
  const auto track = archive::open_track(source, {});
  const archive::TrackInfo info = track->info();
  if (reels_.empty()) info_ = info;
  if (info.has_fields != info_.has_fields || info.elements_per_frame != info_.elements_per_frame ||
      info.color.space != info_.color.space || info.color.signal != info_.color.signal)
    fail(Fault::unsupported, "its colours or fields differ from those of ", info_.name,
         ", so name one track");
  uint64_t frames = info.expected_frames;
  while (info.expected_frames == 0) {
    const auto element = track->next();
    if (!element) break;
    if (!element->frames) continue;
    frames = element->frames->last + 1;
    reel.elements.push_back(*element);
  }
  frames_ += frames;
  reels_.push_back(std::move(reel));
} catch (const Error& error) {
  fail(error.fault(), source.name, ": ", error.what());
} catch (const std::runtime_error& error) {
  throw std::runtime_error(concat(source.name, ": ", error.what()));
}

archive::Element Film::find(uint64_t frame, unsigned index) try {
  const Reel& reel = *std::prev(std::ranges::upper_bound(reels_, frame, {}, &Reel::start));
  frame -= reel.start;
  const auto lies_before = [&](const archive::Element& element) {
    return !element.frames || element.frames->last < frame ||
           (element.load && element.frames->last == frame && element.index_in_frame < index);
  };
  if (!reel.elements.empty()) {
    const auto found = std::ranges::partition_point(reel.elements, lies_before);
    return found != reel.elements.end() ? *found : archive::Element{.damage = "it is missing"};
  }
  const bool goes_on = reel_ == &reel && last_.frames &&
                       (frame == last_.frames->last + 1 ||
                        (frame == last_.frames->last && index >= last_.index_in_frame));
  if (!goes_on) {
    last_ = {};
    track_ = archive::open_track(reel.source, {.first = frame});
    reel_ = &reel;
  }
  while (lies_before(last_)) {
    const auto element = track_->next();
    if (!element) return last_ = {.damage = "the track ends before it"};
    last_ = *element;
  }
  return last_;
} catch (const std::runtime_error& error) {
  return last_ = {.damage = error.what()};
}

Film::Coded Film::load(const archive::Element& element, unsigned codestream) try {
  if (!element.load) return {.damage = element.damage};
  const archive::Blob blob = element.load(*memory_);
  const std::string& damage = blob.damage.empty() ? element.damage : blob.damage;
  if (blob.size == 0) return {.damage = damage};
  if (info_.codestreams_per_element == 1)
    return {CodedFrame::Codestream{blob, blob.bytes()}, damage};
  const std::vector<Bytes> found = archive::codestreams_in(blob);
  if (codestream >= found.size()) return {.damage = "it holds only one of its two fields"};
  return {CodedFrame::Codestream{blob, found[codestream]}, damage};
} catch (const std::runtime_error& error) {
  return {.damage = error.what()};
}

std::vector<Film::Coded> Film::read(std::span<const uint64_t> numbers) {
  std::vector<std::future<Coded>> reads;
  reads.reserve(numbers.size());
  for (const std::lock_guard lock(mutex_); const uint64_t number : numbers) {
    const unsigned field = number % fields();
    reads.push_back(readers_.submit(
        [this, field, element = find(number / fields(), field / info_.codestreams_per_element)] {
          return load(element, field);
        }));
  }
  std::vector<Coded> pictures(reads.size());
  std::ranges::transform(reads, pictures.begin(), &std::future<Coded>::get);
  return pictures;
}

}  // namespace cudaintra::jobs
