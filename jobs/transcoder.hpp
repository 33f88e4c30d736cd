#pragma once

#include <filesystem>

#include "archive/thread_pool.hpp"
#include "jobs/files.hpp"
#include "jobs/recoder.hpp"
#include "jobs/record.hpp"

namespace cudaintra::jobs {

/// Recodes classic frames as HTJ2K files, many at once. It replaces no file. Each has the checksum
/// of its source in a comment, by which a later run knows that it is done.
class Transcoder {
 public:
  struct Options {
    std::string input, output;
    archive::Access access = archive::Access();
    archive::FrameRange range{};
    /// Decode each result and its source before the result gets its name.
    bool checks = true;
    uint64_t max_pixels = kDefaultMaxPixels;
  };

  /// Throws std::runtime_error if the output cannot hold that input.
  Transcoder(Processor& processor, Options options);

  [[nodiscard]] const std::vector<archive::TrackSource>& tracks() const { return tracks_; }

  /// Throws if the GPU or the output fails. What is wrong with a frame goes to its record.
  void run(std::span<const Share> shares, const RecordSink& sink, const std::atomic<bool>& stop);

 private:
  /// One codestream, recoded or found done.
  struct Piece {
    std::filesystem::path path;
    size_t source_bytes = 0, result_bytes = 0;
    /// Not yet under its name. Null if it was found done.
    std::unique_ptr<OutputFile> draft{};
    size_t working_bytes = 0;
  };

  struct Pending {
    archive::Element element;
    std::future<std::vector<Piece>> pieces{};
  };

  void run_share(const Share& share, const RecordSink& sink, const std::atomic<bool>& stop);
  [[nodiscard]] std::filesystem::path path_of(const archive::TrackSource& source,
                                              const archive::Element& element) const;
  [[nodiscard]] std::vector<Piece> recode(const archive::Element& element,
                                          const std::filesystem::path& path, bool is_stereo);
  Piece recode(Bytes source, const std::shared_ptr<const void>& owner,
               const std::filesystem::path& path);
  [[nodiscard]] size_t most_pending() const;
  Record conclude(Pending& pending);
  Totals keep(const Piece& piece);

  Processor& processor_;
  Options options_;
  bool writes_one_file_;
  std::vector<archive::TrackSource> tracks_;
  /// Of the current track.
  unsigned elements_per_frame_ = 1;
  /// Of the largest frame so far.
  size_t working_bytes_ = 0;
  Recoder recoder_;
  unsigned threads_;
  archive::ThreadPool workers_;
};

}  // namespace cudaintra::jobs
