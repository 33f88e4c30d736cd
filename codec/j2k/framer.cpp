#include "codec/j2k/framer.hpp"

#include <algorithm>
#include <array>

#include "codec/j2k/markers.hpp"
#include "codec/signature_search.hpp"

namespace cudaintra::j2k {
namespace {

using namespace std::string_view_literals;
using framing::Text;
using Kind = Framer::Kind;
using Piece = Framer::Piece;

constexpr Text kFileSignature = "\0\0\0\x0CjP  \r\n\x87\n"sv;
constexpr Text kSocSiz = "\xFF\x4F\xFF\x51";
constexpr Text kEocBytes = "\xFF\xD9";
constexpr Text kSopStart = "\xFF\x91\0\x04"sv;
constexpr uint16_t kCom = 0xFF64;

constexpr size_t kBoxHeader = 8, kLongBoxHeader = 16, kSotSegment = 12;
/// From SOC to the end of Csiz.
constexpr size_t kSizPrefix = 42;
/// How much is held to learn whether it is a box with a thumbnail, or a frame with no start.
constexpr size_t kLongestDoubt = size_t{64} << 20;

uint64_t big_endian(Text data, size_t at, size_t bytes) {
  uint64_t value = 0;
  for (const char byte : data.substr(at, bytes)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

Text box_type(Text data, size_t box) {
  return data.substr(box + 4, 4);
}

size_t box_header_size(Text data, size_t box) {
  return big_endian(data, box, 4) == 1 ? kLongBoxHeader : kBoxHeader;
}

bool is_codestream_box(Text type) {
  return type == "jp2c" || type == "c2pj";  // mj2mux writes the type backwards.
}

bool is_metadata_box(Text type) {
  constexpr std::array kTypes{"xml "sv, "uuid"sv, "uinf"sv, "jp2i"sv, "asoc"sv,
                              "lbl "sv, "free"sv, "jpch"sv, "jplh"sv, "comp"sv};
  return std::ranges::find(kTypes, type) != kTypes.end();
}

/// The two markers can occur in packet data, so Lsiz must also agree with Csiz.
bool is_codestream(Text rest) {
  return rest.size() >= kSizPrefix && rest.starts_with(kSocSiz) &&
         big_endian(rest, 4, 2) == 38 + 3 * big_endian(rest, 40, 2);
}

bool is_signature(Text rest) {
  return is_codestream(rest) || rest.starts_with(kFileSignature);
}

bool may_become_signature(Text rest) {
  return rest.size() < kSizPrefix &&
         (kSocSiz.starts_with(rest.substr(0, kSocSiz.size())) || kFileSignature.starts_with(rest));
}

/// The first signature, or what more data could make one; else the data's size.
size_t find_signature(Text data, size_t from, bool at_end) {
  constexpr framing::Clue kSoc{0, '\xFF', '\x4F'}, kFile{4, 'j', 'P'};
  return framing::find_signature<kSoc, kFile>(data, from, [at_end](Text rest) {
    return is_signature(rest) || (!at_end && may_become_signature(rest));
  });
}

/// A codestream's frame starts with its box, if it has one that is not before `earliest`.
size_t frame_start(Text data, size_t signature, size_t earliest) {
  if (!data.substr(signature).starts_with(kSocSiz)) return signature;
  for (const size_t header : {kBoxHeader, kLongBoxHeader}) {
    if (signature < earliest + header) break;
    const size_t box = signature - header;
    if (is_codestream_box(box_type(data, box)) && box_header_size(data, box) == header) return box;
  }
  return signature;
}

Piece more(size_t size) {
  return {Kind::incomplete, size};
}

/// Follows one frame's lengths to its end, as far as the data goes.
class Walk {
 public:
  enum class State : uint8_t { boxes, markers, packets, last_box, lost };

  explicit Walk(State first) : state_(first) {}

  Piece run(Text data) {
    Outcome piece;
    while (!piece) piece = step(data);
    return *piece;
  }

  [[nodiscard]] bool expects_soc_at(size_t at) const {
    return state_ == State::markers && at == soc_ && at == position_;
  }
  [[nodiscard]] bool has_codestream() const { return has_codestream_; }
  /// The end of the last comment or metadata box. These may hold a codestream of their own.
  [[nodiscard]] size_t metadata_end() const { return metadata_end_; }

 private:
  /// Empty if reading continues.
  using Outcome = std::optional<Piece>;

  Outcome step(Text data) {
    switch (state_) {
      case State::boxes:
        return read_box(data);
      case State::markers:
        return read_marker(data);
      case State::packets:
        return tile_part_end_ != 0 ? skip_packets(data) : scan_packets(data);
      case State::last_box:
        if (position_ == 0) return read_box(data);
        return data.size() < position_ ? more(position_) : Piece{Kind::padding, position_};
      case State::lost:
        break;
    }
    return more(data.size() + 1);
  }

  Outcome go(size_t position, State state) {
    position_ = position;
    state_ = state;
    return std::nullopt;
  }

  Outcome lose() { return go(position_, State::lost); }

  Outcome read_box(Text data) {
    const size_t at = position_;
    if (data.size() < at + kBoxHeader) return more(at + kBoxHeader);
    const size_t header = box_header_size(data, at);
    if (data.size() < at + header) return more(at + header);
    if (is_codestream_box(box_type(data, at))) {
      // Its length is often zero or little-endian; the codestream tells its own.
      soc_ = at + header;
      return go(soc_, State::markers);
    }
    const uint64_t length =
        header == kBoxHeader ? big_endian(data, at, 4) : big_endian(data, at + kBoxHeader, 8);
    if (length < header || length > framing::kMaxFrameBytes) return lose();
    if (is_metadata_box(box_type(data, at)) && length <= kLongestDoubt) metadata_end_ = at + length;
    return go(at + length, state_);
  }

  Outcome read_marker(Text data) {
    const size_t at = position_;
    if (data.size() < at + 2) return more(at + 2);
    const auto code = static_cast<uint16_t>(big_endian(data, at, 2));
    if (at == soc_) {
      has_codestream_ = true;
      return code == marker::kSoc ? go(at + 2, state_) : lose();
    }
    if (code == marker::kEoc) return Piece{Kind::frame, at + 2};
    if (code == marker::kSod) return go(at + 2, State::packets);
    if (marker::is_bare(code)) return go(at + 2, state_);
    if (code <= marker::kSoc || code > marker::kSot) return lose();
    const size_t needed = at + (code == marker::kSot ? kSotSegment : 4);
    if (data.size() < needed) return more(needed);
    const size_t end = at + 2 + big_endian(data, at + 2, 2);
    if (code == kCom) metadata_end_ = end;
    if (code == marker::kSot) {
      const size_t length = big_endian(data, at + 6, 4);
      tile_part_end_ = length == 0 ? 0 : at + length;
    }
    return go(end, state_);
  }

  Outcome skip_packets(Text data) {
    const size_t end = tile_part_end_;
    if (end < position_) return lose();
    if (data.size() < end + 2) return more(end + 2);
    const uint64_t code = big_endian(data, end, 2);
    return code == marker::kSot || code == marker::kEoc ? go(end, State::markers) : lose();
  }

  /// In packet data only the counter of an SOP segment can look like EOC.
  Outcome scan_packets(Text data) {
    const size_t at = data.find(kEocBytes, position_);
    if (at == Text::npos) {
      position_ = std::max(position_, data.size() - 1);
      return more(data.size() + 1);
    }
    const bool is_counter =
        data.substr(at - 4, 4) == kSopStart || data.substr(at - 5, 4) == kSopStart;
    return is_counter ? go(at + 1, state_) : Piece{Kind::frame, at + 2};
  }

  State state_;
  /// The next box or marker, or the first packet of the tile-part.
  size_t position_ = 0;
  size_t soc_ = 0;
  bool has_codestream_ = false;
  /// Zero if the tile-part runs to EOC.
  size_t tile_part_end_ = 0;
  size_t metadata_end_ = 0;
};

/// A walk sees only the data before the next signature, so no damaged length can carry it into
/// another frame, and no byte is searched twice.
class J2kFramer final : public Framer {
 public:
  Piece next(Bytes bytes, bool at_end) override {
    const Text data = framing::to_text(bytes).substr(0, framing::kMaxFrameBytes);
    if (data.empty()) return more(1);
    at_end = at_end || data.size() == framing::kMaxFrameBytes;
    const Piece piece = walk_ ? read_walk(data, at_end) : read_start(data, at_end);
    if (piece.kind == Kind::incomplete) return piece;
    if (piece.kind != Kind::padding) before_ = piece.kind;
    walk_.reset();
    horizon_ = 0;
    return piece;
  }

  [[nodiscard]] bool inside_frame() const override { return walk_ && walked_ == Kind::frame; }
  void reset() override { *this = {}; }
  void trust_lengths() override { is_trusting_ = true; }

 private:
  Piece read_start(Text data, bool at_end) {
    if (after_file_) {
      if (data.size() < kBoxHeader && !at_end) return more(kBoxHeader);
      after_file_ = data.size() >= kBoxHeader && is_metadata_box(box_type(data, 0));
      if (after_file_) return begin(Walk::State::last_box, data, at_end);
    }
    horizon_ = find_signature(data, horizon_, at_end);
    const bool found = is_signature(data.substr(horizon_));
    if (!found && !at_end) {
      return read_gap(data, horizon_ - std::min(horizon_, kLongBoxHeader), false);
    }
    const size_t start = frame_start(data, horizon_, 0);
    if (start > 0) return read_gap(data, start, true);
    after_file_ = data.starts_with(kFileSignature);
    return begin(is_codestream(data) ? Walk::State::markers : Walk::State::boxes, data, at_end);
  }

  /// No frame starts in the first `size` bytes. They are the whole gap if `is_whole`.
  [[nodiscard]] Piece read_gap(Text data, size_t size, bool is_whole) const {
    const Text gap = data.substr(0, size);
    if (gap.empty()) return more(data.size() + 1);
    if (gap.front() == '\0' && before_ != Kind::junk) {
      return {Kind::padding, std::min(gap.find_first_not_of('\0'), size)};
    }
    if (before_ != Kind::frame || size > kLongestDoubt) return {Kind::junk, size};
    if (!is_whole) return more(data.size() + 1);
    const Text unpadded = gap.substr(0, gap.find_last_not_of('\0') + 1);
    const bool is_frame = unpadded.size() > kSizPrefix && unpadded.ends_with(kEocBytes);
    return is_frame ? Piece{Kind::frame, unpadded.size()} : Piece{Kind::junk, size};
  }

  Piece begin(Walk::State state, Text data, bool at_end) {
    walked_ = state == Walk::State::last_box ? Kind::padding : Kind::frame;
    if (is_trusting_) {
      const Piece piece = Walk(state).run(data);
      if (piece.kind != Kind::incomplete) return piece;
      is_trusting_ = false;
    }
    walk_.emplace(state);
    horizon_ = 1;
    return read_walk(data, at_end);
  }

  Piece read_walk(Text data, bool at_end) {
    for (;;) {
      horizon_ = find_signature(data, horizon_, at_end);
      const Piece piece = walk_->run(data.substr(0, horizon_));
      if (piece.kind != Kind::incomplete) return piece;
      const Text rest = data.substr(horizon_);
      if (!is_signature(rest)) {
        return at_end ? Piece{walked_, data.size()} : more(std::max(piece.size, data.size() + 1));
      }
      const size_t metadata_end = walk_->metadata_end();
      if (metadata_end > data.size() && !at_end) return more(metadata_end);
      if (is_codestream(rest) && walk_->expects_soc_at(horizon_)) {
        ++horizon_;
      } else if (metadata_end > horizon_ && metadata_end <= data.size() &&
                 data.substr(0, metadata_end).ends_with(kEocBytes)) {
        horizon_ = metadata_end;
      } else {
        return end_at_horizon(data);
      }
    }
  }

  /// If a file's boxes lead nowhere, the codestream that follows them is still its one frame.
  [[nodiscard]] Piece end_at_horizon(Text data) const {
    const bool is_broken_header =
        walked_ == Kind::frame && !walk_->has_codestream() && is_codestream(data.substr(horizon_));
    return {is_broken_header ? Kind::junk : walked_, frame_start(data, horizon_, 1)};
  }

  std::optional<Walk> walk_;
  /// What the walk is over.
  Kind walked_ = Kind::frame;
  /// The next signature is not before this.
  size_t horizon_ = 0;
  /// The last piece that was not padding.
  Kind before_ = Kind::incomplete;
  bool after_file_ = false;
  bool is_trusting_ = false;
};

}  // namespace

std::optional<Wrapping> wrapping_at_start(Bytes bytes) {
  const Text data = framing::to_text(bytes).substr(0, kSignatureBytes);
  const size_t signature = find_signature(data, 0, true);
  if (signature == data.size() || frame_start(data, signature, 0) != 0) return std::nullopt;
  if (signature > 0) return Wrapping::jp2c_box;
  return is_codestream(data) ? Wrapping::codestream : Wrapping::jp2_file;
}

std::unique_ptr<Framer> make_framer() {
  return std::make_unique<J2kFramer>();
}

}  // namespace cudaintra::j2k
