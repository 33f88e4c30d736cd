// PCM sound, and what each of its channels is for.
#pragma once

#include <string>
#include <vector>

#include "archive/mxf/klv.hpp"

namespace cudaintra::archive {

/// ST 428-12 and ST 2067-8.
enum class SoundChannel : uint8_t {
  left,
  right,
  centre,
  lfe,
  left_surround,
  right_surround,
  left_centre,
  right_centre,
  centre_surround,
  left_side,
  right_side,
  left_rear,
  right_rear,
  hearing_impaired,
  narration,
  /// Motion data, a sync signal, sign-language video, or nothing known.
  other,
};

/// Interleaved and little-endian. Only samples of one byte are unsigned.
struct SoundFormat {
  /// Where the channels' roles come from, best first.
  enum class Evidence : uint8_t { mca_labels, channel_assignment, playlist, convention };

  Ratio rate;
  unsigned sample_bytes = 0;
  std::vector<SoundChannel> channels{};
  Evidence evidence = Evidence::convention;

  /// A sample of every channel.
  [[nodiscard]] size_t block_bytes() const { return sample_bytes * channels.size(); }
  /// Takes these roles for the first channels, unless they say nothing or it has better ones.
  void label(std::vector<SoundChannel> roles, Evidence source);
  bool operator==(const SoundFormat&) const = default;
};

const char* name_of(SoundFormat::Evidence evidence);

/// Such as "Ls", or "-" for the others.
std::string_view symbol_of(SoundChannel channel);
/// By an MCA tag symbol, such as "chLs", with or without its prefix.
SoundChannel channel_named(std::string_view symbol);
/// By a descriptor's ChannelAssignment. Empty if that fixes no order.
std::vector<SoundChannel> assigned_channels(const Label& assignment);
/// By a playlist's MainSoundConfiguration, such as "51/L,R,C,LFE,Ls,Rs,-,VIN".
std::vector<SoundChannel> configured_channels(std::string_view configuration);
std::vector<SoundChannel> conventional_channels();

}  // namespace cudaintra::archive
