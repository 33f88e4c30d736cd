#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <list>
#include <map>
#include <mutex>

#include "archive/thread_pool.hpp"
#include "jobs/entry_loader.hpp"
#include "jobs/file_check.hpp"
#include "jobs/processor.hpp"
#include "jobs/record.hpp"
#include "jobs/reel_hashes.hpp"
#include "jobs/turns.hpp"

namespace cudaintra::jobs {

/// Decodes tracks without a pause between them. A pool reads ahead, the caller's thread feeds the
/// ordered streams, and another takes the frames in order, has a second pool hash them, and hands
/// on their records. A file is hashed on one core, so while that is what holds the run back, the
/// next tracks are read beside it.
class Verifier {
 public:
  /// Once `stop` is set, a run ends with the frames that it has begun.
  Verifier(Processor& processor, const Inventory& inventory, const std::atomic<bool>& stop);

  /// The shares ascend. Returns where to go on, if it was stopped. Throws if the GPU or the sink
  /// fails. What is wrong with a track goes to its records.
  std::optional<Report::Resumption> run(std::span<const Share> shares, const RecordSink& sink);
  /// All of the inventory.
  std::optional<Report::Resumption> run(const RecordSink& sink);

 private:
  using Entry = VerifyEntry;
  using Entries = std::vector<Entry>;

  /// A share of a track, while it is read.
  struct Reading {
    /// Null if it cannot be opened.
    std::unique_ptr<archive::Track> track{};
    std::shared_ptr<const archive::TrackInfo> info{};
    Entry closing;
    uint64_t next_frame = 0;
    bool is_stopped = false;
  };

  std::optional<Report::Resumption> read_all(std::span<const Share> shares);
  [[nodiscard]] const Inventory::OtherFile& other_of(const Share& share) const;
  [[nodiscard]] Entries check_other(const Share& share, size_t turn,
                                    std::shared_ptr<FileHashCheck> begun) const;
  /// `tracks` come first among `shares`.
  std::optional<Report::Resumption> read_tracks(std::span<const Share> shares, size_t tracks);
  /// `info` is null, or that of the track's earlier share. It is set to the track's.
  Reading open(const Share& share, size_t turn, std::shared_ptr<const archive::TrackInfo>& info);
  /// Queues the next element. False if it has queued the closing instead.
  bool read_next(Reading& reading);
  std::shared_ptr<FileHashCheck> start_hash(const archive::TrackSource& source,
                                            Entry& opening) const;
  void queue_entry(Entry entry);
  void queue_read(std::future<Entries> read);
  void feed_oldest();
  void feed(Entry& entry);
  void feed_hash(Entry& entry);
  const Processor::Stream& stream_of(const Codec& codec);
  void rethrow_failure();
  void hand_over(std::optional<Entry> entry);

  void collect(const RecordSink& sink) noexcept;
  std::optional<Entry> take_entry();
  void await_pixels(Entry& entry);
  void conclude(Entry& entry, Turns& turns);

  Processor& processor_;
  const Inventory& inventory_;
  const std::atomic<bool>& stop_;
  EntryLoader loader_;
  /// The collecting thread's: whether a window of the current codestream has had a problem.
  bool has_bad_window_ = false;
  /// The feeding thread's: whether it has waited for a hash since it last opened a track.
  bool is_hash_behind_ = false;
  std::optional<ReelHashes> reels_;

  std::mutex mutex_;
  std::condition_variable handed_over_;
  std::map<const Codec*, Processor::Stream> streams_;
  /// An empty one ends the run.
  std::deque<std::optional<Entry>> entries_;
  std::exception_ptr failure_;

  std::deque<std::future<Entries>> reading_;
  archive::ThreadPool readers_, hashers_, checkers_;
};

}  // namespace cudaintra::jobs
