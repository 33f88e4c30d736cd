#include "jobs/file_check.hpp"

#include <algorithm>
#include <filesystem>

#include "archive/mxf/integrity.hpp"

namespace cudaintra::jobs {
namespace {

void add(FileFindings& findings, Problem::Kind kind, const std::string& cause) {
  findings.audit.problems.push_back({kind, std::nullopt, "", cause});
}

void check_mxf(const Inventory& inventory, const Inventory::OtherFile& other,
               FileFindings& findings) {
  const auto damaged = [&](const std::string& cause) {
    if (!cause.empty()) add(findings, Problem::Kind::damaged, cause);
  };
  const auto file = std::make_shared<archive::FileSource>(other.path);
  const archive::MxfHeader header(*file);
  const archive::HeaderMetadata& metadata = header.metadata;
  const bool is_sound = header.lacks_picture() && !metadata.sound.empty();
  if (is_sound) findings.audit.subject.kind = "sound";
  damaged(header.damage);
  damaged(check_footer(*file, header));
  if (is_sound)
    check_sound(file, header, other.lacks_key ? nullptr : inventory.access.keys.get(), damaged);
  if (!other.lacks_key) return;
  findings.undecoded_frames = metadata.picture ? metadata.duration : 0;
  add(findings, Problem::Kind::note,
      concat("it was not decoded, since no key was given for the key id ",
             metadata.key_id.value_or(archive::Uuid{}).text()));
}

}  // namespace

Hashes hashes_of(const Inventory& inventory, const std::string& path) {
  const auto found =
      inventory.hashes.empty() ? inventory.hashes.end() : inventory.hashes.find(place_of(path));
  return found != inventory.hashes.end() ? found->second : Hashes();
}

std::optional<Problem> check_listing(const Inventory& inventory, const Hashes& hashes) {
  if (inventory.manifest.empty() ||
      std::ranges::count(hashes, inventory.manifest, &StoredHash::source) > 0)
    return std::nullopt;
  return Problem{Problem::Kind::mismatched, std::nullopt, "",
                 "it is extra: " + inventory.manifest + " does not list it"};
}

FileFindings check_file(const Inventory& inventory, const Inventory::OtherFile& file,
                        std::shared_ptr<FileHashCheck> begun, const std::atomic<bool>& stop,
                        const Log& log) {
  FileFindings findings{{{file.path, "asset"}}};
  const Hashes hashes = hashes_of(inventory, file.path);
  if (std::error_code ignored;
      !hashes.empty() &&
      !std::filesystem::exists(std::filesystem::symlink_status(file.path, ignored))) {
    add(findings, Problem::Kind::missing, hashes.front().source + " lists it, but it is not there");
    return findings;
  }
  try {
    // This comes first, since it reads in order and leaves the file in the cache.
    if (!hashes.empty()) {
      if (!begun) begun = std::make_shared<FileHashCheck>(file.path, hashes, stop, log);
      for (const std::string& cause : begun->finish())
        add(findings, Problem::Kind::mismatched, cause);
      findings.checksums = 1;
    }
    if (!archive::is_mxf_file(file.path) || stop) return findings;
    if (const auto extra = check_listing(inventory, hashes))
      findings.audit.problems.push_back(*extra);
    check_mxf(inventory, file, findings);
  } catch (const std::exception& error) {
    add(findings, kind_of(error), cause_of(error));
  }
  return findings;
}

}  // namespace cudaintra::jobs
