#pragma once

#include <algorithm>
#include <list>

#include "archive/mxf/errors.hpp"
#include "archive/package/package.hpp"

namespace cudaintra::archive {

/// The few assets of a track that were used last, open. An edit may go back and forth between them.
template <typename Opened>
class AssetCache {
 public:
  struct Entry {
    Uuid asset;
    /// Null if it cannot be opened, which costs only its own part of the film.
    std::unique_ptr<Opened> opened{};
    std::string failure{};
  };

  /// `open(path)` makes it if need be. A KeyError passes through, with the reel's name before it.
  template <typename Open>
  Entry& get(const Package& package, const Resource& resource, const std::string& name,
             const Open& open) {
    const auto found = std::ranges::find(entries_, resource.asset, &Entry::asset);
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
      return entries_.front();
    }
    Entry entry{resource.asset};
    try {
      entry.opened = open(package.locate(resource.asset).path);
    } catch (const KeyError& error) {
      throw KeyError(concat(name, ": ", error.what()));
    } catch (const std::runtime_error& error) {
      entry.failure = concat(name, ": ", error.what());
    }
    if (entries_.size() == kMostOpen) entries_.pop_back();
    return entries_.emplace_front(std::move(entry));
  }

 private:
  static constexpr size_t kMostOpen = 4;

  std::list<Entry> entries_;
};

}  // namespace cudaintra::archive
