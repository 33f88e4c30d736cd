#include "jobs/frame_list.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "archive/sequence/names.hpp"
#include "codec/base/error.hpp"

namespace cudaintra::jobs {
namespace {

/// How many of their last parts two paths share.
size_t shared_ending(const std::filesystem::path& one, const std::filesystem::path& other) {
  const std::vector<std::filesystem::path> a(one.begin(), one.end()), b(other.begin(), other.end());
  return std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
}

}  // namespace

FrameList::FrameList(std::string path, std::span<const std::string_view> lines)
    : path_(std::move(path)) {
  for (size_t number = 0; std::string_view line : lines) {
    ++number;
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (!line.empty()) line.starts_with('#') ? read_field(line) : read_checksum(line, number);
  }
  std::erase_if(streams_, [](const auto& entry) {
    return !entry.second.is_video || entry.second.checksums.empty();
  });
  if (streams_.empty()) fail(Fault::damaged, "it holds no checksum of a picture");
}

void FrameList::read_field(std::string_view line) {
  std::istringstream words{std::string(line)};
  std::string name, value;
  uint64_t stream = 0;
  char colon = 0;
  words >> name;
  if (name == "#software:") is_ours_ = words >> value && value == "cudaintra";
  if (name == "#hash:" && words >> value && archive::lower_case(value) != "md5")
    fail(Fault::unsupported, "its frames' checksums are ", value, ", and not MD5");
  if (name == "#media_type" && words >> stream >> colon >> value)
    streams_[stream].is_video = value == "video";
  if (name == "#source" && words >> stream >> colon >> std::ws)
    std::getline(words, streams_[stream].source);
}

// FFmpeg's times are in units of its own choice, so only the order of its lines counts.
void FrameList::read_checksum(std::string_view line, size_t number) {
  std::string text(line);
  std::ranges::replace(text, ',', ' ');
  std::istringstream fields(text);
  uint64_t stream = 0;
  int64_t ignored = 0, time = 0;
  std::string md5;
  if (!(fields >> stream >> ignored >> time >> ignored >> ignored >> md5) || md5.size() != 32)
    fail(Fault::damaged, "line ", number, " is not a frame's checksum");
  auto& checksums = streams_[stream].checksums;
  checksums[is_ours_ ? time : checksums.size()] = archive::lower_case(md5);
}

FrameList::Stream* FrameList::stream_for(const std::string& name) {
  Stream* best = nullptr;
  for (auto& [number, stream] : streams_) {
    if (stream.is_taken || (!stream.source.empty() && shared_ending(stream.source, name) == 0))
      continue;
    if (best == nullptr || shared_ending(stream.source, name) > shared_ending(best->source, name))
      best = &stream;
  }
  if (best != nullptr) best->is_taken = true;
  return best;
}

void FrameList::start_track(const archive::TrackInfo& track, archive::FrameRange range) {
  track_ = track;
  range_ = range;
  stream_.reset();
  next_ = 0;
  has_given_up_ = false;
}

std::vector<Problem> FrameList::missing_before(uint64_t position) {
  const uint64_t per_frame = uint64_t{track_.elements_per_frame} * track_.codestreams_per_element;
  const auto& checksums = (*stream_)->checksums;
  std::vector<Problem> runs;
  for (auto entry = checksums.lower_bound(next_);
       entry != checksums.end() && entry->first < position; ++entry) {
    const uint64_t frame = entry->first / per_frame;
    if (frame < range_.first || frame > range_.last) continue;
    if (runs.empty() || runs.back().frames->last + 1 < frame)
      runs.push_back({Problem::Kind::missing, archive::FrameRange{frame, frame}, "",
                      path_ + " has its checksum, but it gave no picture"});
    runs.back().frames->last = frame;
  }
  next_ = position + 1;
  return runs;
}

std::vector<Problem> FrameList::compare(uint64_t position, const std::string& md5, bool is_lossy) {
  if (!stream_) stream_ = stream_for(track_.name);
  if (has_given_up_) return {};
  has_given_up_ = *stream_ == nullptr;
  if (has_given_up_)
    return {{Problem::Kind::mismatched, std::nullopt, "",
             "it is extra: " + path_ + " has no such track"}};

  std::vector<Problem> problems = missing_before(position);
  const auto stored = (*stream_)->checksums.find(position);
  const bool is_listed = stored != (*stream_)->checksums.end();
  if (is_listed && stored->second == md5) return problems;
  has_given_up_ = is_listed && is_lossy && !is_ours_;
  if (has_given_up_) {
    problems.push_back({Problem::Kind::unsupported, std::nullopt, "",
                        "its frames are lossy and another decoder made " + path_ +
                            ", so the two cannot be compared"});
    return problems;
  }
  const uint64_t frame = position / track_.elements_per_frame / track_.codestreams_per_element;
  problems.push_back({Problem::Kind::mismatched, archive::FrameRange{frame, frame}, "",
                      is_listed ? "its pixels differ from those in " + path_
                                : "it is extra: " + path_ + " does not have it"});
  return problems;
}

std::vector<Problem> FrameList::finish_track() {
  return stream_ && !has_given_up_ ? missing_before(archive::kNoLimit) : std::vector<Problem>();
}

std::vector<Problem> FrameList::finish() const {
  std::vector<Problem> problems;
  for (const auto& [number, stream] : streams_) {
    if (stream.is_taken) continue;
    problems.push_back({Problem::Kind::missing, std::nullopt, "",
                        concat("no track gave the pictures of its stream ", number,
                               stream.source.empty() ? "" : ", ", stream.source)});
  }
  return problems;
}

}  // namespace cudaintra::jobs
