#pragma once

#include <future>

#include "archive/thread_pool.hpp"
#include "jobs/picture.hpp"

namespace cudaintra::jobs {

/// Turns a track's frames into pictures, and has them written on all cores.
class Extractor {
 public:
  /// Is called from any thread.
  using Writer = std::function<void(uint64_t frame, const Picture& picture)>;
  /// Is called for each frame in order, from the caller's thread. `fault` is empty if it is whole.
  using Listener =
      std::function<void(archive::FrameRange frames, bool is_written, const std::string& fault)>;

  Extractor(Processor& processor, PictureOptions options, Writer writer, Listener listener);

  /// A bad frame costs no other. Throws if the output or the GPU fails.
  void run(FrameReader& reader, const std::atomic<bool>& stop);

 private:
  struct Entry {
    archive::FrameRange frames;
    bool has_picture = false;
    size_t bytes = 0;
    std::string fault{};
    std::future<void> writing{};
  };

  void start(const CodedFrame& frame, const archive::TrackInfo& track);
  void write_oldest();
  void conclude_oldest();
  [[nodiscard]] static bool is_full(const std::deque<Entry>& entries);

  PictureOptions options_;
  Writer writer_;
  Listener listener_;
  PictureQueue queue_;
  std::deque<Entry> decoding_, writing_;
  archive::ThreadPool writers_;
};

}  // namespace cudaintra::jobs
