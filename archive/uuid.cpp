#include "archive/uuid.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <charconv>

#include "archive/sequence/names.hpp"

namespace cudaintra::archive {

std::optional<Uuid> Uuid::of(Bytes from) {
  if (from.size() != kBytes) return std::nullopt;
  Uuid id;
  std::ranges::copy(from, id.bytes.begin());
  return id;
}

std::optional<Uuid> Uuid::parse(std::string_view text) {
  constexpr std::string_view kPrefix = "urn:uuid:";
  std::string digits = lower_case(text);
  if (digits.starts_with(kPrefix)) digits.erase(0, kPrefix.size());
  std::erase(digits, '-');
  Uuid id;
  return parse_hex(digits, id.bytes) ? std::optional(id) : std::nullopt;
}

std::string Uuid::text() const {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  std::string text;
  for (size_t i = 0; i < kBytes; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += {kHexDigits[bytes[i] >> 4], kHexDigits[bytes[i] & 15]};
  }
  return text;
}

bool parse_hex(std::string_view text, std::span<uint8_t> bytes) {
  if (text.size() != 2 * bytes.size()) return false;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const char* pair = &text[2 * i];
    if (std::from_chars(pair, pair + 2, bytes[i], 16).ptr != pair + 2) return false;
  }
  return true;
}

std::string to_hex(Bytes bytes) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  std::string text;
  for (const uint8_t byte : bytes) text += {kHexDigits[byte >> 4], kHexDigits[byte & 15]};
  return text;
}

std::string to_base64(Bytes bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, ' ');
  EVP_EncodeBlock(reinterpret_cast<uint8_t*>(text.data()), bytes.data(),
                  static_cast<int>(bytes.size()));
  return text;
}

std::vector<uint8_t> from_base64(std::string text) {
  std::erase_if(text, [](char letter) { return letter <= ' '; });
  std::vector<uint8_t> bytes(text.size());
  const int size = EVP_DecodeBlock(bytes.data(), reinterpret_cast<const uint8_t*>(text.data()),
                                   static_cast<int>(text.size()));
  const auto padding = std::ranges::count(text, '=');
  if (size <= padding) return {};
  bytes.resize(size - padding);
  return bytes;
}

}  // namespace cudaintra::archive
