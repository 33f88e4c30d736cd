#include "gst/archive/sequence_uri.hpp"

#include <glib.h>

#include <algorithm>

namespace cudaintra::gst {
namespace {

constexpr std::string_view kScheme = "frames://";

/// An escape that is malformed or stands for a control character is left as it is, so that "%d"
/// and "%06d" need no escaping.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool may_escape = text[at] == '%' && at + 2 < text.size();
    const int high = may_escape ? g_ascii_xdigit_value(text[at + 1]) : -1;
    const int low = may_escape ? g_ascii_xdigit_value(text[at + 2]) : -1;
    const bool is_escape = high >= 2 && low >= 0;
    plain.push_back(is_escape ? static_cast<char>(16 * high + low) : text[at]);
    if (is_escape) at += 2;
  }
  return plain;
}

/// Removes and returns what precedes the separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

}  // namespace

std::optional<SequenceUri> parse_sequence_uri(std::string_view uri) {
  if (uri.size() <= kScheme.size() || uri[kScheme.size()] != '/' ||
      !std::ranges::equal(uri.substr(0, kScheme.size()), kScheme, {}, g_ascii_tolower)) {
    return std::nullopt;
  }
  uri.remove_prefix(kScheme.size());
  SequenceUri parsed{unescaped(take_until(uri, '?')), {}};
  while (!uri.empty()) {
    std::string_view value = take_until(uri, '&');
    const std::string_view name = take_until(value, '=');
    parsed.properties.emplace_back(unescaped(name), unescaped(value));
  }
  return parsed;
}

std::string sequence_uri(const std::string& location) {
  g_autofree char* absolute = g_canonicalize_filename(location.c_str(), nullptr);
  g_autofree char* escaped = g_uri_escape_string(absolute, "/", FALSE);
  return std::string(kScheme) + escaped;
}

}  // namespace cudaintra::gst
