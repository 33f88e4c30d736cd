#include "archive/track.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <set>
#include <utility>

#include "archive/large_still.hpp"
#include "archive/limits.hpp"
#include "archive/mxf/integrity.hpp"
#include "archive/mxf/reader.hpp"
#include "archive/package/package.hpp"
#include "archive/package/timeline.hpp"
#include "codec/codecs.hpp"

namespace cudaintra::archive {
namespace {

namespace fs = std::filesystem;

bool has_magic(Bytes start, size_t at, std::string_view magic) {
  const std::string_view text(reinterpret_cast<const char*>(start.data()), start.size());
  return text.size() > at && text.substr(at).starts_with(magic);
}

bool is_movie(Bytes start) {
  return has_magic(start, 4, "ftyp") || has_magic(start, 4, "moov") ||
         has_magic(start, 4, "mdat") || has_magic(start, 4, "wide") ||
         has_magic(start, 16, "ftypmjp2");
}

bool is_other_container(Bytes start) {
  const bool is_transport_stream =
      has_magic(start, 0, "G") && has_magic(start, 188, "G") && has_magic(start, 376, "G");
  return is_movie(start) || has_magic(start, 0, "RIFF") ||
         has_magic(start, 0, "\x1A\x45\xDF\xA3") || is_transport_stream;
}

Blob load_own_file(const std::string& path, HostPool& pool) {
  try {
    return load_frame_file(path, pool);
  } catch (const Error& error) {
    const auto still =
        error.fault() == Fault::over_limit ? map_large_still(path, kMaxPictureBytes) : std::nullopt;
    if (!still) throw;
    return with_its_end_checked(*still);
  }
}

class SequenceTrack final : public Track {
 public:
  SequenceTrack(const TrackSource& source, FrameRange range)
      : name_(source.name), sequence_(*source.sequence), range_(range), next_(range.first) {}

  [[nodiscard]] TrackInfo info() const override {
    return {.name = name_,
            .kind = sequence_.files.size() > 1 ? "sequence" : "file",
            .expected_frames = range_.count_of(sequence_.length()),
            .timecode = sequence_.timecode
                            ? sequence_.timecode->start_at(sequence_.files.front().number)
                            : StartTimecode{},
            .note = sequence_.note};
  }

  std::optional<Element> next() override {
    if (next_ >= sequence_.length() || next_ > range_.last) return std::nullopt;
    const uint64_t frame = next_++, origin = sequence_.files.front().number;
    const size_t file = sequence_.file_at(frame);
    if (sequence_.files[file].number == origin + frame) {
      return Element{.frames = FrameRange{frame, frame},
                     .label = sequence_.files.size() > 1 ? sequence_.files[file].name : "",
                     .load = [path = sequence_.path(file)](
                                 HostPool& pool) { return load_own_file(path, pool); },
                     .file = sequence_.path(file)};
    }
    const uint64_t last = std::min(sequence_.files[file + 1].number - origin - 1, range_.last);
    next_ = last + 1;
    return Element{.frames = FrameRange{frame, last},
                   .damage = concat("there is no file numbered ",
                                    sequence_.list({{origin + frame, origin + last}})),
                   .is_missing = true};
  }

 private:
  std::string name_;
  const Sequence& sequence_;
  FrameRange range_;
  uint64_t next_;
};

class MxfFileTrack final : public Track {
 public:
  MxfFileTrack(const TrackSource& source, FrameRange range)
      : path_(source.name),
        file_(std::make_shared<FileSource>(source.path())),
        header_(*file_),
        reader_(*file_, header_, *source.access.keys),
        checks_structure_(source.checks_structure),
        range_(range),
        next_(range.first) {
    if (!reader_.header_damage().empty()) queue_.push_back({.damage = reader_.header_damage()});
  }

  [[nodiscard]] TrackInfo info() const override {
    const MxfTrack& track = reader_.track();
    return {
        .name = path_,
        .kind = "mxf",
        .expected_frames = range_.count_of(reader_.frame_count()),
        .frame_rate = track.frame_rate,
        .pixel_aspect_ratio = track.pixel_aspect_ratio,
        .color = track.color,
        .has_fields = track.has_field_codestreams(),
        .is_bottom_field_first = track.is_bottom_field_first,
        .timecode = header_.metadata.timecode.value_or(StartTimecode{}),
        .elements_per_frame = track.elements_per_frame(),
        .codestreams_per_element = track.structure == FrameStructure::fields_in_element ? 2U : 1U,
        .states_rate = true};
  }

