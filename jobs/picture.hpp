// A frame as a picture for people: grey, RGB or RGBA, in 8 or 16 bits.
#pragma once

#include <deque>
#include <map>

#include "jobs/frame_reader.hpp"
#include "jobs/processor.hpp"

namespace cudaintra::jobs {

struct Picture {
  uint32_t width = 0, height = 0;
  unsigned channels = 0, sample_bytes = 0;
  /// Rows end to end, in little-endian words.
  std::vector<uint8_t> samples{};
  /// Not empty if damage kept it from being whole.
  std::string damage{};

  [[nodiscard]] size_t row_bytes() const { return size_t{width} * channels * sample_bytes; }
};

struct PictureOptions {
  DecodeOptions decoding{};
  /// False gives the code values.
  bool converts_colors = true;
  /// Otherwise it has 16 if the frame has more.
  bool has_8_bits = false;
};

/// Decodes several frames at once, for one thread. Its calls throw Error.
class PictureQueue {
 public:
  explicit PictureQueue(Processor& processor) : processor_(processor) {}

  /// Does not wait. Returns the picture's size in bytes.
  size_t push(const CodedFrame& frame, const archive::TrackInfo& track,
              const PictureOptions& options);
  /// Waits for the oldest. Fields are woven together.
  Picture pop();

 private:
  struct FieldJob;
  struct Frame {
    std::vector<std::shared_ptr<FieldJob>> fields;
    bool is_bottom_field_first = false;
    std::string damage{};
  };

  OrderedStream& stream_of(const Codec& codec);

  Processor& processor_;
  std::map<const Codec*, std::unique_ptr<OrderedStream>> streams_;
  std::deque<Frame> frames_;
};

}  // namespace cudaintra::jobs
