#include <algorithm>
#include <charconv>
#include <cmath>

#include "archive/text/readers.hpp"

namespace cudaintra::archive {

std::optional<double> take_decimal(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n+"), text.size()));
  double value = 0;
  const auto [stop, error] =
      std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed);
  if (error != std::errc{} || !std::isfinite(value)) return std::nullopt;
  text.remove_prefix(stop - text.data());
  return value;
}

std::optional<double> parse_clock(std::string_view text, double units_a_second) {
  const std::array weights{3600.0, 60.0, 1.0, 1 / units_a_second};
  double seconds = 0;
  for (size_t field = 0; field < weights.size(); ++field) {
    const auto value = take_decimal(text);
    if (!value || *value < 0) break;
    seconds += *value * weights.at(field);
    if (text.find_first_not_of(' ') == std::string_view::npos)
      return field >= 2 ? std::optional(seconds) : std::nullopt;
    if (!text.starts_with(':')) break;
    text.remove_prefix(1);
  }
  return std::nullopt;
}

uint64_t to_nanoseconds(double seconds) {
  return seconds > 0 ? static_cast<uint64_t>(std::llround(std::min(seconds * 1e9, 0x1p62))) : 0;
}

}  // namespace cudaintra::archive