  std::optional<Element> next() override {
    if (queue_.empty() && !has_ended_ && next_ <= range_.last) read_frame();
    if (queue_.empty()) return std::nullopt;
    Element element = std::move(queue_.front());
    queue_.pop_front();
    return element;
  }

 private:
  [[nodiscard]] const char* label(unsigned index) const {
    if (reader_.track().elements_per_frame() == 1) return "";
    const bool is_stereo = reader_.track().structure == FrameStructure::stereo;
    if (is_stereo) return index == 0 ? "left eye" : "right eye";
    return index == 0 ? "first field" : "second field";
  }

  void read_frame() {
    auto frame = reader_.frame(next_);
    if (!frame) return end_track();
    if (checks_structure_ && !has_wrong_index_) {
      const std::string fault = reader_.check_index(next_, *frame, last_picture_end_);
      last_picture_end_ = frame->elements.back().end();
      has_wrong_index_ = !fault.empty();
      if (has_wrong_index_) frame->damage = concat(fault, kToldOnce);
    }
    const bool has_lost = std::ranges::count(frame->elements, 0U, &Extent::size) > 0;
    for (unsigned i = 0; i < frame->elements.size(); ++i) {
      const Extent extent = frame->elements[i];
      Element& element = queue_.emplace_back(Element{FrameRange{next_, next_}, i, label(i)});
      element.is_missing = extent.size == 0;
      if (has_lost ? element.is_missing : i == 0) element.damage = frame->damage;
      element.offset = extent.offset;
      if (!element.is_missing) set_loaders(element, extent);
    }
    ++next_;
  }

  void set_loaders(Element& element, Extent extent) const {
    const auto cipher = reader_.cipher();
    element.load = [file = file_, cipher, extent](HostPool& pool) {
      return in_the_clear(file->load_whole(extent, pool), cipher);
    };
    if (!cipher) return;
    element.load_with_stored = [file = file_, cipher, extent](HostPool& pool, Blob& stored) {
      stored = file->load_whole(extent, pool);
      const Blob copy{pool.acquire(stored.size).data, stored.size};
      std::ranges::copy(stored.bytes(), copy.data.get());
      return cipher->decrypt(copy);
    };
  }

  void end_track() {
    has_ended_ = true;
    Element ending{.damage = reader_.shortfall()};
    if (const uint64_t stated = reader_.track().stated_frames; next_ < stated) {
      ending.frames = FrameRange{next_, std::min(stated - 1, range_.last)};
      ending.is_missing = true;
    }
    if (checks_structure_ && ending.damage.empty()) ending.damage = check_footer(*file_, header_);
    if (checks_structure_ && ending.damage.empty()) ending.damage = reader_.check_counts();
    if (!ending.damage.empty()) queue_.push_back(std::move(ending));
  }

  std::string path_;
  std::shared_ptr<FileSource> file_;
  MxfHeader header_;
  MxfReader reader_;
  bool checks_structure_, has_wrong_index_ = false;
  FrameRange range_;
  uint64_t next_, last_picture_end_ = 0;
  bool has_ended_ = false;
  std::deque<Element> queue_;
};

/// One frame, or many end to end.
class RawFileTrack final : public Track {
 public:
  RawFileTrack(const TrackSource& source, FrameRange range)
      : path_(source.name), file_(std::make_shared<FileSource>(source.path())), range_(range) {
    refill(kLeastRead);
    if (rest_.empty()) fail(Fault::damaged, "the file is empty");
    if (is_other_container(rest_))
      fail(Fault::unsupported, "of video containers only MXF",
           source.access.open_movie != nullptr ? ", Motion JPEG 2000 and QuickTime" : "",
           " can be read");
    framer_ = codec_of(rest_).make_framer();
  }

  [[nodiscard]] TrackInfo info() const override { return {path_}; }

