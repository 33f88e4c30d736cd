#pragma once

#include "codec/error.hpp"
#include "codec/image.hpp"

namespace cudaintra::j2k {

/// Reads a packet header, where a byte after 0xFF holds only seven bits (T.800 B.10.1).
class HeaderBits {
 public:
  explicit HeaderBits(Bytes bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  bool bit() {
    if (count_ == 0) refill();
    return (byte_ >> --count_ & 1) != 0;
  }

  /// At most 32.
  uint32_t bits(unsigned wanted) {
    uint64_t value = 0;
    while (wanted > count_) {
      value = value << count_ | (byte_ & ((1U << count_) - 1));
      wanted -= count_;
      refill();
    }
    count_ -= wanted;
    return value << wanted | (byte_ >> count_ & ((1U << wanted) - 1));
  }

  /// Ends the header, and returns what follows it.
  Bytes finish() {
    if (byte_ == 0xFF) refill();
    return {next_, end_};
  }

 private:
  void refill() {
    if (next_ == end_) fail(Fault::damaged, "a packet header is cut short");
    count_ = byte_ == 0xFF ? 7 : 8;
    byte_ = *next_++;
  }

  const uint8_t* next_;
  const uint8_t* end_;
  unsigned byte_ = 0, count_ = 0;
};

}  // namespace cudaintra::j2k
