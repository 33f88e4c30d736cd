// The profiles that Rsiz names, and the limits of those that films are delivered in.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codec/base/bytes.hpp"

namespace cudaintra::j2k {

enum class Delivery : uint8_t { dci, imf };

/// How fast a track's codestreams come.
struct Cadence {
  double frame_rate = 24;
  /// Two for eyes or for fields.
  unsigned codestreams = 1;
};

struct Breach {
  /// What a source asks for, with its name. It is the same for every frame that breaks it.
  std::string rule;
  /// What the frame has instead.
  std::string found;
  /// Breaking it is worth a note, but fails no film.
  bool is_advice = false;
};

struct Conformance {
  std::vector<Breach> breaches;
  /// What should be alike in all frames of a track.
  std::vector<uint8_t> parameters;
};

std::string name_of_profile(uint16_t capabilities);
/// For each codestream, if the profile has a limit.
std::optional<uint64_t> most_bytes(uint16_t capabilities, Cadence cadence);
/// Reads only the headers. Throws Error.
Conformance check_delivery(Bytes codestream, Delivery delivery, Cadence cadence);

}  // namespace cudaintra::j2k
