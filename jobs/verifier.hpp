#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>

#include "archive/thread_pool.hpp"
#include "jobs/file_check.hpp"
#include "jobs/frame_notes.hpp"
#include "jobs/framemd5.hpp"
#include "jobs/processor.hpp"
#include "jobs/report.hpp"

namespace cudaintra::jobs {

/// Decodes tracks without a pause between them. A pool reads ahead, the caller's thread feeds the
/// ordered streams, and another takes the frames in order, has a second pool hash them, and
/// reports.
class Verifier {
 public:
  /// `checksums` may be null. Once `stop` is set, the run ends with the frames that it has begun.
  Verifier(Processor& processor, Inventory& inventory, Report& report, FrameMd5File* checksums,
           const std::atomic<bool>& stop);

  /// Throws if the GPU or the output fails. What is wrong with a track goes to the report.
  void run();

 private:
  struct FrameJob;

  /// One codestream, or one thing to report, on its way.
  struct Entry {
    /// Set in the first entry of a track.
    std::optional<archive::TrackInfo> new_track{};
    std::optional<archive::FrameRange> frames{};
    /// Among the track's codestreams.
    uint64_t position = 0;
    std::string label{};
    std::vector<Problem> problems{};
    std::shared_ptr<FrameJob> job{};
    /// Set once the job is pushed.
    OrderedStream* stream = nullptr;
    std::future<Checksum> checksum{};
    std::optional<FrameTraits> traits{};
    /// The hashes of the track's file, and what this entry has read of that.
    std::shared_ptr<FileHashCheck> file_hash{};
    std::optional<std::pair<uint64_t, archive::Blob>> part{};
    /// Set in the last entry of a track that was read to its end.
    bool ends_track = false;
    uint64_t bytes = 0, checksums = 0, undecoded_frames = 0;

    void note(Problem::Kind kind, const std::string& cause);
    void note(const std::exception& error);
  };

  using Entries = std::vector<Entry>;

  void read_all();
  [[nodiscard]] Entries check_other(const Inventory::OtherFile& file) const;
  /// Returns the next frame, if it was stopped.
  std::optional<uint64_t> read_track(const archive::TrackSource& source);
  std::shared_ptr<FileHashCheck> start_hash(const archive::TrackSource& source,
                                            Entry& opening) const;
  void check_own_hashes(const std::string& path, Bytes bytes, Entry& entry) const;
  void add_codestreams(const std::shared_ptr<archive::Blob>& blob, const archive::Element& element,
                       const archive::TrackInfo& track, Entries& entries) const;
  [[nodiscard]] Entries read_element(const archive::Element& element,
                                     const archive::TrackInfo& track) const;
  void prepare(Entry& entry, const archive::TrackInfo& track) const;
  void queue_entry(Entry entry);
  void queue_read(std::future<Entries> read);
  void feed_oldest();
  void feed(Entry& entry);
  void feed_hash(Entry& entry) const;
  const Processor::Stream& stream_of(const Codec& codec);
  void rethrow_failure();
  void hand_over(std::optional<Entry> entry);

  void collect() noexcept;
  std::optional<Entry> take_entry();
  void await_pixels(Entry& entry);
  void conclude(Entry& entry);
  void conclude_checksum(Entry& entry);
  void conclude_run();
  void report(std::vector<Problem> problems);

  Processor& processor_;
  Inventory& inventory_;
  Report& report_;
  FrameMd5File* checksums_;
  const std::atomic<bool>& stop_;
  bool needs_checksums_;
  std::optional<Report::Resumption> resumption_;
  /// The collecting thread's.
  FrameNotes frame_notes_;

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
