// Turns a track's elements into what `verify` decodes and reports.
#pragma once

#include <future>

#include "codec/engine/decode_job.hpp"
#include "codec/engine/ordered_stream.hpp"
#include "jobs/inventory.hpp"
#include "jobs/record.hpp"

namespace cudaintra::jobs {

struct FrameJob : DecodeJob {
  std::shared_ptr<archive::Blob> element;
  HostPool::Block memory;
  /// The planes, end to end.
  std::span<uint8_t> pixels;

  void allocate(HostPool& pool);
  Checksum checksum();
};

/// A record on its way.
struct VerifyEntry : Record {
  VerifyEntry(Record record = {}) : Record(std::move(record)) {}  // NOLINT(*-explicit-*)

  std::shared_ptr<FrameJob> job;
  /// Set once the job is pushed.
  OrderedStream* stream = nullptr;
  std::future<Checksum> hashing;
  /// The hashes of the track's file, and what this entry has read of that.
  std::shared_ptr<FileHashCheck> file_hash;
  std::optional<std::pair<uint64_t, archive::Blob>> part;
  /// It is a later window of the codestream of the entry before.
  bool continues = false;
  /// The index of its share, and whether it is that one's last.
  size_t turn = 0;
  bool is_last = false;
};

class EntryLoader {
 public:
  using Entry = VerifyEntry;
  using Entries = std::vector<Entry>;

  EntryLoader(const Inventory& inventory, HostPool& memory)
      : inventory_(inventory), memory_(memory) {}

  /// At least one. With `keeps_stored`, the first has its `part`. Callable from any thread.
  [[nodiscard]] Entries load(const archive::Element& element, const archive::TrackInfo& track,
                             bool keeps_stored) const;

 private:
  void check_own_hashes(const std::string& path, Bytes bytes, Entry& entry) const;
  void add_codestreams(const std::shared_ptr<archive::Blob>& blob, const archive::Element& element,
                       const archive::TrackInfo& track, Entries& entries) const;
  /// For the last entry's codestream. A large one adds entries.
  void prepare(const archive::TrackInfo& track, Entries& entries) const;
  void prepare_output(FrameJob& job, ImageInfo image, const archive::TrackInfo& track) const;

  const Inventory& inventory_;
  HostPool& memory_;
};

}  // namespace cudaintra::jobs
