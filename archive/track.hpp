// The frames that a path stands for: a file's, an MXF track's, a folder's or a composition's.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "archive/crypto/keys.hpp"
#include "archive/mxf/klv.hpp"
#include "archive/picture_color.hpp"
#include "archive/sequence/sequence.hpp"

namespace cudaintra::archive {

/// Both included.
struct FrameRange {
  uint64_t first = 0, last = std::numeric_limits<uint64_t>::max();

  /// How many of a track's frames it takes.
  [[nodiscard]] uint64_t count_of(uint64_t frames) const {
    return frames > first ? std::min(frames - 1, last) - first + 1 : 0;
  }
};

class Track;
struct TrackSource;

/// What it may take, besides a path, to get at a film.
/// As a member, initialise it with `= Access()`: g++ 12 destroys a member in bare braces twice if a
/// later initialiser throws.
struct Access {
  /// As Package takes them.
  std::string cpl{}, with{};
  std::shared_ptr<const KeyRing> keys = std::make_shared<KeyRing>();
  /// A front's reader of Motion JPEG 2000 and QuickTime files, if it has one.
  std::unique_ptr<Track> (*open_movie)(const TrackSource&, FrameRange) = nullptr;

  [[nodiscard]] bool names_composition() const { return !cpl.empty() || !with.empty(); }
};

struct TrackSource {
  /// A path, or a sequence's pattern.
  std::string name;
  std::optional<Sequence> sequence{};
  /// Not named by the user, but found in a folder.
  bool is_listed = false;
  /// Why there is nothing to open, and whether that is only that the folder holds no track.
  std::string failure{};
  bool is_empty_folder = false;
  /// The name is a package or a playlist, and stands for a composition's pictures.
  bool is_composition = false;
  Access access = Access();
  /// Also report what costs no picture: a missing footer, or a wrong index.
  bool checks_structure = false;
  /// Where the bytes are, if not under the name, as with a pipe's.
  std::string copy{};
  /// Only its first picture is wanted, so a large still need not be read to its end.
  bool is_glanced_at = false;

  [[nodiscard]] const std::string& path() const { return copy.empty() ? name : copy; }
};

bool is_movie_file(const std::string& path);
bool is_mxf_file(const std::string& path);
/// Whether the path is a playlist or a package's folder, or `access` takes it for one.
bool is_package(const std::string& path, const Access& access);
/// Whether the path is a folder or a pattern.
bool names_several_files(const std::string& path);
/// At least one. A folder gives its sequences and its MXF files, and those of its subfolders. A
/// playlist gives its composition, and so does a package if `access` names one.
/// Links to folders are followed, once each. `folders` gets those that were listed.
std::vector<TrackSource> find_tracks(const std::string& path, const Access& access = {},
                                     std::vector<std::string>* folders = nullptr);

struct TrackInfo {
  std::string name;
  std::string kind = "file";
  /// Within the range; zero if unknown.
  uint64_t expected_frames = 0;
  /// Without a container's word, what FFmpeg takes.
  Ratio frame_rate{25, 1}, pixel_aspect_ratio{};
  /// The container's labels.
  PictureColor color{};
  /// Of the two codestreams of an interlaced frame.
  bool has_fields = false, is_bottom_field_first = false;
  StartTimecode timecode{};
  unsigned elements_per_frame = 1, codestreams_per_element = 1;
  /// As Sequence::note.
  std::string note{};
  /// Whether a container or a playlist gave the frame rate.
  bool states_rate = false;

  /// For limits and timecodes. Bare frames are taken for film, or go by their names' timecodes.
  [[nodiscard]] double frames_a_second() const {
    if (states_rate && frame_rate.is_known())
      return static_cast<double>(frame_rate.numerator) / frame_rate.denominator;
    return timecode.rate != 0 ? timecode.rate : 24;
  }
  [[nodiscard]] FilmTimecodes timecodes() const { return {timecode, frames_a_second()}; }
};

/// The end of a finding that a track tells only once.
inline constexpr std::string_view kToldOnce = "; later entries are not checked";

/// A file or an MXF element to decode, or else what is wrong in its place.
struct Element {
  /// Empty for damage to the track as a whole. Only missing frames come in runs.
  std::optional<FrameRange> frames{};
  unsigned index_in_frame = 0;
  /// Its own file, or which eye or field it is.
  std::string label{};
  /// Callable from any thread. Throws std::runtime_error.
  std::function<Blob(HostPool&)> load{};
  std::string damage{};
  bool is_missing = false;
  /// The path of a file that is only this element.
  std::string file{};
  /// Where it starts in the track's file, or in that of its reel.
  std::optional<uint64_t> offset{};
  std::string reel_file{};
  /// Set if it is encrypted: `load`, which also gives the bytes from there on as they are stored.
  std::function<Blob(HostPool&, Blob& stored)> load_with_stored{};
};

class Track {
 public:
  virtual ~Track() = default;
  [[nodiscard]] virtual TrackInfo info() const = 0;
  /// Empty at the end. Throws std::runtime_error if the rest cannot be read.
  virtual std::optional<Element> next() = 0;
};

/// Throws std::runtime_error. The source must outlive the track.
std::unique_ptr<Track> open_track(const TrackSource& source, FrameRange range);
/// The same for a file that can only be MXF.
std::unique_ptr<Track> open_mxf_track(const TrackSource& source, FrameRange range);

/// A JPEG 2000 element may be a codestream for each field.
std::vector<Bytes> codestreams_in(const Blob& blob);

}  // namespace cudaintra::archive
