#include "jobs/reel_hashes.hpp"

#include "archive/package/timeline.hpp"
#include "jobs/file_check.hpp"

namespace cudaintra::jobs {
namespace {

/// Each stays open, with a thread, until the last track is read.
constexpr size_t kMostFollowed = 64;

}  // namespace

ReelHashes::ReelHashes(const Inventory& inventory, std::span<const Share> shares,
                       const std::atomic<bool>& stop, const Log& log)
    : inventory_(inventory), stop_(stop), log_(log) {
  const size_t tracks = inventory.tracks.size();
  std::set<std::string> others;
  for (const Share& share : shares) {
    if (share.subject >= tracks) others.insert(inventory.others.at(share.subject - tracks).path);
  }
  for (const Share& share : shares) {
    const bool is_composition =
        share.subject < tracks && inventory.tracks[share.subject].is_composition;
    is_composition && !others.empty() ? cut(share, others) : shares_.push_back(share);
  }
}

void ReelHashes::cut(Share share, const std::set<std::string>& others) {
  try {
    for (const auto& [frame, path] : archive::first_uses(inventory_.tracks[share.subject])) {
      const Hashes hashes = hashes_of(inventory_, path);
      if (hashes.empty() || !others.contains(path) || checks_.size() == kMostFollowed) continue;
      checks_.emplace(path, std::make_shared<FileHashCheck>(path, hashes, stop_, log_));
      if (frame <= share.frames.first || frame > share.frames.last) continue;
      shares_.push_back({share.subject, {share.frames.first, frame - 1}});
      share.frames.first = frame;
    }
  } catch (const std::runtime_error& error) {
    // Whoever opens it next reports that.
    LOG_AT(log_, info, "input: further picture files are hashed by themselves; ", error.what());
  }
  shares_.push_back(share);
}

std::shared_ptr<FileHashCheck> ReelHashes::of(const std::string& path) const {
  const auto found = checks_.find(path);
  return found != checks_.end() ? found->second : nullptr;
}

}  // namespace cudaintra::jobs
