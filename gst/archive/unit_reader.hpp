#pragma once

#include <optional>

#include "archive/programme.hpp"
#include "gst/archive/mxf_input.hpp"
#include "gst/archive/playhead.hpp"
#include "gst/archive/read_ahead.hpp"

namespace cudaintra::gst {

enum class Eye : uint8_t { left, right };

/// An edit unit, and its bytes.
struct ReadUnit {
  /// Its damage includes what decrypting the picture found.
  archive::EditUnit found;
  /// The picture. One that is lost or absent has a placeholder.
  Ref<GstBuffer> buffer{};
  /// For each span.
  std::vector<archive::Blob> sound{};
};

/// Reads a programme's edit units. Finding them is serial. So is reading them through a pad, but
/// files are read ahead, and decrypted, on several threads.
class UnitReader {
 public:
  /// `input` may be null if the programme is in files.
  UnitReader(GstPad* picture_pad, PadBytes* input, archive::Programme& programme, const Log& log);

  /// The playhead's unit; empty past the end. Call `restart` if the playhead has not moved on by
  /// one since the last call. Throws Error and FlowStop.
  std::optional<ReadUnit> take(const Playhead& playhead, Eye eye);
  void restart() { ahead_.clear(); }

 private:
  void fill(const Playhead& playhead);
  ReadUnit read_through_pad(archive::EditUnit found);

  PadBytes* input_;
  archive::Programme& programme_;
  Eye eye_ = Eye::left;
  /// The next unit was cut or absent, but may be whole by its turn: the file may be growing.
  bool is_stalled_ = false;
  ReadAhead<ReadUnit> ahead_;
};

}  // namespace cudaintra::gst
