// `cudaintra info` on a DCP or an IMF package.
#include "tools/package_info.hpp"

#include <iomanip>
#include <set>

#include "archive/package/package.hpp"

namespace cudaintra::tool {
namespace {

using archive::Composition;
using archive::Resource;
using archive::VirtualTrack;

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json pair_of(archive::Ratio ratio) {
  return {ratio.numerator, ratio.denominator};
}

std::string describe_length(uint64_t frames, archive::Ratio rate) {
  return concat(frames, " frames, ", std::fixed, std::setprecision(3),
                static_cast<double>(frames) / rate.value(), " s");
}

class CompositionFacts {
 public:
  CompositionFacts(Facts& facts, const archive::Package& package, const Composition& composition,
                   const archive::KeyRing& keys)
      : facts_(facts), package_(package), composition_(composition), keys_(keys) {}

  void describe() {
    describe_timeline();
    for (const char* list : {"tracks", "encrypted", "missing"}) facts_.field(list) = Json::array();
    for (const VirtualTrack& track : composition_.tracks) describe_track(track);
    // Each key and each file once, however often it is used.
    std::set<archive::Uuid> seen;
    for (const VirtualTrack& track : composition_.tracks) {
      for (const Resource& resource : track.resources) {
        if (seen.insert(resource.asset).second) describe_needs(track, resource);
      }
    }
  }

 private:
  void describe_timeline() {
    const archive::Ratio rate = composition_.edit_rate;
    facts_.line("composition", composition_.id.text());
    facts_.field("id") = composition_.id.text();
    facts_.add("title", composition_.title);
    facts_.add("standard", composition_.name_of_standard());
    add_ratio(facts_, "frame rate", rate);
    facts_.line("duration", describe_length(composition_.frames(), rate));
    facts_.field("frames") = composition_.frames();
    if (!composition_.start_timecode.empty()) facts_.line("timecode", composition_.start_timecode);
    facts_.field("timecode") = text_or_null(composition_.start_timecode);
    for (size_t i = 0; i < composition_.reels.size(); ++i) {
      facts_.line(concat(composition_.word_for_reel(), ' ', i + 1),
                  describe_length(composition_.reels[i], rate));
      facts_.field("reels").push_back({{"frames", composition_.reels[i]}});
    }
    facts_.field("markers") = Json::array();
    for (const auto& [label, frame] : composition_.markers) {
      facts_.line("marker", label, " at frame ", frame);
      facts_.field("markers").push_back({{"label", label}, {"frame", frame}});
    }
    if (!composition_.marker_damage.empty())
      facts_.note("some markers are left out: " + composition_.marker_damage);
  }

  void describe_track(const VirtualTrack& track) {
    constexpr std::array kKinds{"picture", "sound", "subtitles", "other"};
    const char* kind = kKinds.at(static_cast<size_t>(track.kind));
    double seconds = 0;
    Json resources = Json::array();
    for (const Resource& resource : track.resources) {
      seconds += static_cast<double>(resource.length()) / resource.edit_rate.value();
      resources.push_back({{"asset", resource.asset.text()},
                           {"path", text_or_null(package_.locate(resource.asset).path)},
                           {"reel", resource.reel},
                           {"edit_rate", pair_of(resource.edit_rate)},
                           {"entry_point", resource.entry_point},
                           {"duration", resource.duration},
                           {"repeats", resource.repeats}});
    }
    facts_.line(kind, track.name, track.language.empty() ? "" : ", ", track.language, ", ",
                std::fixed, std::setprecision(3), seconds, " s");
    facts_.field("tracks").push_back({{"kind", kind},
                                      {"name", track.name},
                                      {"language", text_or_null(track.language)},
                                      {"seconds", seconds},
                                      {"resources", std::move(resources)}});
  }

  void describe_needs(const VirtualTrack& track, const Resource& resource) {
    if (const auto& id = resource.key_id) {
      facts_.line("encrypted", track.name, " of ", composition_.word_for_reel(), ' ', resource.reel,
                  ", key id ", id->text(), keys_.contains(*id) ? ", key given" : ", no key given");
      facts_.field("encrypted")
          .push_back({{"asset", resource.asset.text()},
                      {"key_id", id->text()},
                      {"key_given", keys_.contains(*id)}});
    }
    if (const std::string lack = package_.lack_of(composition_, track, resource); !lack.empty()) {
      facts_.line("missing", lack);
      facts_.field("missing").push_back({{"asset", resource.asset.text()}, {"cause", lack}});
    }
  }

  Facts& facts_;
  const archive::Package& package_;
  const Composition& composition_;
  const archive::KeyRing& keys_;
};

}  // namespace

void add_ratio(Facts& facts, std::string_view name, archive::Ratio ratio) {
  facts.line(name, ratio.numerator, '/', ratio.denominator);
  facts.field(name) = pair_of(ratio);
}

void describe_package(Facts& facts, const std::string& path, const archive::Access& access) {
  const archive::Package package(path, access.with);
  const bool takes_all = access.cpl.empty();
  for (const Composition& composition : package.compositions()) {
    if (!takes_all && &composition != &package.choose(access.cpl)) continue;
    facts.start("composition", path);
    CompositionFacts(facts, package, composition, *access.keys).describe();
  }
  for (const Error& refusal : package.refusals()) {
    if (takes_all) facts.fail(refusal.what());
  }
}

}  // namespace cudaintra::tool
