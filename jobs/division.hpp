// Splits a job among workers, and puts their records together as one worker would have made them.
#pragma once

#include "jobs/inventory.hpp"
#include "jobs/record.hpp"

namespace cudaintra::jobs {

/// A job's tracks and other files.
class Subjects {
 public:
  /// The arguments must outlive this.
  explicit Subjects(const Inventory& inventory);
  Subjects(std::span<const archive::TrackSource> tracks, archive::FrameRange range)
      : tracks_(tracks), range_(range) {}

  [[nodiscard]] size_t size() const {
    return tracks_.size() + (inventory_ != nullptr ? inventory_->others.size() : 0);
  }
  /// Equal where two machines see the same names.
  [[nodiscard]] std::string identity() const;
  /// Differs if the shares would mean other work: other files, or files that have changed.
  [[nodiscard]] std::string fingerprint(std::span<const Share> shares) const;
  /// Opens a track. One that cannot be opened, and another file, have only a name.
  [[nodiscard]] archive::TrackInfo info(size_t subject) const;
  /// A file with a stored hash is read in order, by one worker.
  [[nodiscard]] bool is_divisible(size_t subject) const;
  [[nodiscard]] archive::FrameRange range() const { return range_; }
  [[nodiscard]] bool is_track(size_t subject) const { return subject < tracks_.size(); }

 private:
  [[nodiscard]] const std::string& name(size_t subject) const;
  [[nodiscard]] std::vector<std::string> files(const Share& share) const;

  std::span<const archive::TrackSource> tracks_;
  archive::FrameRange range_;
  const Inventory* inventory_ = nullptr;
};

class Division {
 public:
  /// What one worker is given at a time.
  struct Part {
    std::vector<Share> shares;
    /// A guess, for showing progress.
    uint64_t frames = 0;
  };

  /// Opens each track. The subjects must outlive this.
  explicit Division(const Subjects& subjects);

  [[nodiscard]] uint64_t frames() const;
  /// In order, each of about so many frames where its tracks allow.
  [[nodiscard]] std::vector<Part> parts(uint64_t frames) const;
  /// Takes each part's records in turn.
  void merge(std::vector<Record> records, const RecordSink& sink);

 private:
  const Subjects& subjects_;
  std::vector<archive::TrackInfo> infos_;
  TrackEnds ends_;
  /// The last subject that has had what is told only once.
  std::optional<size_t> told_;
};

}  // namespace cudaintra::jobs
