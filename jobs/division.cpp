#include "jobs/division.hpp"

#include <filesystem>

#include "jobs/file_check.hpp"

namespace cudaintra::jobs {
namespace {

namespace fs = std::filesystem;

/// A subject of unknown length counts as one frame.
uint64_t weight_of(const archive::TrackInfo& info) {
  return std::max<uint64_t>(info.expected_frames, 1);
}

std::string digest_of(const std::string& text) {
  return md5({reinterpret_cast<const uint8_t*>(text.data()), text.size()});
}

}  // namespace

Subjects::Subjects(const Inventory& inventory)
    : tracks_(inventory.tracks), range_(inventory.range), inventory_(&inventory) {}

const std::string& Subjects::name(size_t subject) const {
  return is_track(subject) ? tracks_[subject].name
                           : inventory_->others.at(subject - tracks_.size()).path;
}

std::vector<std::string> Subjects::files(const Share& share) const {
  std::vector paths{name(share.subject)};
  if (!is_track(share.subject) || !tracks_[share.subject].sequence) return paths;
  const archive::Sequence& sequence = *tracks_[share.subject].sequence;
  const auto file_at = [&](uint64_t frame) {
    return sequence.file_at(std::min(frame, sequence.length() - 1));
  };
  const size_t last = file_at(std::min(share.frames.last, range_.last));
  for (size_t i = file_at(std::max(share.frames.first, range_.first)); i <= last; ++i)
    paths.push_back(sequence.path(i));
  return paths;
}

std::string Subjects::identity() const {
  std::string text;
  for (size_t i = 0; i < size(); ++i) {
    const bool is_sequence = is_track(i) && tracks_[i].sequence;
    text += concat(name(i), '\0', is_sequence ? tracks_[i].sequence->files.size() : 0, '\n');
  }
  return digest_of(text);
}

std::string Subjects::fingerprint(std::span<const Share> shares) const {
  std::string text;
  for (const Share& share : shares) {
    text += concat(share.subject, ' ', share.frames.first, ' ', share.frames.last, '\n');
    for (const std::string& path : files(share)) {
      std::error_code ignored;
      text += concat(path, '\0', fs::file_size(path, ignored), ' ',
                     fs::last_write_time(path, ignored).time_since_epoch().count());
      for (const StoredHash& hash : inventory_ != nullptr ? hashes_of(*inventory_, path) : Hashes())
        text += hash.value;
    }
  }
  return digest_of(text);
}

archive::TrackInfo Subjects::info(size_t subject) const try {
  return is_track(subject) ? archive::open_track(tracks_[subject], range_)->info()
                           : archive::TrackInfo{name(subject)};
} catch (const std::runtime_error&) {
  return {name(subject)};  // Its worker says why.
}

bool Subjects::is_divisible(size_t subject) const {
  if (!is_track(subject)) return false;
  const archive::TrackSource& source = tracks_[subject];
  return inventory_ == nullptr || source.sequence || source.is_composition ||
         hashes_of(*inventory_, source.name).empty();
}

Division::Division(const Subjects& subjects) : subjects_(subjects) {
  for (size_t i = 0; i < subjects.size(); ++i) infos_.push_back(subjects.info(i));
}

uint64_t Division::frames() const {
  uint64_t total = 0;
  for (const archive::TrackInfo& info : infos_) total += weight_of(info);
  return total;
}

std::vector<Division::Part> Division::parts(uint64_t frames) const {
  // A header may state any length, and a sequence's numbers may lie far apart.
  constexpr uint64_t kMostStretches = 4096;
  std::vector<Part> parts;
  const auto add = [&](Share share, uint64_t weight) {
    if (parts.empty() || parts.back().frames + weight > frames) parts.emplace_back();
    parts.back().shares.push_back(share);
    parts.back().frames += weight;
  };
  for (size_t subject = 0; subject < infos_.size(); ++subject) {
    uint64_t first = subjects_.range().first, rest = weight_of(infos_[subject]);
    const uint64_t step = std::max(frames, ceil_div(rest, kMostStretches));
    for (; rest > step && subjects_.is_divisible(subject); first += step, rest -= step)
      add({subject, {first, first + step - 1}}, step);
    add({subject, {.first = first}}, rest);
  }
  return parts;
}

void Division::merge(std::vector<Record> records, const RecordSink& sink) {
  for (Record& record : records) {
    if (!ends_.admit(record)) continue;
    if (record.new_track && subjects_.is_track(record.subject))
      record.new_track = infos_[record.subject];
    std::erase_if(record.problems, [&](const Problem& problem) {
      return problem.cause.ends_with(archive::kToldOnce) &&
             std::exchange(told_, record.subject) == record.subject;
    });
    sink(std::move(record));
  }
}

}  // namespace cudaintra::jobs
