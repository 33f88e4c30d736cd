#include "codec/j2k/framer.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "codec/j2k/markers.hpp"

namespace cudaintra::j2k {
namespace {

using namespace std::string_view_literals;
using Text = std::string_view;

constexpr size_t kNone = Text::npos;
/// Longer frames are cut, so that a false length cannot make the caller hoard the stream.
constexpr size_t kMaxFrameBytes = size_t{1} << 30;

constexpr Text kFileSignature = "\0\0\0\x0CjP  \r\n\x87\n"sv;
constexpr Text kSocSiz = "\xFF\x4F\xFF\x51";
constexpr Text kEocBytes = "\xFF\xD9";
constexpr Text kSopStart = "\xFF\x91\0\x04"sv;

constexpr size_t kBoxHeader = 8, kLongBoxHeader = 16, kSotSegment = 12;
/// From SOC to the end of Csiz.
constexpr size_t kSizPrefix = 42;
/// A frame that starts in the last so many bytes may not be recognisable yet.
constexpr size_t kUndecidedTail = kLongBoxHeader + kSizPrefix - 1;

uint64_t big_endian(Text data, size_t at, size_t bytes) {
  uint64_t value = 0;
  for (const char byte : data.substr(at, bytes)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

Text box_type(Text data, size_t box) {
  return data.substr(box + 4, 4);
}

bool is_codestream_box(Text type) {
  return type == "jp2c" || type == "c2pj";  // mj2mux writes the type backwards.
}

bool is_metadata_box(Text type) {
  constexpr std::array kTypes{"xml "sv, "uuid"sv, "uinf"sv, "jp2i"sv, "asoc"sv, "lbl "sv, "free"sv};
  return std::ranges::find(kTypes, type) != kTypes.end();
}

/// The two markers can occur in packet data, so Lsiz must also agree with Csiz.
size_t find_codestream(Text data, size_t from) {
  for (size_t at = data.find(kSocSiz, from); at != kNone; at = data.find(kSocSiz, at + 1)) {
    if (at + kSizPrefix > data.size()) break;
    if (big_endian(data, at + 4, 2) == 38 + 3 * big_endian(data, at + 40, 2)) return at;
  }
  return kNone;
}

size_t find_frame(Text data, size_t from) {
  const size_t soc = find_codestream(data, from);
  const size_t file = data.substr(0, soc).find(kFileSignature, from);
  if (file != kNone || soc == kNone) return file;
  for (const size_t header : {kBoxHeader, kLongBoxHeader}) {
    if (soc >= from + header && is_codestream_box(box_type(data, soc - header))) {
      return soc - header;
    }
  }
  return soc;
}

/// In packet data only the counter of an SOP segment can look like EOC.
size_t find_eoc(Text data, size_t from) {
  size_t at = data.find(kEocBytes, from);
  while (at != kNone &&
         (data.substr(at - 4, 4) == kSopStart || data.substr(at - 5, 4) == kSopStart)) {
    at = data.find(kEocBytes, at + 1);
  }
  return at;
}

class J2kFramer final : public Framer {
 public:
  Piece next(Bytes bytes, bool at_end) override {
    const Text data(reinterpret_cast<const char*>(bytes.data()),
                    std::min(bytes.size(), kMaxFrameBytes));
    if (data.empty()) return more(1);
    at_end = at_end || data.size() == kMaxFrameBytes;
    Outcome piece;
    while (!piece) piece = step(data, at_end);
    if (piece->kind == Kind::incomplete && at_end) {
      piece = Piece{Kind::frame, std::min(find_frame(data, frame_.searched), data.size())};
    }
    if (piece->kind == Kind::frame) {
      after_file_ = frame_.is_file;
      frame_ = {};
    }
    return *piece;
  }

  [[nodiscard]] bool inside_frame() const override { return frame_.state != State::between; }
  void reset() override { *this = {}; }

 private:
  enum class State : uint8_t { between, boxes, markers, packets, lost };
  /// Empty if the state has moved on and reading continues.
  using Outcome = std::optional<Piece>;

  struct Progress {
    State state = State::between;
    bool is_file = false;
    /// The next box or marker, or the first packet of the tile-part.
    size_t position = 0;
    size_t soc = 0;
    /// Zero if the tile-part runs to EOC.
    size_t tile_part_end = 0;
    /// The next frame does not start before this.
    size_t searched = 1;
  };

  static Piece more(size_t size) { return {Kind::incomplete, size}; }

  Outcome step(Text data, bool at_end) {
    switch (frame_.state) {
      case State::between:
        return read_gap(data, at_end);
      case State::boxes:
        return read_box(data);
      case State::markers:
        return read_marker(data);
      case State::packets:
        return frame_.tile_part_end != 0 ? skip_packets(data) : scan_packets(data);
      case State::lost:
        break;
    }
    return end_at_next_frame(data, data.size() + 1);
  }

  Outcome enter(State state) {
    frame_.state = state;
    return std::nullopt;
  }

  /// Steps over a header and what it announces. The next frame may still start inside the latter.
  Outcome advance(size_t header, size_t length) {
    frame_.searched = frame_.position + header;
    frame_.position += length;
    return std::nullopt;
  }

  Outcome read_gap(Text data, bool at_end) {
    if (after_file_ && metadata_left_ == 0 && data.size() >= kBoxHeader) {
      after_file_ = is_metadata_box(box_type(data, 0));
      if (after_file_) metadata_left_ = big_endian(data, 0, 4);
    }
    if (metadata_left_ > 0) {
      const size_t size = std::min(metadata_left_, data.size());
      metadata_left_ -= size;
      return Piece{Kind::padding, size};
    }
    size_t gap = find_frame(data, 0);
    if (gap == 0) {
      frame_.is_file = data.starts_with(kFileSignature);
      return enter(data.starts_with(kSocSiz) ? State::markers : State::boxes);
    }
    if (gap == kNone) {
      if (!at_end && data.size() <= kUndecidedTail) return more(data.size() + 1);
      gap = at_end ? data.size() : data.size() - kUndecidedTail;
    }
    const bool zeros = data.substr(0, gap).find_first_not_of('\0') == kNone;
    return Piece{zeros ? Kind::padding : Kind::junk, gap};
  }

  Outcome read_box(Text data) {
    const size_t at = frame_.position;
    if (data.size() < at + kLongBoxHeader) return more(at + kLongBoxHeader);
    if (at > 0 && data.substr(at).starts_with(kFileSignature)) return Piece{Kind::frame, at};
    const bool is_long = big_endian(data, at, 4) == 1;
    const size_t header = is_long ? kLongBoxHeader : kBoxHeader;
    if (is_codestream_box(box_type(data, at))) {
      // Its length is often zero or little-endian; the codestream tells its own.
      frame_.soc = at + header;
      advance(header + 1, header);
      return enter(State::markers);
    }
    const uint64_t length =
        is_long ? big_endian(data, at + kBoxHeader, 8) : big_endian(data, at, 4);
    if (length < header || length > kMaxFrameBytes) return enter(State::lost);
    return advance(1, length);
  }

  Outcome read_marker(Text data) {
    const size_t at = frame_.position;
    if (data.size() < at + 2) return more(at + 2);
    const auto code = static_cast<uint16_t>(big_endian(data, at, 2));
    if (code == marker::kEoc) return Piece{Kind::frame, at + 2};
    if (code == marker::kSoc && at == frame_.soc) return advance(2, 2);
    if (marker::is_bare(code)) return advance(2, 2);
    if (code == marker::kSod) {
      advance(2, 2);
      return enter(State::packets);
    }
    if (code <= marker::kSoc || code > marker::kSot) return enter(State::lost);
    if (code == marker::kSiz && at != frame_.soc + 2) return enter(State::lost);
    const size_t needed = at + (code == marker::kSot ? kSotSegment : 4);
    if (data.size() < needed) return more(needed);
    if (code == marker::kSot) {
      const size_t length = big_endian(data, at + 6, 4);
      frame_.tile_part_end = length == 0 ? 0 : at + length;
    }
    return advance(2, 2 + big_endian(data, at + 2, 2));
  }

  Outcome skip_packets(Text data) {
    const size_t end = frame_.tile_part_end;
    if (end < frame_.position) return enter(State::lost);
    // Looking while waiting lets go of a cut frame as soon as the next one shows.
    if (data.size() < end + 2) return end_at_next_frame(data, end + 2);
    const uint64_t code = big_endian(data, end, 2);
    if (code != marker::kSot && code != marker::kEoc) return enter(State::lost);
    frame_.position = end;
    return enter(State::markers);
  }

  Outcome scan_packets(Text data) {
    const size_t eoc = find_eoc(data, frame_.searched);
    if (eoc == kNone) return end_at_next_frame(data, data.size() + 1);
    return Piece{Kind::frame, std::min(find_frame(data.substr(0, eoc), frame_.searched), eoc + 2)};
  }

  Piece end_at_next_frame(Text data, size_t needed) {
    const size_t start = find_frame(data, frame_.searched);
    if (start != kNone) return {Kind::frame, start};
    if (data.size() > frame_.searched + kUndecidedTail) {
      frame_.searched = data.size() - kUndecidedTail;
    }
    return more(needed);
  }

  Progress frame_;
  bool after_file_ = false;
  size_t metadata_left_ = 0;
};

}  // namespace

std::unique_ptr<Framer> make_framer() {
  return std::make_unique<J2kFramer>();
}

}  // namespace cudaintra::j2k
