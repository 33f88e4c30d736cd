// The subtitle formats. Each reader throws Error over the limit.
#pragma once

#include "archive/text/subtitles.hpp"
#include "archive/xml.hpp"

namespace cudaintra::archive {

/// Interop's DCSubtitle, or ST 428-7.
TextDocument read_cinema_subtitles(XmlNode root);
/// TTML, as far as the text profile of IMSC needs it.
TextDocument read_imsc(XmlNode root);

/// Removes a decimal number from the start of the text, with any blanks before it.
std::optional<double> take_decimal(std::string_view& text);
/// In seconds, from "HH:MM:SS", "HH:MM:SS.fraction" or "HH:MM:SS:units".
std::optional<double> parse_clock(std::string_view text, double units_a_second);
/// Zero for times before zero.
uint64_t to_nanoseconds(double seconds);

}  // namespace cudaintra::archive
