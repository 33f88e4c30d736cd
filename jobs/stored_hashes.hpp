// Checksums of whole files, from packing lists and from manifests.
#pragma once

#include <atomic>
#include <deque>
#include <map>

#include "archive/thread_pool.hpp"
#include "jobs/digest.hpp"
#include "jobs/report.hpp"

namespace cudaintra::jobs {

struct StoredHash {
  /// By OpenSSL's name, and in lower-case hexadecimal.
  std::string algorithm, value;
  /// The list's path.
  std::string source;
};

using Hashes = std::vector<StoredHash>;

/// One name for a file, however its folder was reached.
std::string place_of(const std::string& path);

/// By place.
using StoredHashes = std::map<std::string, Hashes>;

/// The lines of `md5sum`, `sha256sum` and their kin, as in a BagIt manifest. Paths count from the
/// list's folder, or else from the current one. Throws Error.
StoredHashes read_manifest(const std::string& path, std::span<const std::string_view> lines);

class HashCheck {
 public:
  /// Throws std::runtime_error.
  explicit HashCheck(Hashes hashes);
  void add(Bytes part);
  /// A cause for each that differs.
  std::vector<std::string> finish();

 private:
  Hashes hashes_;
  std::vector<Digest> digests_;
};

/// Hashes a file on a thread of its own, from the parts that others have read. It reads only what
/// lies between them.
class FileHashCheck {
 public:
  /// Throws std::runtime_error. `stop` makes it give up.
  FileHashCheck(const std::string& path, Hashes hashes, const std::atomic<bool>& stop,
                const Log& log);

  /// A part that lies behind what is hashed is passed over. Blocks while too many wait, and then
  /// returns true.
  bool add(uint64_t offset, archive::Blob part);
  /// As HashCheck's. Throws std::runtime_error if the file could not be read.
  std::vector<std::string> finish();

 private:
  void read_until(uint64_t end);

  const std::atomic<bool>& stop_;
  archive::FileSource file_;
  HashCheck check_;
  uint64_t hashed_ = 0;
  std::vector<uint8_t> buffer_;
  std::deque<std::future<void>> pending_;
  archive::ThreadPool thread_;
};

}  // namespace cudaintra::jobs
