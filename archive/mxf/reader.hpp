#pragma once

#include <optional>
#include <string>
#include <vector>

#include "archive/mxf/essence_walker.hpp"
#include "archive/mxf/header.hpp"
#include "archive/mxf/index.hpp"
#include "archive/mxf/packet.hpp"
#include "archive/mxf/track.hpp"

namespace cudaintra::archive {

/// Whether the bytes begin as an MXF file with no run-in does.
bool has_mxf_signature(Bytes bytes);

struct MxfFrame {
  /// As many as the track has for a frame. One that is lost is empty.
  std::vector<Extent> elements;
  /// What is wrong with the file around them, if anything.
  std::string damage;
  /// What the search for the elements went through, as far as the source has kept it.
  Extent stretch{};
  /// After damage, where the index says that the next frame starts.
  uint64_t fence = kNoLimit;
};

struct PictureBytes {
  /// Of all frames, and of the largest.
  uint64_t total = 0, most = 0;
};

/// Finds the frames of an MXF file's JPEG 2000 picture track, and the sound that lies with them.
///
/// Frames that are asked for in order are found by walking the file. The index is read only for a
/// jump, or to keep count across damage; a file that has lost its index is walked, once, instead.
/// Whatever the source throws passes through, and leaves the reader usable.
class MxfReader {
 public:
  /// Reads the header and the first picture. Throws Error if there is no track that it can read,
  /// and KeyError if none of the keys opens it.
  explicit MxfReader(ByteSource& source, const KeyRing& keys = {})
      : MxfReader(source, MxfHeader(source), keys) {}
  MxfReader(ByteSource& source, const MxfHeader& header, const KeyRing& keys);

  [[nodiscard]] const MxfTrack& track() const { return track_; }
  /// Null if the pictures are in the clear. Otherwise each element must go through it.
  [[nodiscard]] const std::shared_ptr<const TripletCipher>& cipher() const { return cipher_; }
  /// What is wrong with the header, if anything.
  [[nodiscard]] const std::string& header_damage() const { return header_damage_; }
  /// As stated by the file, until its end has been reached. Zero if unknown.
  [[nodiscard]] uint64_t frame_count() const;

  /// Empty past the last frame. A source that cannot seek must be asked in ascending order, and
  /// keeps a frame's bytes until the next call.
  std::optional<MxfFrame> frame(uint64_t number);
  /// For the frame that was found last.
  SoundUnit sound_of(const MxfFrame& frame);
  /// Empty unless the index has the frame somewhere else than between `earliest`, where the
  /// picture before it ends, and its own picture.
  std::string check_index(uint64_t number, const MxfFrame& found, uint64_t earliest);
  /// Once `frame` has come back empty. The index stands in for the frames where it can, so each
  /// may be off by the bytes of its wrapping.
  PictureBytes measure_pictures();
  /// Once `frame` has come back empty: how the header or the index disagree with the essence.
  std::string check_counts();
  /// Once `frame` has come back empty: how the file ends too soon, if it does.
  [[nodiscard]] std::string shortfall() const;

 private:
  struct Cursor {
    uint64_t frame = 0, offset = 0;
  };

  struct Ending {
    uint64_t frames = 0;
    bool has_footer = false;
    uint64_t junk_bytes = 0;
    std::optional<uint64_t> file_bytes;
  };

  struct Walk;

  std::optional<PictureProbe> probe_first_pictures(uint64_t offset, const Key* key);
  void load_index();
  void forget_outgrown_ending();
  [[nodiscard]] uint64_t index_units_per_frame() const;
  [[nodiscard]] std::optional<uint64_t> indexed_offset(uint64_t frame) const;
  Cursor nearest_cursor(uint64_t frame);
  std::optional<MxfFrame> read_frame();
  Walk walk_frame(uint64_t fence);

  ByteSource& source_;
  EssenceWalker walker_;
  /// Of the header partition; and of the footer, counted from there.
  uint64_t origin_ = 0, footer_ = 0;
  uint64_t first_picture_ = 0;
  bool sound_leads_ = false;
  MxfTrack track_;
  std::shared_ptr<const TripletCipher> cipher_;
  std::string header_damage_;

  std::optional<MxfIndex> index_;
  /// Where each frame starts, as far as the file has been walked from its beginning.
  std::vector<uint64_t> walked_;
  Cursor cursor_;
  std::optional<Ending> ending_;
};

}  // namespace cudaintra::archive
