#include "archive/package/composition.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <sstream>

#include "archive/limits.hpp"
#include "archive/sequence/names.hpp"
#include "archive/xml.hpp"
#include "codec/base/error.hpp"

namespace cudaintra::archive {
namespace {

using Kind = VirtualTrack::Kind;
using Standard = Composition::Standard;

/// A year of sound at 96 kHz fits, and any number of these that a document can hold may be added.
constexpr uint64_t kMaxUnits = uint64_t{1} << 42;

Kind kind_of(std::string_view name) {
  const auto is = [name](auto... names) { return ((name == names) || ...); };
  if (is("MainPicture", "MainStereoscopicPicture", "MainImageSequence")) return Kind::picture;
  if (is("MainSound", "MainAudioSequence")) return Kind::sound;
  const bool is_text = name.find("Subtitle") != std::string_view::npos ||
                       name.find("Caption") != std::string_view::npos;
  return is_text ? Kind::subtitles : Kind::other;
}

uint64_t count_in(XmlNode parent, std::string_view name, std::optional<uint64_t> fallback = {}) {
  if (!parent[name] && fallback) return *fallback;
  const std::string text = parent[name].text();
  const char* end = text.data() + text.size();
  uint64_t value = 0;
  const auto [stop, error] = std::from_chars(&text[text.starts_with('+') ? 1 : 0], end, value);
  if (error != std::errc{} || stop != end || value > kMaxUnits)
    fail(Fault::damaged, parent.name(), " has no number from 0 to 2^42 as its ", name);
  return value;
}

Ratio edit_rate_of(XmlNode parent, Ratio fallback) {
  if (!parent["EditRate"] && fallback.is_known()) return fallback;
  uint64_t numerator = 0, denominator = 0;
  std::istringstream(parent["EditRate"].text()) >> numerator >> denominator;
  const Ratio rate = make_ratio(numerator, denominator);
  if (!rate.is_known()) fail(Fault::damaged, parent.name(), " has no rate as its EditRate");
  return rate;
}

class PlaylistReader {
 public:
  explicit PlaylistReader(XmlNode playlist) : playlist_(playlist) {}

