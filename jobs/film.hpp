#pragma once

#include <mutex>

#include "archive/thread_pool.hpp"
#include "jobs/frame_reader.hpp"

namespace cudaintra::jobs {

/// The pictures of a file, a folder or a package, by number. A folder's tracks follow each other.
/// Each field of an interlaced frame is a picture, and of two eyes the left is read. Thread-safe.
class Film {
 public:
  struct Coded {
    /// Empty if there is none to be had. `damage` then says why.
    CodedFrame::Codestream codestream{};
    std::string damage{};
  };

  /// Throws std::runtime_error.
  Film(const std::string& path, const archive::Access& access);

  /// Of the first track. The others have the same colours and fields.
  [[nodiscard]] const archive::TrackInfo& info() const { return info_; }
  [[nodiscard]] uint64_t size() const { return frames_ * fields(); }
  /// Each number is below `size`. Reads on several threads.
  std::vector<Coded> read(std::span<const uint64_t> numbers);

 private:
  struct Reel {
    archive::TrackSource source;
    uint64_t start = 0;
    /// By frame, for a track that can only be walked from its start.
    std::vector<archive::Element> elements{};
  };

  [[nodiscard]] unsigned fields() const { return info_.has_fields ? 2 : 1; }
  void add(const archive::TrackSource& source);
  archive::Element find(uint64_t frame, unsigned index);
  Coded load(const archive::Element& element, unsigned codestream);

  std::vector<Reel> reels_;
  archive::TrackInfo info_;
  uint64_t frames_ = 0;
  std::shared_ptr<HostPool> memory_ = std::make_shared<HostPool>();

  /// Guards the track that was read last, and the element that it gave last.
  std::mutex mutex_;
  const Reel* reel_ = nullptr;
  std::unique_ptr<archive::Track> track_;
  archive::Element last_;
  archive::ThreadPool readers_{archive::kReadThreads, {}};
};

}  // namespace cudaintra::jobs
