#pragma once

#include <string_view>
#include <vector>

#include "codec/base/error.hpp"

namespace cudaintra::archive {

/// Of a list that a user has saved, with any line ends and without a byte-order mark. Throws Error
/// for UTF-16.
inline std::vector<std::string_view> lines_of(std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    fail(Fault::unsupported, "it is not UTF-8 text; save it as that, and not as UTF-16");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    text.remove_prefix(lines.emplace_back(text.substr(0, text.find_first_of("\r\n"))).size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
  return lines;
}

}  // namespace cudaintra::archive
