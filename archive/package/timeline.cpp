#include "archive/package/timeline.hpp"

#include <algorithm>
#include <set>

#include "archive/package/package.hpp"
#include "codec/base/error.hpp"

namespace cudaintra::archive {
namespace {

class Timeline final : public Track {
 public:
  Timeline(const TrackSource& source, FrameRange range)
      : package_(source.name, source.access.with),
        composition_(package_.choose(source.access.cpl)),
        range_(range),
        file_{.name = {}, .access = Access{.keys = source.access.keys}} {
    for (const VirtualTrack& track : composition_.tracks) note_missing_assets(track);
    next_frame_ = range.first;
    if (open_piece() && piece_) info_ = piece_->info();
    info_.name = source.name;
    info_.kind = "composition";
    info_.expected_frames = range.count_of(composition_.frames());
    info_.timecode = composition_.timecode();
    info_.frame_rate = composition_.edit_rate;
    info_.states_rate = true;
  }

  [[nodiscard]] TrackInfo info() const override { return info_; }

  std::optional<Element> next() override {
    if (told_ < missing_.size()) return Element{.damage = missing_[told_++], .is_missing = true};
    while (next_frame_ < piece_end_ || piece_ || open_piece()) {
      if (auto element = piece_ ? piece_->next() : std::nullopt) return placed(std::move(*element));
      piece_.reset();
      if (next_frame_ < piece_end_) {
        return placed({.frames = FrameRange{next_frame_ - shift_, piece_end_ - 1 - shift_},
                       .damage = lack_,
                       .is_missing = true});
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<FirstUse> first_uses() const {
    std::vector<FirstUse> uses;
    std::set<Uuid> seen;
    uint64_t frame = 0;
    for (const Resource& resource : resources()) {
      if (resource.length() > 0 && seen.insert(resource.asset).second)
        uses.push_back({frame, package_.locate(resource.asset).path});
      frame += resource.length();
    }
    return uses;
  }

 private:
  [[nodiscard]] const std::vector<Resource>& resources() const {
    return composition_.picture().resources;
  }

  void note_missing_assets(const VirtualTrack& track) {
    std::set<Uuid> seen;
    for (const Resource& resource : track.resources) {
      if (!seen.insert(resource.asset).second) continue;
      std::string lack = package_.lack_of(composition_, track, resource);
      if (lack.empty()) continue;
      missing_.push_back(std::move(lack));
      if (&track == &composition_.picture()) fail(Fault::unsupported, missing_.back());
    }
  }

  /// Opens what holds the next frame, up to the end of that repeat. False past the range.
  bool open_piece() {
    for (; index_ < resources().size(); start_ += resources()[index_++].length()) {
      if (next_frame_ - start_ < resources()[index_].length()) break;
    }
    if (index_ == resources().size() || next_frame_ > range_.last) return false;
    const Resource& resource = resources()[index_];
    const uint64_t within = (next_frame_ - start_) % resource.duration;
    const uint64_t count = std::min(resource.duration - within - 1, range_.last - next_frame_) + 1;
    const uint64_t first = resource.entry_point + within;
    shift_ = next_frame_ - first;
    piece_end_ = next_frame_ + count;
    file_.name = package_.locate(resource.asset).path;
    lack_ = "the file is shorter than the playlist says";
    try {
      piece_ = open_mxf_track(file_, {first, first + count - 1});
    } catch (const std::runtime_error& error) {
      lack_ = error.what();
      piece_end_ = std::min(start_ + resource.length() - 1, range_.last) + 1;
    }
    return true;
  }

  [[nodiscard]] std::string reel_name() const {
    return concat(composition_.word_for_reel(), ' ', resources()[index_].reel);
  }

  /// Gives an element of the piece its place in the composition.
  Element placed(Element element) {
    element.label = element.label.empty() ? reel_name() : concat(reel_name(), ", ", element.label);
    element.file.clear();
    element.reel_file = file_.name;
    if (auto& frames = element.frames) {
      frames = {frames->first + shift_, frames->last + shift_};
      next_frame_ = frames->last + 1;
    }
    return element;
  }

  Package package_;
  const Composition& composition_;
  FrameRange range_;
  TrackInfo info_;
  /// The other tracks' assets that are not there, and how many of them have been reported.
  std::vector<std::string> missing_;
  size_t told_ = 0;
  /// The current resource, and its first frame in the composition.
  size_t index_ = 0;
  uint64_t start_ = 0;

  TrackSource file_;
  /// Null if the file cannot be opened, which costs only its own frames.
  std::unique_ptr<Track> piece_;
  /// Why the piece would end too soon.
  std::string lack_;
  /// Added to the file's frame numbers, with wrap-around, it gives the composition's.
  uint64_t shift_ = 0;
  uint64_t next_frame_ = 0, piece_end_ = 0;
};

}  // namespace

std::unique_ptr<Track> open_timeline(const TrackSource& source, FrameRange range) {
  return std::make_unique<Timeline>(source, range);
}

std::vector<FirstUse> first_uses(const TrackSource& source) {
  return Timeline(source, {}).first_uses();
}

}  // namespace cudaintra::archive
