#include "jobs/inventory.hpp"

#include <algorithm>
#include <filesystem>

#include "archive/lines.hpp"
#include "archive/mxf/header.hpp"
#include "archive/package/package.hpp"
#include "archive/sequence/names.hpp"
#include "jobs/framemd5.hpp"
#include "jobs/package_audit.hpp"

namespace cudaintra::jobs {
namespace {

namespace fs = std::filesystem;

std::string real_folder(const fs::path& folder) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(folder) / "", ignored) / "";
}

}  // namespace

bool has_no_picture(const archive::TrackSource& source) try {
  if (source.sequence || source.is_composition || !source.failure.empty() ||
      !archive::is_mxf_file(source.path()))
    return false;
  archive::FileSource file(source.path());
  const archive::MxfHeader header(file);
  return header.lacks_picture() && source.copy.empty() &&
         (source.is_listed || !header.metadata.sound.empty());
} catch (const std::runtime_error&) {
  return false;
}

Inventory::Inventory(VerifyOptions options) : VerifyOptions(std::move(options)) {
  for (const std::string& output : {framemd5, page}) {
    refuse_to_replace(against, output);
    for (const std::string& path : paths) refuse_to_replace(path, output);
  }
  if (!against.empty()) read_list(against);
  for (const std::string& path : paths) add_path(path);
  sort_out_tracks();
  if (!hashes.empty() && (range.first > 0 || range.last != archive::FrameRange{}.last)) {
    notes.emplace_back("with --frames, no file's hash is checked");
    hashes.clear();
    manifest.clear();
  }
  add_other_listed_files();
}

void Inventory::read_list(const std::string& path) try {
  const std::vector<uint8_t> bytes = read_file(path);
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const std::vector<std::string_view> lines = archive::lines_of(text);
  if (text.find(kFrameMd5Signature) != std::string_view::npos ||
      text.find("#tb ") != std::string_view::npos) {
    frame_list.emplace(path, lines);
    return;
  }
  hashes = read_manifest(path, lines);
  manifest = path;
  if (hashes.empty()) fail(Fault::damaged, "it holds no checksum");
} catch (const Error& error) {
  fail(error.fault(), "the list ", path, " cannot be used: ", error.what());
}

void Inventory::add_path(const std::string& path) {
  std::error_code ignored;
  if (fs::is_fifo(path, ignored) || fs::is_socket(path, ignored)) {
    tracks.push_back({.name = path,
                      .access = access,
                      .checks_structure = true,
                      .copy = spools_.emplace_back(path).path()});
    return;
  }
  std::vector<std::string> folders;
  std::vector<archive::TrackSource> found = archive::find_tracks(path, access, &folders);
  const size_t audited = audits.size();
  if (found.front().is_composition) add_package(path);
  for (const std::string& folder : folders) add_folder(folder);
  if (found.front().is_empty_folder && audits.size() > audited) return;
  for (archive::TrackSource& source : found) {
    source.checks_structure = true;
    tracks.push_back(std::move(source));
  }
}

void Inventory::add_folder(const std::string& folder) {
  if (archive::is_package_folder(folder)) return add_package(folder);
  const std::string place = real_folder(folder);
  if (std::ranges::any_of(packages_,
                          [&](const std::string& package) { return place.starts_with(package); }))
    return;
  if (auto orphans = audit_orphans(folder)) audits.push_back(std::move(*orphans));
}

void Inventory::add_package(const std::string& location) {
  std::error_code ignored;
  const fs::path folder = fs::is_directory(location, ignored)
                              ? fs::path(location)
                              : fs::absolute(location).parent_path();
  if (!archive::is_package_folder(folder) || !packages_.insert(real_folder(folder)).second) return;
  PackageAudit audit = audit_package(folder, access);
  std::ranges::move(audit.findings, std::back_inserter(audits));
  for (auto& [place, stored] : audit.hashes)
    std::ranges::move(stored, std::back_inserter(hashes[place]));
  keyless_.merge(audit.keyless);
}

// A folder's QuickTime files are often previews, in another codec.
bool Inventory::passes_over(const archive::TrackSource& source) try {
  if (source.is_listed && !source.sequence && archive::has_extension(source.name, ".mov"))
    archive::open_track(source, {});
  return false;
} catch (const std::runtime_error& error) {
  notes.push_back(concat(source.name, " was not decoded: ", error.what()));
  return true;
}

void Inventory::sort_out_tracks() {
  std::erase_if(tracks, [this](const archive::TrackSource& source) {
    if (passes_over(source)) return true;
    const bool lacks_key =
        !source.sequence && !source.is_composition && keyless_.contains(place_of(source.name));
    if (!lacks_key && !has_no_picture(source)) return false;
    others.push_back({source.name, lacks_key});
    return true;
  });
}

// A manifest may also list what the user has not asked about.
void Inventory::add_other_listed_files() {
  std::set<std::string> taken, folders = packages_;
  for (const OtherFile& file : others) taken.insert(place_of(file.path));
  for (const archive::TrackSource& source : tracks) {
    if (hashes.empty() || source.is_composition) continue;
    for (size_t i = 0; source.sequence && i < source.sequence->files.size(); ++i)
      taken.insert(place_of(source.sequence->path(i)));
    taken.insert(place_of(source.name));
  }
  for (std::error_code ignored; const std::string& path : paths) {
    if (fs::is_directory(path, ignored)) folders.insert(real_folder(path));
  }
  size_t beyond = 0;
  for (const auto& entry : hashes) {
    const std::string& place = entry.first;
    if (taken.contains(place)) continue;
    const bool is_asked = std::ranges::any_of(
        folders, [&](const std::string& folder) { return place.starts_with(folder); });
    is_asked ? others.push_back({place, keyless_.contains(place)}) : static_cast<void>(++beyond);
  }
  if (beyond > 0)
    notes.push_back(
        concat(manifest, " also lists files that lie elsewhere and were not checked: ", beyond));
}

}  // namespace cudaintra::jobs
