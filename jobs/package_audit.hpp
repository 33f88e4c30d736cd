// Holds a package's documents against each other, and against its files' sizes and headers.
#pragma once

#include "jobs/inventory.hpp"

namespace cudaintra::jobs {

struct PackageAudit {
  /// The package's own come first.
  std::vector<Inventory::Audit> findings;
  StoredHashes hashes;
  /// The places of encrypted files that have a hash, but no key.
  std::set<std::string> keyless;
};

PackageAudit audit_package(const std::string& folder, const archive::Access& access);

/// Empty unless the folder has a playlist or a packing list. It has no asset map.
std::optional<Inventory::Audit> audit_orphans(const std::string& folder);

}  // namespace cudaintra::jobs
