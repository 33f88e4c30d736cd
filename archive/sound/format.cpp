#include "archive/sound/format.hpp"

#include <algorithm>
#include <sstream>

#include "archive/sequence/names.hpp"

namespace cudaintra::archive {
namespace {

using enum SoundChannel;

constexpr std::pair<std::string_view, SoundChannel> kSymbols[] = {{"L", left},
                                                                  {"R", right},
                                                                  {"C", centre},
                                                                  {"LFE", lfe},
                                                                  {"Ls", left_surround},
                                                                  {"Rs", right_surround},
                                                                  {"Lc", left_centre},
                                                                  {"Rc", right_centre},
                                                                  {"Cs", centre_surround},
                                                                  {"Lss", left_side},
                                                                  {"Rss", right_side},
                                                                  {"Lrs", left_rear},
                                                                  {"Rrs", right_rear},
                                                                  {"HI", hearing_impaired},
                                                                  {"VIN", narration},
                                                                  {"Lt", left},
                                                                  {"Rt", right},
                                                                  {"Lst", left_surround},
                                                                  {"Rst", right_surround},
                                                                  {"S", centre_surround},
                                                                  {"M1", centre}};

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

std::string_view symbol_of(SoundChannel channel) {
  for (const auto& [symbol, known] : kSymbols) {
    if (known == channel) return symbol;
  }
  return "-";
}

SoundChannel channel_named(std::string_view symbol) {
  std::string name = lower_case(std::string(symbol));
  std::erase_if(name, [](char letter) { return letter <= ' ' || letter == '-'; });
  if (name.starts_with("ch")) name.erase(0, 2);
  for (const auto& [known, channel] : kSymbols) {
    if (lower_case(std::string(known)) == name) return channel;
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
