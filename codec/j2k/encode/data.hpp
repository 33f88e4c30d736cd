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

}  // namespace cudaintra::j2k
