// A DCP or an IMF package: its asset maps (ST 429-9), and the playlists that they lead to.
#pragma once

#include <filesystem>
#include <map>

#include "archive/package/composition.hpp"
#include "codec/base/error.hpp"

namespace cudaintra::archive {

/// Whether the path is a folder with an asset map.
bool is_package_folder(const std::string& path);
inline constexpr size_t kPlaylistHeadBytes = 4096;
/// By so many first bytes, so it may yet prove to be something else.
bool starts_playlist(Bytes head);
/// The local name of an XML file's root, by as many bytes. Empty for any other file.
std::string root_of_file(const std::string& path);
bool is_playlist_file(const std::string& path);

class NoPlaylistError : public Error {
 public:
  explicit NoPlaylistError(const std::string& location)
      : Error(Fault::unsupported, "there is no composition playlist in " + location) {}
};

class Package {
 public:
  /// Where an asset is, or else why it cannot be had.
  struct Location {
    std::string path{}, problem{};
  };

  /// `location` is a package's folder or a playlist. `with` has more folders, separated by colons,
  /// whose assets count but whose playlists do not. Reads no essence. Throws Error.
  Package(const std::string& location, const std::string& with, bool needs_playlist = true);

  [[nodiscard]] const std::vector<Composition>& compositions() const { return compositions_; }
  /// For each playlist that cannot be read, its path and the cause.
  [[nodiscard]] const std::vector<Error>& refusals() const { return refusals_; }
  /// By id or title, or the only one if `wanted` is empty. Throws Error, which lists them.
  [[nodiscard]] const Composition& choose(const std::string& wanted) const;

  /// Those of its own asset map, if it has one.
  [[nodiscard]] const std::vector<Uuid>& own_assets() const { return own_assets_; }
  [[nodiscard]] Location locate(const Uuid& asset) const;
  /// Empty if the resource's file is there. Otherwise such as "reel 2 of 'Title' lacks its
  /// MainPicture ID, which no asset map lists".
  [[nodiscard]] std::string lack_of(const Composition& composition, const VirtualTrack& track,
                                    const Resource& resource) const;

 private:
  void read_asset_map(const std::filesystem::path& folder);
  [[nodiscard]] Location check(const std::filesystem::path& path) const;
  void add_listed_playlists();
  void add_playlist(const std::string& path);

  std::vector<std::filesystem::path> folders_;
  /// Several maps may list one asset.
  std::multimap<Uuid, std::filesystem::path> assets_;
  std::vector<Uuid> own_assets_;
  std::vector<Composition> compositions_;
  std::vector<Error> refusals_;
};

}  // namespace cudaintra::archive
