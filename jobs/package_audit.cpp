#include "jobs/package_audit.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "archive/mxf/header.hpp"
#include "archive/package/package.hpp"
#include "archive/package/packing_list.hpp"
#include "archive/sequence/names.hpp"

namespace cudaintra::jobs {
namespace {

namespace fs = std::filesystem;
using archive::Composition;
using archive::Uuid;
using archive::VirtualTrack;
using Kind = Problem::Kind;

/// Empty for a document, and for a file whose track will say what is wrong with it.
std::optional<archive::HeaderMetadata> metadata_of(const std::string& path) try {
  if (!archive::is_mxf_file(path)) return std::nullopt;
  archive::FileSource file(path);
  return archive::MxfHeader(file).metadata;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

/// In the resource's units; zero if the header does not say.
uint64_t length_of(const archive::HeaderMetadata& file, const VirtualTrack& track,
                   const archive::Resource& resource) {
  if (track.kind == VirtualTrack::Kind::picture) return file.duration;
  if (track.kind != VirtualTrack::Kind::sound || file.sound.empty() ||
      !file.sound[0].edit_rate.is_known())
    return 0;
  return rescale(file.sound[0].duration, file.sound[0].edit_rate, resource.edit_rate);
}

class Auditor {
 public:
  Auditor(const std::string& folder, const archive::Access& access)
      : folder_(folder), keys_(*access.keys), package_(folder, access.with, false) {
    result_.findings.push_back({{folder, "package"}});
  }

  PackageAudit audit() && {
    find_assets();
    if (packing_lists_ == 0) add(Kind::missing, "its asset map leads to no packing list");
    for (const Error& refusal : package_.refusals())
      add(refusal.fault() == Fault::unsupported ? Kind::note : Kind::damaged, refusal.what());
    for (const Composition& composition : package_.compositions()) audit_composition(composition);
    note_unlisted_files();
    if (is_signed_)
      add(Kind::note, "its documents are signed, and the signatures were not checked");
    return std::move(result_);
  }

 private:
  struct Asset {
    /// Empty if the file is not there.
    std::string path;
    std::optional<archive::HeaderMetadata> metadata{};
    std::vector<uint8_t> hash{};
  };

  void add(Kind kind, const std::string& cause) {
    result_.findings.front().problems.push_back({kind, std::nullopt, "", cause});
  }

  void add(const Asset& asset, Kind kind, const std::string& cause) {
    if (result_.findings.back().subject.name != asset.path)
      result_.findings.push_back({{asset.path, "asset"}});
    result_.findings.back().problems.push_back({kind, std::nullopt, "", cause});
  }

  void find_assets() {
    for (const Uuid& id : package_.own_assets()) {
      const auto [path, problem] = package_.locate(id);
      if (path.empty())
        add(Kind::missing, concat("its asset map lists the asset ", id.text(), ", ", problem));
      const Asset& asset = assets_[id] = {path, metadata_of(path)};
      const std::vector<Uuid> ids =
          asset.metadata ? asset.metadata->package_ids : std::vector<Uuid>();
      if (!ids.empty() && std::ranges::count(ids, id) == 0)
        add(asset, Kind::mismatched,
            concat("it should be the asset ", id.text(), ", but it is ", ids.front().text()));
    }
    for (const auto& [id, asset] : assets_) {
      if (archive::root_of_file(asset.path) == "PackingList") read_packing_list(asset);
    }
  }

  void read_packing_list(const Asset& file) try {
    ++packing_lists_;
    listed_.insert(file.path);
    const auto list = archive::PackingList::load(file.path);
    is_signed_ = is_signed_ || list.is_signed;
    for (const archive::PackingList::Asset& entry : list.assets)
      audit_entry(entry, fs::path(file.path).filename());
  } catch (const Error& error) {
    add(file, kind_of(error), error.what());
  }

  void audit_entry(const archive::PackingList::Asset& entry, const std::string& list) {
    const auto found = assets_.find(entry.id);
    if (found == assets_.end())
      return add(Kind::missing, concat(list, " lists the asset ", entry.id.text(),
                                       ", which the asset map does not"));
    Asset& asset = found->second;
    if (asset.path.empty()) return;
    listed_.insert(asset.path);
    std::error_code ignored;
    if (const uint64_t size = fs::file_size(asset.path, ignored); entry.size && size != entry.size)
      add(asset, Kind::mismatched,
          concat("its size is ", size, " bytes, but ", list, " has ", *entry.size));
    if (entry.hash.empty())
      return add(asset, Kind::damaged, concat(list, " has no readable hash for it"));
    if (std::exchange(asset.hash, entry.hash) != entry.hash)
      result_.hashes[asset.path].push_back({entry.algorithm, archive::to_hex(entry.hash), list});
    if (asset.metadata && asset.metadata->key_id && !keys_.contains(*asset.metadata->key_id))
      result_.keyless.insert(asset.path);
  }

  void audit_composition(const Composition& composition) {
    is_signed_ = is_signed_ || composition.is_signed;
    std::set<Uuid> needed, faulted;
    std::string list;
    for (const VirtualTrack& track : composition.tracks) {
      for (const archive::Resource& resource : track.resources) {
        const auto found = assets_.find(resource.asset);
        if (found != assets_.end()) {
          if (!faulted.contains(resource.asset) &&
              !audit_resource(composition, track, resource, found->second))
            faulted.insert(resource.asset);
        } else if (package_.locate(resource.asset).path.empty() &&
                   needed.insert(resource.asset).second) {
          list += concat(list.empty() ? "" : ", ", composition.word_for_reel(), ' ', resource.reel,
                         "'s ", track.name, ' ', resource.asset.text());
        }
      }
    }
    if (!list.empty())
      add(Kind::note, concat('\'', composition.title,
                             "' needs assets of another package, which were not checked: ", list));
  }

  /// False if it has found a fault.
  bool audit_resource(const Composition& composition, const VirtualTrack& track,
                      const archive::Resource& resource, const Asset& asset) {
    const std::string user =
        concat(composition.word_for_reel(), ' ', resource.reel, " of '", composition.title, '\'');
    const std::vector<uint8_t> hash = archive::from_base64(resource.hash);
    const bool has_other_hash =
        !hash.empty() && hash.size() == asset.hash.size() && hash != asset.hash;
    if (has_other_hash)
      add(asset, Kind::mismatched, user + " has another hash for it than the packing list");
    const uint64_t length = asset.metadata ? length_of(*asset.metadata, track, resource) : 0;
    const uint64_t end = resource.entry_point + resource.duration;
    const bool is_short = length != 0 && length < end;
    if (is_short)
      add(asset, Kind::missing,
          concat("it has ", length, " edit units, but ", user, " plays it up to ", end));
    return !has_other_hash && !is_short;
  }

  void note_unlisted_files() {
    std::vector<std::string> names;
    std::error_code error;
    const fs::path root = fs::canonical(folder_, error);
    for (fs::recursive_directory_iterator entry(root, error), end; !error && entry != end;
         entry.increment(error)) {
      const std::string name = archive::lower_case(entry->path().filename().string());
      std::error_code ignored;
      const bool is_folder = entry->is_directory(ignored);
      if (is_folder && (name.starts_with('.') || archive::is_package_folder(entry->path())))
        entry.disable_recursion_pending();
      if (is_folder || name.starts_with('.') || name.starts_with("assetmap") ||
          name.starts_with("volindex"))
        continue;
      if (!listed_.contains(fs::weakly_canonical(entry->path(), ignored)))
        names.push_back(entry->path().lexically_relative(root));
    }
    std::ranges::sort(names);
    for (const std::string& name : names) add(Kind::note, "no packing list names " + name);
  }

  std::string folder_;
  const archive::KeyRing& keys_;
  archive::Package package_;
  PackageAudit result_;
  std::map<Uuid, Asset> assets_;
  /// The packing lists, and the files that they name.
  std::set<std::string> listed_;
  unsigned packing_lists_ = 0;
  bool is_signed_ = false;
};

}  // namespace

PackageAudit audit_package(const std::string& folder, const archive::Access& access) {
  try {
    return Auditor(folder, access).audit();
  } catch (const std::runtime_error& error) {
    const archive::TrackInfo subject{folder, "package"};
    return {
        {Inventory::Audit{subject, {{kind_of(error), std::nullopt, "", error.what()}}}}, {}, {}};
  }
}

std::optional<Inventory::Audit> audit_orphans(const std::string& folder) {
  std::set<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    const std::string root =
        archive::has_extension(name, ".xml") ? archive::root_of_file(entry->path()) : "";
    if (root == "CompositionPlaylist" || root == "PackingList") names.insert(name);
  }
  if (names.empty()) return std::nullopt;
  return Inventory::Audit{
      archive::TrackInfo{folder, "package"},
      {{Kind::missing, std::nullopt, "", "it has " + *names.begin() + ", but no asset map"}}};
}

}  // namespace cudaintra::jobs
