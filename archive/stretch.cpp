#include "archive/stretch.hpp"

namespace cudaintra::archive {
namespace {

/// It starts a frame early, so that what lies between two frames is seen as on a way through.
class Stretch final : public Track {
 public:
  Stretch(const TrackSource& source, FrameRange range, FrameRange own)
      : own_(own),
        next_(own.first > range.first ? own.first - 1 : range.first),
        track_(open_track(source, {next_, range.last})),
        ends_range_(own.last >= range.last) {}

  [[nodiscard]] TrackInfo info() const override { return track_->info(); }

  std::optional<Element> next() override {
    while (std::optional<Element> element = track_->next()) {
      const uint64_t place = element->frames ? element->frames->first : next_;
      if (element->frames) next_ = element->frames->last + 1;
      if (place > own_.last && !ends_range_) break;
      if (place >= own_.first) return element;
    }
    return std::nullopt;
  }

 private:
  FrameRange own_;
  uint64_t next_;
  std::unique_ptr<Track> track_;
  bool ends_range_;
};

}  // namespace

std::unique_ptr<Track> open_stretch(const TrackSource& source, FrameRange range,
                                    FrameRange stretch) {
  return std::make_unique<Stretch>(source, range, stretch);
}

}  // namespace cudaintra::archive
