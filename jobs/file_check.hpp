// The checks of a file that gives no picture.
#pragma once

#include "jobs/inventory.hpp"

namespace cudaintra::jobs {

struct FileFindings {
  Inventory::Audit audit;
  uint64_t checksums = 0, undecoded_frames = 0;
};

/// Its hashes, and if it is MXF its structure and its sound. Callable from any thread. `begun`
/// is null, or has hashed some of the file.
FileFindings check_file(const Inventory& inventory, const Inventory::OtherFile& file,
                        std::shared_ptr<FileHashCheck> begun, const std::atomic<bool>& stop,
                        const Log& log);

/// Empty unless the inventory has a manifest, which does not list the file.
std::optional<Problem> check_listing(const Inventory& inventory, const Hashes& hashes);
Hashes hashes_of(const Inventory& inventory, const std::string& path);

}  // namespace cudaintra::jobs
