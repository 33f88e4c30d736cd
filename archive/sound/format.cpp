#include "archive/sound/format.hpp"

#include <algorithm>
#include <sstream>

#include "archive/sequence/names.hpp"

namespace cudaintra::archive {
namespace {

using enum SoundChannel;

constexpr std::pair<std::string_view, SoundChannel> kSymbols[] = {{"l", left},
                                                                  {"r", right},
                                                                  {"c", centre},
                                                                  {"lfe", lfe},
                                                                  {"ls", left_surround},
                                                                  {"rs", right_surround},
                                                                  {"lc", left_centre},
                                                                  {"rc", right_centre},
                                                                  {"cs", centre_surround},
                                                                  {"lss", left_side},
                                                                  {"rss", right_side},
                                                                  {"lrs", left_rear},
                                                                  {"rrs", right_rear},
                                                                  {"hi", hearing_impaired},
                                                                  {"vin", narration},
                                                                  {"lt", left},
                                                                  {"rt", right},
                                                                  {"lst", left_surround},
                                                                  {"rst", right_surround},
                                                                  {"s", centre_surround},
                                                                  {"m1", centre}};

}  // namespace

void SoundFormat::label(std::vector<SoundChannel> roles, Evidence source) {
  roles.resize(channels.size(), other);
  if (source > evidence || std::ranges::count(roles, other) == std::ssize(roles)) return;
  channels = std::move(roles);
  evidence = source;
}

const char* name_of(SoundFormat::Evidence evidence) {
  constexpr std::array kNames{"MCA labels", "the channel assignment", "the playlist",
                              "the cinema convention"};
  return kNames.at(static_cast<size_t>(evidence));
}

SoundChannel channel_named(std::string_view symbol) {
  std::string name = lower_case(std::string(symbol));
  std::erase_if(name, [](char letter) { return letter <= ' ' || letter == '-'; });
  if (name.starts_with("ch")) name.erase(0, 2);
  for (const auto& [known, channel] : kSymbols) {
    if (known == name) return channel;
  }
  return other;
}

// ST 429-2 annex A. The fourth configuration is the wild track format.
std::vector<SoundChannel> assigned_channels(const Label& assignment) {
  constexpr std::array kConfigurations{"",
                                       "L,R,C,LFE,Ls,Rs,HI,VIN",
                                       "L,R,C,LFE,Ls,Rs,Cs,-,HI,VIN",
                                       "L,R,C,LFE,Ls,Rs,Lc,Rc,HI,VIN",
                                       "",
                                       "L,R,C,LFE,Lss,Rss,Lrs,Rrs,HI,VIN"};
  const bool is_known =
      assignment.designates("\x04\x02\x02\x10\x03\x01") && assignment[14] < kConfigurations.size();
  return configured_channels(is_known ? kConfigurations.at(assignment[14]) : "");
}

std::vector<SoundChannel> configured_channels(std::string_view configuration) {
  std::istringstream symbols(std::string(configuration.substr(configuration.find('/') + 1)));
  std::vector<SoundChannel> channels;
  for (std::string symbol; std::getline(symbols, symbol, ',');)
    channels.push_back(channel_named(symbol));
  return channels;
}

std::vector<SoundChannel> conventional_channels() {
  return configured_channels("L,R,C,LFE,Ls,Rs,HI,VIN,-,-,Lrs,Rrs");
}

}  // namespace cudaintra::archive
