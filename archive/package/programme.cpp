#include "archive/package/programme.hpp"

#include <set>

#include "archive/limits.hpp"
#include "archive/mxf/programme.hpp"
#include "archive/package/asset_cache.hpp"
#include "archive/package/cuts.hpp"

namespace cudaintra::archive {
namespace {

using Kind = VirtualTrack::Kind;

/// So many missing assets are named, and so many cuts of a subtitle track count in one frame.
constexpr size_t kMostNamed = 12, kMostCutsAFrame = 16;

struct TrackFile {
  TrackFile(const std::string& path, const KeyRing& keys)
      : file(std::make_shared<FileSource>(path)), programme(*file, file, keys) {}

  std::shared_ptr<FileSource> file;
  MxfProgramme programme;
};

template <typename Opened>
struct PlayedTrack {
  const VirtualTrack* track;
  AssetCache<Opened> assets{};
  /// Set once the track's rate is known.
  std::optional<Cuts> cuts{};
};

std::vector<ProgrammeInfo::Chapter> chapters_of(const Composition& composition) {
  std::vector<ProgrammeInfo::Chapter> reels;
  auto marker = composition.markers.begin();
  for (const uint64_t frames : composition.reels) {
    const uint64_t begin = reels.empty() ? 0 : reels.back().end;
    const char* word = composition.standard == Composition::Standard::imf ? "Segment " : "Reel ";
    reels.push_back({concat(word, reels.size() + 1), begin, begin + frames});
    for (; marker != composition.markers.end() && marker->frame < begin + frames; ++marker)
      reels.back().markers.push_back({marker->label, marker->frame, marker->frame});
  }
  return reels;
}

class CompositionProgramme final : public Programme {
 public:
  CompositionProgramme(const std::string& location, const Access& access)
      : package_(location, access.with),
        composition_(package_.choose(access.cpl)),
        keys_(access.keys),
        frames_(composition_.frames()),
        picture_{&composition_.picture()} {
    if (composition_.edit_rate.value() < 1)
      fail(Fault::unsupported, "it has less than a frame a second");
    check_assets();
    info_.container = composition_.name_of_standard();
    info_.id = composition_.id.text();
    info_.title = composition_.title;
    info_.rate = composition_.edit_rate;
    info_.timecode = composition_.timecode();
    info_.chapters = chapters_of(composition_);
    open_tracks();
    if (!composition_.marker_damage.empty())
      notes_.push_back("Some markers are left out: " + composition_.marker_damage);
  }

  [[nodiscard]] uint64_t frame_count() const override { return frames_; }

  std::optional<EditUnit> unit(uint64_t number) override {
    if (number >= frames_) return std::nullopt;
    EditUnit unit = find_picture(number);
    for (unsigned i = 0; i < sound_.size(); ++i) find_sound(i, number, unit.sound);
    for (unsigned i = 0; i < subtitles_.size(); ++i) find_captions(i, number, unit.captions);
    return unit;
  }

 private:
  /// What is passed over may as well be missing.
  void check_assets() {
    std::set<Uuid> seen;
    std::string lacks, locks;
    size_t missing = 0, locked = 0;
    for (const VirtualTrack& track : composition_.tracks) {
      for (const Resource& resource : track.resources) {
        if (track.kind == Kind::other || !seen.insert(resource.asset).second) continue;
        const std::string lack = package_.lack_of(composition_, track, resource);
        if (!lack.empty() && ++missing <= kMostNamed) lacks += (missing > 1 ? "; " : "") + lack;
        info_.is_encrypted = info_.is_encrypted || resource.key_id;
        if (resource.key_id && !keys_->contains(*resource.key_id) && ++locked <= kMostNamed)
          locks += concat(locked > 1 ? "; " : "", resource.key_id->text(), " of ",
                          name_of(track, resource));
      }
    }
    const auto rest = [](size_t count) {
      return count > kMostNamed ? concat("; and ", count - kMostNamed, " more") : "";
    };
    if (missing > 0) fail(Fault::unsupported, lacks, rest(missing));
    if (locked > 0)
      throw KeyError("it is encrypted, and no key was given for the key id " + locks +
                     rest(locked));
  }

  [[nodiscard]] std::string name_of(const VirtualTrack& track, const Resource& resource) const {
    return concat(composition_.word_for_reel(), ' ', resource.reel, "'s ", track.name);
  }

