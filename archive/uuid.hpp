#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codec/base/bytes.hpp"

namespace cudaintra::archive {

/// Names an asset, a playlist or a key (RFC 4122).
struct Uuid {
  static constexpr size_t kBytes = 16;
  std::array<uint8_t, kBytes> bytes{};

  /// Empty unless there are sixteen.
  static std::optional<Uuid> of(Bytes from);
  /// In either letter case, with or without `urn:uuid:` and the hyphens.
  static std::optional<Uuid> parse(std::string_view text);
  [[nodiscard]] std::string text() const;

  auto operator<=>(const Uuid&) const = default;
};

/// False unless the text is two hexadecimal digits for each byte.
bool parse_hex(std::string_view text, std::span<uint8_t> bytes);
/// In lower case.
std::string to_hex(Bytes bytes);
std::string to_base64(Bytes bytes);
/// Passes over white space. Empty if it is not base64.
std::vector<uint8_t> from_base64(std::string text);

}  // namespace cudaintra::archive
