// ST 429-8 and ST 2067-2.
#pragma once

#include "archive/uuid.hpp"

namespace cudaintra::archive {

struct PackingList {
  struct Asset {
    Uuid id;
    /// Empty if it is not stated.
    std::optional<uint64_t> size;
    /// By OpenSSL's name.
    std::string algorithm;
    /// Empty if it is absent or not base64.
    std::vector<uint8_t> hash;
  };

  /// Throws Error.
  static PackingList load(const std::string& path);

  std::vector<Asset> assets;
  bool is_signed = false;
};

}  // namespace cudaintra::archive
