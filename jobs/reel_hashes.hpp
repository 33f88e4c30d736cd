// Lets a composition's picture files be hashed from the reads that decode them.
#pragma once

#include "jobs/inventory.hpp"
#include "jobs/record.hpp"

namespace cudaintra::jobs {

/// Such a file is still one of the inventory's others, which is where its findings go.
class ReelHashes {
 public:
  /// It follows only the files that the shares have beside their composition.
  ReelHashes(const Inventory& inventory, std::span<const Share> shares,
             const std::atomic<bool>& stop, const Log& log);

  /// A composition's are cut where it first uses a file, so that files can be read side by side.
  [[nodiscard]] const std::vector<Share>& shares() const { return shares_; }
  /// Null if the file is not followed. The path is as the package gives it.
  [[nodiscard]] std::shared_ptr<FileHashCheck> of(const std::string& path) const;

 private:
  void cut(Share share, const std::set<std::string>& others);

  const Inventory& inventory_;
  const std::atomic<bool>& stop_;
  Log log_;
  std::vector<Share> shares_;
  std::map<std::string, std::shared_ptr<FileHashCheck>> checks_;
};

}  // namespace cudaintra::jobs
