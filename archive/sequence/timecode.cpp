#include "archive/sequence/timecode.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "codec/base/error.hpp"

namespace cudaintra::archive {
namespace {

constexpr std::array kStandardRates{24U, 25U, 30U, 48U, 50U, 60U, 100U};

}  // namespace

Timecode Timecode::unpack(uint64_t digits) {
  const auto pair = [digits](unsigned unit) { return static_cast<unsigned>(digits / unit % 100); };
  return {pair(1000000), pair(10000), pair(100), pair(1)};
}

std::optional<Timecode> Timecode::parse(const std::string& text) {
  Timecode code;
  char separator = 0;
  std::istringstream fields(text);
  fields >> code.hours >> separator >> code.minutes >> separator >> code.seconds >> separator >>
      code.frames;
  return fields && fields.eof() && code.is_time_of_day() ? std::optional(code) : std::nullopt;
}

TimecodeScale::TimecodeScale(std::span<const Timecode> codes) {
  const auto count = [codes](unsigned Timecode::* field, unsigned value) {
    return std::ranges::count(codes, value, field);
  };
  const unsigned last = std::ranges::max(codes, {}, &Timecode::frames).frames;
  const unsigned standard = *std::ranges::upper_bound(kStandardRates, last);
  // Silent film has rates of its own, but one short second may as well have lost its end.
  rate_ = count(&Timecode::frames, last) > 1 ? last + 1 : standard;
  is_evident_ = last + 1 == standard && standard < 100 && count(&Timecode::frames, 0) > 0;
  passes_midnight_ = count(&Timecode::hours, 23) > 0 && count(&Timecode::hours, 0) > 0 &&
                     count(&Timecode::hours, 12) == 0;

  unsigned first_of_minute = rate_;
  for (const Timecode& code : codes) {
    if (code.seconds == 0 && code.minutes % 10 != 0)
      first_of_minute = std::min(first_of_minute, code.frames);
  }
  if (rate_ % 30 == 0 && first_of_minute == rate_ / 15) dropped_ = first_of_minute;
}

uint64_t TimecodeScale::frame_of(const Timecode& code) const {
  const uint64_t hours = code.hours + (passes_midnight_ && code.hours < 12 ? 24 : 0);
  const uint64_t minutes = 60 * hours + code.minutes;
  return (60 * minutes + code.seconds) * rate_ + code.frames - dropped_ * (minutes - minutes / 10);
}

Timecode TimecodeScale::code_of(uint64_t frame) const {
  const uint64_t minute = uint64_t{60} * rate_ - dropped_, ten_minutes = 10 * minute + dropped_;
  const uint64_t within = std::max<uint64_t>(frame % ten_minutes, dropped_) - dropped_;
  frame += dropped_ * (9 * (frame / ten_minutes) + within / minute);
  const uint64_t seconds = frame / rate_;
  const auto field = [](uint64_t value) { return static_cast<unsigned>(value); };
  return {field(seconds / 3600 % 24), field(seconds / 60 % 60), field(seconds % 60),
          field(frame % rate_)};
}

std::string TimecodeScale::spell(uint64_t frame) const {
  const Timecode code = code_of(frame);
  const auto pair = [](unsigned value) { return concat(value / 10, value % 10); };
  return concat(pair(code.hours), ':', pair(code.minutes), ':', pair(code.seconds), ':',
                pair(code.frames));
}

FilmTimecodes::FilmTimecodes(const StartTimecode& start, double rate)
    : counted_(static_cast<unsigned>(std::max(std::lround(rate), 1L))),
      drops_frames_(start.drops_frames && rate < counted_ && counted_ % 30 == 0),
      scale_(counted_, drops_frames_) {
  Timecode code = start.code;
  // At high frame rates, a track's timecode may count pairs.
  if (start.rate != 0)
    code.frames = static_cast<unsigned>(uint64_t{code.frames} * counted_ / start.rate);
  first_ = scale_.frame_of(code);
}

std::optional<uint64_t> FilmTimecodes::frame_of(const Timecode& code) const {
  const uint64_t day = scale_.frame_of({.hours = 24});
  const uint64_t frame = (scale_.frame_of(code) + day - first_ % day) % day;
  return code_of(frame) == code ? std::optional(frame) : std::nullopt;
}

}  // namespace cudaintra::archive