  std::optional<Element> next() override {
    while (frames_ <= range_.last) {
      const auto piece = find_frame();
      if (!piece) return report_tail();
      const uint64_t frame = frames_++, junk = std::exchange(junk_bytes_, 0);
      if (frame < range_.first) continue;
      return Element{
          .frames = FrameRange{frame, frame},
          .load = [file = file_, piece](HostPool& pool) { return file->load_whole(*piece, pool); },
          .damage = junk > 0 ? concat(junk, " bytes before it belong to no frame") : "",
          .offset = piece->offset};
    }
    return std::nullopt;
  }

 private:
  static constexpr size_t kLeastRead = size_t{1} << 20;

  void refill(size_t bytes) {
    window_ = file_->load({offset_, bytes});
    rest_ = window_.bytes();
    is_at_end_ = window_.size < bytes;
  }

  std::optional<Extent> find_frame() {
    while (!rest_.empty() || !is_at_end_) {
      const Framer::Piece piece = framer_->next(rest_, is_at_end_);
      if (piece.kind == Framer::Kind::incomplete) {
        refill(std::max(kLeastRead, 4 * rest_.size()));
        continue;
      }
      const Extent extent{offset_, piece.size};
      offset_ += piece.size;
      rest_ = rest_.subspan(piece.size);
      if (piece.kind == Framer::Kind::frame) return extent;
      if (piece.kind == Framer::Kind::junk) junk_bytes_ += piece.size;
    }
    return std::nullopt;
  }

  std::optional<Element> report_tail() {
    if (frames_ == 0) fail(Fault::unsupported, "the file holds no JPEG 2000 or JPEG XR frame");
    const uint64_t junk = std::exchange(junk_bytes_, 0);
    // A still may be followed by metadata of any kind.
    if (junk == 0 || frames_ == 1) return std::nullopt;
    return Element{.damage = concat(junk, " bytes after the last frame belong to no frame")};
  }

  std::string path_;
  std::shared_ptr<FileSource> file_;
  FrameRange range_;
  std::unique_ptr<Framer> framer_;
  Blob window_;
  /// What the window holds from `offset_` on.
  Bytes rest_;
  uint64_t offset_ = 0, frames_ = 0, junk_bytes_ = 0;
  bool is_at_end_ = false;
};

class LargeStillTrack final : public Track {
 public:
  LargeStillTrack(const TrackSource& source, FrameRange range, Blob still)
      : source_(source), still_(std::move(still)), has_ended_(range.first > 0) {}

  [[nodiscard]] TrackInfo info() const override { return {source_.name}; }

  std::optional<Element> next() override {
    if (std::exchange(has_ended_, true)) return std::nullopt;
    return Element{
        .frames = FrameRange{0, 0},
        .load = [still = still_, is_glance = source_.is_glanced_at](
                    HostPool&) { return is_glance ? still : with_its_end_checked(still); },
        .offset = 0};
  }

 private:
  const TrackSource& source_;
  Blob still_;
  bool has_ended_;
};

TrackSource source_of(Sequence sequence) {
  std::string name = fs::path(sequence.folder) / sequence.pattern;
  return {std::move(name), std::move(sequence), true};
}

void add_sequence(Sequence sequence, std::vector<TrackSource>& tracks) {
  if (!sequence.is_scattered) return tracks.push_back(source_of(std::move(sequence)));
  for (const Sequence::File& file : sequence.files) {
    tracks.push_back(source_of({.folder = sequence.folder,
                                .pattern = file.name,
                                .files = {{0, file.name}},
                                .note = std::exchange(sequence.note, {})}));
  }
}

/// Those that have been listed: by the names that led to them, and by their own.
struct Visits {
  std::vector<std::string> names{};
  std::set<fs::path> places{};
  bool takes_movies = false;
};

void add_folder(const fs::path& folder, std::vector<TrackSource>& tracks, Visits& visits) {
  std::error_code ignored;
  if (!visits.places.insert(fs::weakly_canonical(folder, ignored)).second) return;
  visits.names.push_back(folder);
  FolderListing listing;
  try {
    listing = list_folder(folder);
  } catch (const Error& error) {
    return tracks.push_back({.name = folder, .failure = error.what()});
  }
  for (Sequence& sequence : group_sequences(folder, listing.files)) {
    add_sequence(std::move(sequence), tracks);
  }
  const auto is_hidden = [](const std::string& name) { return name.starts_with('.'); };
  for (const std::string& name : listing.broken_links) {
    if (!is_hidden(name) && !is_frame_name(name) && !has_extension(name, ".mxf"))
      tracks.push_back({.name = folder / name, .failure = "it is a link that leads nowhere"});
  }
  std::erase_if(listing.files, [&](const std::string& name) {
    const bool names_movie = has_extension(name, ".mj2") || has_extension(name, ".mov");
    return is_hidden(name) ||
           !(has_extension(name, ".mxf") || (visits.takes_movies && names_movie));
  });
  std::erase_if(listing.folders, is_hidden);
  std::ranges::sort(listing.files);
  std::ranges::sort(listing.folders);
  for (const auto& name : listing.files)
    tracks.push_back({.name = folder / name, .is_listed = true});
  for (const auto& name : listing.folders) add_folder(folder / name, tracks, visits);
}

}  // namespace

bool is_movie_file(const std::string& path) try {
  constexpr size_t kHeadBytes = 32;
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) &&
         is_movie(FileSource(path).load({0, kHeadBytes}).bytes());
} catch (const std::system_error&) {
  return false;
}

