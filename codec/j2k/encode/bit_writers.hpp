// Bits into bytes, stuffed so that no marker can arise (T.800 B.10.1, T.814 7.1).
#pragma once

#include <cstdint>
#include <vector>

namespace cudaintra::j2k {

using Data = std::vector<uint8_t>;

/// Big-endian.
inline void append_number(Data& data, uint64_t value, unsigned bytes) {
  while (bytes-- > 0) data.push_back(static_cast<uint8_t>(value >> 8 * bytes));
}

/// Where it is inlined, GCC 12 sees overflows that are not there.
template <typename Range>
[[gnu::noinline]] void append_bytes(Data& data, const Range& bytes) {
  data.insert(data.end(), bytes.begin(), bytes.end());
}

/// Packet headers and MEL fill each byte from the top. One after 0xFF has seven bits.
class HighFirstWriter {
 public:
  explicit HighFirstWriter(Data& data) : data_(data) {}

  void put(uint32_t value, unsigned count) {
    while (count-- > 0) {
      byte_ = byte_ << 1 | (value >> count & 1);
      if (--room_ > 0) continue;
      data_.push_back(static_cast<uint8_t>(byte_));
      room_ = byte_ == 0xFF ? 7 : 8;
      byte_ = 0;
    }
  }

  /// The last byte is never 0xFF.
  void finish() {
    if (room_ < 8) put(0, room_);
  }

 private:
  Data& data_;
  unsigned byte_ = 0, room_ = 8;
};

/// MagSgn and SigProp fill each byte from the bottom, with the same stuffing.
class LowFirstWriter {
 public:
  explicit LowFirstWriter(Data& data) : data_(data) {}

  /// At most 32 bits, and none above them.
  void put(uint32_t value, unsigned count) {
    pending_ |= uint64_t{value} << count_;
    for (count_ += count; count_ >= width_;) {
      const auto byte = static_cast<uint8_t>(pending_ & ((1U << width_) - 1));
      data_.push_back(byte);
      pending_ >>= width_;
      count_ -= width_;
      width_ = byte == 0xFF ? 7 : 8;
    }
  }

  /// Decoders supply ones beyond the end, so a last 0xFF is left out.
  void finish_with_ones() {
    if (count_ > 0) put((1U << (width_ - count_)) - 1, width_ - count_);
    if (width_ == 7) data_.pop_back();
  }

  void finish_with_zeros() {
    if (count_ > 0 || width_ == 7) put(0, width_ - count_);
  }

 private:
  Data& data_;
  uint64_t pending_ = 0;
  unsigned count_ = 0, width_ = 8;
};

/// VLC, in the order of writing, which is the reverse of the segment's. After a byte above 0x8F,
/// seven ones close the next one.
class VlcWriter {
 public:
  explicit VlcWriter(Data& data) : data_(data) { data_.assign(1, 0xFF); }

  void put(uint32_t value, unsigned count) {
    pending_ |= uint64_t{value} << count_;
    for (count_ += count; count_ >= 7;) {
      const unsigned width = data_.back() > 0x8F && (pending_ & 0x7F) == 0x7F ? 7 : 8;
      if (count_ < width) return;
      data_.push_back(static_cast<uint8_t>(pending_ & ((1U << width) - 1)));
      pending_ >>= width;
      count_ -= width;
    }
  }

  void finish() {
    if (count_ > 0) data_.push_back(static_cast<uint8_t>(pending_));
  }

 private:
  Data& data_;
  /// With the first byte, these ones hold the place of the suffix's length.
  uint64_t pending_ = 15;
  unsigned count_ = 4;
};

}  // namespace cudaintra::j2k