  Composition read() && {
    result_.id = playlist_.uuid("Id");
    const std::string_view space = playlist_.own_namespace();
    if (space.find("PROTO-ASDCP") != std::string_view::npos) result_.standard = Standard::interop;
    if (space.find("2067-3") != std::string_view::npos) result_.standard = Standard::imf;
    result_.title = playlist_[is_imf() ? "ContentTitle" : "ContentTitleText"].text();
    result_.start_timecode = playlist_["CompositionTimecode"]["TimecodeStartAddress"].text();
    const std::string drops = playlist_["CompositionTimecode"]["TimecodeDropFrame"].text();
    result_.drops_frames = drops == "1" || lower_case(drops) == "true";
    if (is_imf()) result_.edit_rate = edit_rate_of(playlist_, {});
    result_.is_signed = static_cast<bool>(playlist_["Signature"]);
    read_languages();
    for (const XmlNode reel : playlist_[is_imf() ? "SegmentList" : "ReelList"].children())
      read_reel(reel);
    std::ranges::stable_sort(result_.markers, {}, &Marker::frame);
    std::ranges::stable_sort(result_.tracks, {}, &VirtualTrack::kind);
    if (std::ranges::count(result_.tracks, Kind::picture, &VirtualTrack::kind) != 1)
      fail(Fault::unsupported, "it does not have exactly one picture track");
    if (result_.frames() > kMaxFrames) fail(Fault::over_limit, "it has more than 2^32 frames");
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_imf() const { return result_.standard == Standard::imf; }

  void read_languages() {
    for (const XmlNode descriptor : playlist_["EssenceDescriptorList"].children()) {
      const XmlNode spoken = descriptor.descendant("RFC5646SpokenLanguage");
      languages_[descriptor.uuid("Id")] =
          (spoken ? spoken : descriptor.descendant("RFC5646LanguageTagList")).text();
    }
  }

  void read_reel(XmlNode reel) {
    result_.reels.push_back(0);
    try {
      std::map<std::string_view, unsigned> seen;
      for (const XmlNode part : reel[is_imf() ? "SequenceList" : "AssetList"].children())
        is_imf() ? read_sequence(part) : read_asset(part, seen[part.name()]++);
      if (result_.reels.back() == 0) fail(Fault::unsupported, "it has no picture");
      read_markers(reel);
      reel_start_ += result_.reels.back();
    } catch (const Error& error) {
      fail(error.fault(), result_.word_for_reel(), ' ', result_.reels.size(), ": ", error.what());
    }
  }

  /// A reel may have several assets of a name, such as captions in several languages.
  void read_asset(XmlNode asset, unsigned ordinal) {
    if (asset.name() == "CompositionMetadataAsset")
      result_.sound_configuration = asset["MainSoundConfiguration"].text();
    const bool has_file = asset["IntrinsicDuration"] && asset.name() != "MainMarkers" &&
                          asset.name() != "CompositionMetadataAsset";
    if (!has_file && kind_of(asset.name()) == Kind::other) return;
    // A 3D film may have 2D reels.
    const std::string_view name = kind_of(asset.name()) == Kind::picture ? "" : asset.name();
    add(track(concat(name, ordinal), asset), read_resource(asset, "Id", "Duration"),
        asset["Language"].text());
  }

  void read_sequence(XmlNode sequence) {
    if (sequence.name() == "MarkerSequence") return;
    VirtualTrack& whole = track(sequence.uuid("TrackId").text(), sequence);
    for (const XmlNode resource : sequence["ResourceList"].children()) {
      if (resource["LeftEye"]) fail(Fault::unsupported, "stereoscopic IMF is not supported");
      const auto descriptor = Uuid::parse(resource["SourceEncoding"].text());
      add(whole, read_resource(resource, "TrackFileId", "SourceDuration"),
          descriptor ? languages_[*descriptor] : "");
    }
  }

  /// The markers of a resource that is repeated count once. Nothing that plays depends on them, so
  /// one that cannot be read is no reason to refuse a film.
  void read_markers(XmlNode reel) try {
    const std::vector<XmlNode> resources =
        is_imf() ? reel["SequenceList"]["MarkerSequence"]["ResourceList"].children()
                 : reel["AssetList"].children("MainMarkers");
    uint64_t start = 0;
    for (const XmlNode node : resources) {
      const Resource resource = read_resource(node, "Id", is_imf() ? "SourceDuration" : "Duration");
      const auto in_frames = [&](uint64_t units) {
        return rescale(units, resource.edit_rate, result_.edit_rate);
      };
      for (const XmlNode marker : (is_imf() ? node : node["MarkerList"]).children("Marker")) {
        const uint64_t offset = count_in(marker, "Offset");
        if (offset < resource.entry_point) continue;
        const uint64_t within =
            std::min(start + in_frames(offset - resource.entry_point), result_.reels.back() - 1);
        result_.markers.push_back({marker["Label"].text(), reel_start_ + within});
      }
      start = std::min(start + in_frames(resource.length()), result_.reels.back());
    }
  } catch (const Error& error) {
    result_.marker_damage = error.what();
  }

  [[nodiscard]] Resource read_resource(XmlNode node, const char* id, const char* duration) const {
    Resource resource{node.uuid(id), static_cast<unsigned>(result_.reels.size())};
    const uint64_t intrinsic = count_in(node, "IntrinsicDuration");
    resource.entry_point = count_in(node, "EntryPoint", 0);
    resource.duration =
        count_in(node, duration, intrinsic - std::min(intrinsic, resource.entry_point));
    resource.repeats = count_in(node, "RepeatCount", 1);
    if (resource.duration > kMaxUnits / std::max<uint64_t>(resource.repeats, 1))
      fail(Fault::over_limit, node.name(), " is repeated to more than 2^42 units");
    resource.edit_rate = edit_rate_of(node, result_.edit_rate);
    if (node["KeyId"]) resource.key_id = node.uuid("KeyId");
    resource.hash = node["Hash"].text();
    return resource;
  }

  VirtualTrack& track(const std::string& key, XmlNode element) {
    const auto [entry, is_new] = indices_.emplace(key, result_.tracks.size());
    if (is_new) result_.tracks.push_back({kind_of(element.name()), std::string(element.name())});
    return result_.tracks[entry->second];
  }

  void add(VirtualTrack& whole, const Resource& resource, const std::string& language) {
    if (whole.language.empty()) whole.language = language;
    if (resource.length() > 0) whole.resources.push_back(resource);
    if (whole.kind != Kind::picture) return;
    if (!result_.edit_rate.is_known()) result_.edit_rate = resource.edit_rate;
    if (resource.edit_rate != result_.edit_rate)
      fail(Fault::unsupported, "its picture has another edit rate than the composition");
    result_.reels.back() += resource.length();
  }

  XmlNode playlist_;
  Composition result_;
  /// In frames, of the reel being read.
  uint64_t reel_start_ = 0;
  /// Into the result's tracks, by what joins their pieces from reel to reel.
  std::map<std::string, size_t> indices_;
  /// By essence descriptor.
  std::map<Uuid, std::string> languages_;
};

}  // namespace

uint64_t Composition::frames() const {
  return std::reduce(reels.begin(), reels.end());
}

const char* Composition::name_of_standard() const {
  constexpr std::array kNames{"Interop DCP", "SMPTE DCP", "IMF"};
  return kNames.at(static_cast<size_t>(standard));
}

Composition read_composition(XmlNode playlist) {
  return PlaylistReader(playlist).read();
}

}  // namespace cudaintra::archive
