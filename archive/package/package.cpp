#include "archive/package/package.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "archive/sequence/names.hpp"
#include "archive/sequence/sequence.hpp"
#include "archive/xml.hpp"
#include "codec/base/error.hpp"

namespace cudaintra::archive {
namespace {

namespace fs = std::filesystem;

/// Empty if there is none. SMPTE's name comes before Interop's.
fs::path find_asset_map(const fs::path& folder) {
  fs::path found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = lower_case(entry->path().filename().string());
    if (name == "assetmap.xml") return entry->path();
    if (name == "assetmap") found = entry->path();
  }
  return found;
}

/// Interop writers put `file:///` before a path that is relative to the package.
std::string relative_path(std::string text) {
  constexpr std::string_view kScheme = "file://";
  if (lower_case(text).starts_with(kScheme))
    text.erase(0, text.find_first_not_of('/', kScheme.size()));
  std::ranges::replace(text, '\\', '/');
  return text;
}

bool is_within(const fs::path& folder, const fs::path& path) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::string root_of(Bytes head) {
  std::string text(head.begin(), head.end());
  std::erase(text, '\0');  // Leaves UTF-16's ASCII.
  size_t start = text.find_first_not_of("\xEF\xBB\xBF\xFE\xFF \t\r\n");
  if (start == std::string::npos || text[start] != '<') return "";
  while (text.compare(start, 2, "<?") == 0 || text.compare(start, 2, "<!") == 0) {
    start = text.find('<', text.find(text.compare(start, 4, "<!--") == 0 ? "-->" : ">", start));
    if (start == std::string::npos) return "";
  }
  const std::string name =
      text.substr(start + 1, text.find_first_of(" \t\r\n/>", start) - start - 1);
  return name.substr(name.find(':') + 1);
}

}  // namespace

bool is_package_folder(const std::string& path) {
  return !find_asset_map(path).empty();
}

bool starts_playlist(Bytes head) {
  return root_of(head) == "CompositionPlaylist";
}

std::string root_of_file(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) || has_extension(path, ".mxf")) return "";
  try {
    return root_of(FileSource(path).load({0, kPlaylistHeadBytes}).bytes());
  } catch (const std::system_error&) {
    return "";
  }
}

bool is_playlist_file(const std::string& path) {
  return root_of_file(path) == "CompositionPlaylist";
}

Package::Package(const std::string& location, const std::string& with, bool needs_playlist) {
  std::error_code ignored;
  if (fs::is_directory(location, ignored)) {
    read_asset_map(location);
    add_listed_playlists();
  } else {
    add_playlist(location);
    // A playlist may lie apart from its assets.
    const fs::path folder = fs::absolute(location).parent_path();
    if (is_package_folder(folder)) read_asset_map(folder);
  }
  for (const auto& [id, path] : assets_) own_assets_.push_back(id);
  std::istringstream others(with);
  for (std::string other; std::getline(others, other, ':');) {
    if (!other.empty()) read_asset_map(other);
  }
  if (!compositions_.empty() || !needs_playlist) return;
  if (refusals_.empty()) throw NoPlaylistError(location);
  fail(Fault::unsupported, refusals_.front().what());
}

void Package::read_asset_map(const fs::path& folder) {
  const fs::path map = find_asset_map(folder);
  if (map.empty()) fail(Fault::unsupported, "there is no asset map in ", folder.string());
  folders_.push_back(fs::canonical(folder));
  try {
    const XmlDocument document = XmlDocument::load(map);
    for (const XmlNode asset : document.root()["AssetList"].children("Asset")) {
      const std::string path = relative_path(asset["ChunkList"]["Chunk"]["Path"].text());
      assets_.emplace(asset.uuid("Id"), folders_.back() / path);
    }
  } catch (const Error& error) {
    fail(error.fault(), "the asset map ", map.string(), " cannot be used: ", error.what());
  }
}

void Package::add_listed_playlists() {
  std::set<std::string> playlists;
  for (const auto& [id, path] : assets_) {
    const Location found = check(path);
    if (is_playlist_file(found.path)) playlists.insert(found.path);
  }
  for (const std::string& path : playlists) add_playlist(path);
}

void Package::add_playlist(const std::string& path) {
  try {
    const XmlDocument document = XmlDocument::load(path);
    if (document.root().name() == "CompositionPlaylist")
      compositions_.push_back(read_composition(document.root()));
  } catch (const Error& error) {
    refusals_.emplace_back(error.fault(),
                           concat("the playlist ", path, " cannot be used: ", error.what()));
  }
}

const Composition& Package::choose(const std::string& wanted) const {
  const auto is_wanted = [&, id = Uuid::parse(wanted)](const Composition& composition) {
    return wanted.empty() || composition.id == id ||
           lower_case(composition.title) == lower_case(wanted);
  };
  const auto matches = std::ranges::count_if(compositions_, is_wanted);
  // The one that cannot be read may be the one that was meant.
  if (matches == 1 && (refusals_.empty() || !wanted.empty()))
    return *std::ranges::find_if(compositions_, is_wanted);
  std::string list;
  for (const Composition& composition : compositions_)
    list += concat(list.empty() ? "" : "; ", composition.id.text(), " '", composition.title, '\'');
  for (const Error& refusal : refusals_) list += concat("; ", refusal.what());
  fail(Fault::unsupported,
       matches == 0 ? concat("no composition is called '", wanted, '\'')
                    : "there are several compositions",
       ", so choose one by its id or title: ", list);
}

// Links are followed first, so that none leads out either.
Package::Location Package::check(const fs::path& path) const {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  if (!error && std::ranges::none_of(folders_, [&](auto& own) { return is_within(own, real); }))
    return {.problem = concat("whose path leads out of the package, to ", real.string())};
  if (error || !fs::is_regular_file(real, error))
    return {.problem = concat("whose file ", path.string(), " is not there")};
  return {.path = real};
}

Package::Location Package::locate(const Uuid& asset) const {
  Location found{.problem = "which no asset map lists"};
  for (auto [at, end] = assets_.equal_range(asset); at != end && found.path.empty(); ++at)
    found = check(at->second);
  return found;
}

std::string Package::lack_of(const Composition& composition, const VirtualTrack& track,
                             const Resource& resource) const {
  const Location location = locate(resource.asset);
  if (!location.path.empty()) return "";
  return concat(composition.word_for_reel(), ' ', resource.reel, " of '", composition.title,
                "' lacks its ", track.name, ' ', resource.asset.text(), ", ", location.problem);
}

}  // namespace cudaintra::archive
