#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>

#include "archive/thread_pool.hpp"
#include "jobs/file_check.hpp"
#include "jobs/processor.hpp"
#include "jobs/record.hpp"

namespace cudaintra::jobs {

/// Decodes tracks without a pause between them. A pool reads ahead, the caller's thread feeds the
/// ordered streams, and another takes the frames in order, has a second pool hash them, and hands
/// on their records.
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
  struct FrameJob;

  /// A record on its way.
  struct Entry : Record {
    Entry(Record record = {}) : Record(std::move(record)) {}  // NOLINT(*-explicit-*)

    std::shared_ptr<FrameJob> job;
    /// Set once the job is pushed.
    OrderedStream* stream = nullptr;
    std::future<Checksum> hashing;
    /// The hashes of the track's file, and what this entry has read of that.
    std::shared_ptr<FileHashCheck> file_hash;
    std::optional<std::pair<uint64_t, archive::Blob>> part;
    /// It is a later window of the codestream of the entry before.
    bool continues = false;
  };

  using Entries = std::vector<Entry>;

  std::optional<Report::Resumption> read_all(std::span<const Share> shares);
  [[nodiscard]] Entries check_other(size_t subject) const;
  /// Returns the next frame, if it was stopped.
  std::optional<uint64_t> read_track(const Share& share);
  std::shared_ptr<FileHashCheck> start_hash(const archive::TrackSource& source,
                                            Entry& opening) const;
  void check_own_hashes(const std::string& path, Bytes bytes, Entry& entry) const;
  void add_codestreams(const std::shared_ptr<archive::Blob>& blob, const archive::Element& element,
                       const archive::TrackInfo& track, Entries& entries) const;
  [[nodiscard]] Entries read_element(const archive::Element& element,
                                     const archive::TrackInfo& track) const;
  /// For the last entry's codestream. A large one adds entries.
  void prepare(const archive::TrackInfo& track, Entries& entries) const;
  void prepare_output(FrameJob& job, ImageInfo image, const archive::TrackInfo& track) const;
  void queue_entry(Entry entry);
  void queue_read(std::future<Entries> read);
  void feed_oldest();
  void feed(Entry& entry);
  void feed_hash(Entry& entry) const;
  const Processor::Stream& stream_of(const Codec& codec);
  void rethrow_failure();
  void hand_over(std::optional<Entry> entry);

  void collect(const RecordSink& sink) noexcept;
  std::optional<Entry> take_entry();
  void await_pixels(Entry& entry);
  void conclude(Entry& entry, const RecordSink& sink);

  Processor& processor_;
  const Inventory& inventory_;
  const std::atomic<bool>& stop_;
  bool needs_checksums_;
  /// The collecting thread's: whether a window of the current codestream has had a problem.
  bool has_bad_window_ = false;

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