bool is_mxf_file(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  try {
    return has_extension(path, ".mxf") ||
           has_mxf_signature(FileSource(path).load({0, Label::kBytes}).bytes());
  } catch (const std::system_error&) {
    return false;  // Whoever reads it will say why.
  }
}

bool is_package(const std::string& path, const Access& access) {
  return access.names_composition() || is_playlist_file(path) || is_package_folder(path);
}

bool names_several_files(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) || (!fs::exists(path, ignored) && is_pattern(path));
}

std::vector<TrackSource> find_tracks(const std::string& path, const Access& access,
                                     std::vector<std::string>* folders) {
  const bool is_composition = access.names_composition() || is_playlist_file(path);
  if (is_composition || !names_several_files(path))
    return {{.name = path, .is_composition = is_composition, .access = access}};
  std::vector<TrackSource> tracks;
  try {
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      Visits visits{.takes_movies = access.open_movie != nullptr};
      add_folder(path, tracks, visits);
      if (folders != nullptr) *folders = std::move(visits.names);
    } else {
      add_sequence(open_sequence(path).sequence, tracks);
    }
  } catch (const Error& error) {
    return {{.name = path, .failure = error.what()}};
  }
  if (tracks.empty()) {
    return {{.name = path,
             .failure = "the folder holds no JPEG 2000, JPEG XR or MXF file",
             .is_empty_folder = true}};
  }
  for (TrackSource& track : tracks) track.access = access;
  return tracks;
}

std::unique_ptr<Track> open_track(const TrackSource& source, FrameRange range) {
  if (!source.failure.empty()) fail(Fault::unsupported, source.failure);
  if (source.sequence) return std::make_unique<SequenceTrack>(source, range);
  if (source.is_composition) return open_timeline(source, range);
  if (is_mxf_file(source.path())) return open_mxf_track(source, range);
  if (source.access.open_movie != nullptr && is_movie_file(source.path()))
    return source.access.open_movie(source, range);
  // A framer tells whether a file has more frames, but only up to its limit.
  constexpr uint64_t kSoonRead = 1 << 20;
  if (auto still =
          map_large_still(source.path(), source.is_glanced_at ? kSoonRead : kMaxPictureBytes))
    return std::make_unique<LargeStillTrack>(source, range, std::move(*still));
  return std::make_unique<RawFileTrack>(source, range);
}

std::unique_ptr<Track> open_mxf_track(const TrackSource& source, FrameRange range) {
  return std::make_unique<MxfFileTrack>(source, range);
}

std::vector<Bytes> codestreams_in(const Blob& blob) {
  const Bytes element = blob.bytes();
  if (blob.is_still || codec_of(element).raw_pixels != nullptr) return {element};
  const size_t first = first_field_size(element);
  if (first == element.size()) return {element};
  return {element.first(first), element.subspan(first)};
}

}  // namespace cudaintra::archive