  AssetCache<TrackFile>::Entry& open(PlayedTrack<TrackFile>& played, const Resource& resource) {
    return played.assets.get(package_, resource, name_of(*played.track, resource),
                             [&](const std::string& path) {
                               auto opened = std::make_unique<TrackFile>(path, *keys_);
                               const ProgrammeInfo& info = opened->programme.info();
                               if (played.track->kind == Kind::picture && !info.picture)
                                 throw NoPictureError();
                               if (played.track->kind == Kind::sound && info.sound.empty())
                                 fail(Fault::unsupported, "the MXF file has no PCM track");
                               return opened;
                             });
  }

  AssetCache<Subtitles>::Entry& open(PlayedTrack<Subtitles>& played, const Resource& resource) {
    const std::string name = name_of(*played.track, resource);
    auto& entry = played.assets.get(package_, resource, name, [&](const std::string& path) {
      return std::make_unique<Subtitles>(Subtitles::load(path, *keys_));
    });
    if (!noted_.insert(resource.asset).second) return entry;
    if (!entry.opened) {
      notes_.push_back("Some subtitles are left out: " + entry.failure);
    } else if (const unsigned untimed = entry.opened->document().untimed; untimed > 0) {
      notes_.push_back(concat("Some subtitles are left out: ", name, " has ", untimed,
                              " whose times cannot be read"));
    }
    return entry;
  }

  /// The info of the first file that opens. Throws what was wrong with the first, if none does.
  const ProgrammeInfo& first_info(PlayedTrack<TrackFile>& played) {
    std::string failure = "it is empty";
    for (const Resource& resource : played.track->resources) {
      const auto& entry = open(played, resource);
      if (entry.opened) return entry.opened->programme.info();
      if (&resource == played.track->resources.data()) failure = entry.failure;
    }
    fail(Fault::unsupported, failure);
  }

  void open_tracks() {
    info_.picture = at_our_rate(first_info(picture_).picture);
    picture_.cuts.emplace(composition_, *picture_.track, info_.rate);
    std::set<std::string> passed_over;
    for (const VirtualTrack& track : composition_.tracks) {
      if (track.kind == Kind::picture || track.resources.empty()) continue;
      std::string reason = track.name;
      if (track.kind == Kind::sound && sound_.size() < kMaxSoundTracks) reason = add_sound(track);
      if (track.kind == Kind::subtitles && subtitles_.size() < kMaxSubtitleTracks)
        reason = add_subtitles(track);
      if (!reason.empty()) passed_over.insert(reason);
    }
    std::string list;
    for (const std::string& reason : passed_over) list += (list.empty() ? "" : "; ") + reason;
    if (!list.empty()) notes_.push_back("These are passed over: " + list);
  }

  /// Returns what is passed over, if anything.
  std::string add_sound(const VirtualTrack& track) {
    PlayedTrack<TrackFile> played{&track};
    try {
      const ProgrammeInfo::Sound& first = first_info(played).sound.front();
      info_.sound.push_back(
          {configured(first.format), track.language.empty() ? first.language : track.language});
    } catch (const KeyError&) {
      throw;
    } catch (const Error& error) {
      return error.what();
    }
    played.cuts.emplace(composition_, track, info_.sound.back().format->rate);
    sound_.push_back(std::move(played));
    return "";
  }

  std::string add_subtitles(const VirtualTrack& track) {
    PlayedTrack<Subtitles> played{&track, {}, Cuts(composition_, track, kNanoseconds)};
    const TextDocument none;
    const auto& opened = open(played, track.resources.front()).opened;
    const TextDocument& first = opened ? opened->document() : none;
    has_told_of_images_ = has_told_of_images_ || first.has_images;
    std::string reason = first.has_images ? "the images of " + track.name : "";
    if (first.has_images && first.runs.empty()) return reason;
    info_.subtitle_languages.push_back(track.language.empty() ? first.language : track.language);
    subtitles_.push_back(std::move(played));
    return reason;
  }

  /// The playlist's rate overrules a file's.
  [[nodiscard]] std::shared_ptr<const MxfTrack> at_our_rate(
      std::shared_ptr<const MxfTrack> track) const {
    if (track->frame_rate == info_.rate) return track;
    auto retimed = std::make_shared<MxfTrack>(*track);
    retimed->frame_rate = info_.rate;
    return retimed;
  }

  [[nodiscard]] std::shared_ptr<const SoundFormat> configured(
      std::shared_ptr<const SoundFormat> format) const {
    if (composition_.sound_configuration.empty()) return format;
    auto labelled = std::make_shared<SoundFormat>(*format);
    labelled->label(configured_channels(composition_.sound_configuration),
                    SoundFormat::Evidence::playlist);
    return labelled;
  }

  EditUnit find_picture(uint64_t number) {
    const Cuts::Cut cut = picture_.cuts->at(number);
    const auto& entry = open(picture_, *cut.resource);
    if (!entry.opened) return {.picture = info_.picture, .damage = entry.failure};
    MxfProgramme& file = entry.opened->programme;
    EditUnit unit = file.unit(cut.entry + number - cut.begin)
                        .value_or(EditUnit{.picture = file.info().picture,
                                           .damage = "the file is shorter than the playlist says"});
    if (!unit.damage.empty())
      unit.damage = concat(name_of(*picture_.track, *cut.resource), ": ", unit.damage);
    unit.picture = at_our_rate(unit.picture);
    unit.sound.clear();
    return unit;
  }

  SoundSpan find_samples(unsigned index, const Cuts::Cut& cut, uint64_t first, uint64_t samples) {
    SoundSpan span{info_.sound[index].format, first, samples};
    if (cut.resource == nullptr) return span;
    const auto& entry = open(sound_[index], *cut.resource);
    span.damage = entry.failure;
    if (!entry.opened) return span;
    SoundTrack& track = entry.opened->programme.sound_tracks().front();
    if (track.format()->rate != span.format->rate) {
      span.damage = "it has another sample rate than the track's first file";
    } else {
      span = track.part(cut.entry + first - cut.begin, samples);
      span.format = configured(span.format);
      span.first = first;
    }
    if (!span.damage.empty())
      span.damage = concat(name_of(*sound_[index].track, *cut.resource), ": ", span.damage);
    return span;
  }

  void find_sound(unsigned index, uint64_t frame, std::vector<SoundSpan>& spans) {
    const Ratio rate = info_.sound[index].format->rate;
    const uint64_t end = rescale(frame + 1, info_.rate, rate);
    for (uint64_t first = rescale(frame, info_.rate, rate); first < end;) {
      const Cuts::Cut cut = sound_[index].cuts->at(first);
      SoundSpan span = find_samples(index, cut, first, std::min(cut.end, end) - first);
      span.track = index;
      first += span.samples;
      const bool joins =
          !spans.empty() && spans.back().track == index && *spans.back().format == *span.format;
      joins ? spans.back().extend(span) : spans.push_back(std::move(span));
    }
  }

  void find_captions(unsigned index, uint64_t frame, std::vector<Caption>& captions) {
    uint64_t time = rescale(frame, info_.rate, kNanoseconds);
    const uint64_t end = rescale(frame + 1, info_.rate, kNanoseconds);
    for (size_t cuts = 0; time < end && cuts < kMostCutsAFrame; ++cuts) {
      const Cuts::Cut cut = subtitles_[index].cuts->at(time);
      const uint64_t from = std::exchange(time, std::min(cut.end, end));
      const Subtitles* file =
          cut.resource != nullptr ? open(subtitles_[index], *cut.resource).opened.get() : nullptr;
      if (file == nullptr) continue;
      if (file->document().has_images && !std::exchange(has_told_of_images_, true))
        notes_.push_back("These are passed over: the images of " + subtitles_[index].track->name);
      for (Caption& caption :
           file->between(cut.entry + from - cut.begin, cut.entry + time - cut.begin)) {
        caption.begin = std::max(caption.begin, cut.entry) - cut.entry + cut.begin;
        caption.end = std::min(caption.end - cut.entry + cut.begin, cut.end);
        caption.track = index;
        captions.push_back(std::move(caption));
      }
    }
  }

  Package package_;
  const Composition& composition_;
  std::shared_ptr<const KeyRing> keys_;
  uint64_t frames_;
  PlayedTrack<TrackFile> picture_;
  std::vector<PlayedTrack<TrackFile>> sound_;
  std::vector<PlayedTrack<Subtitles>> subtitles_;
  /// The subtitle files whose faults have been noted.
  std::set<Uuid> noted_;
  bool has_told_of_images_ = false;
};

}  // namespace

std::unique_ptr<Programme> open_composition(const std::string& location, const Access& access) {
  return std::make_unique<CompositionProgramme>(location, access);
}

}  // namespace cudaintra::archive
