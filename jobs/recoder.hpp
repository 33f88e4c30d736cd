#pragma once

#include "codec/j2k/encode/transcoding.hpp"
#include "jobs/processor.hpp"

namespace cudaintra::jobs {

/// Recodes classic codestreams as HTJ2K, for any number of threads at once. Its calls throw Error.
class Recoder {
 public:
  /// With `checks`, a result is decoded and compared with its source.
  Recoder(Processor& processor, bool checks, uint64_t max_pixels);

  /// `owner` keeps the source alive.
  std::shared_ptr<const j2k::TranscodeJob> recode(Bytes source, std::shared_ptr<const void> owner,
                                                  j2k::Wrapping wrapping, std::string comment);

 private:
  void check(const std::shared_ptr<const j2k::TranscodeJob>& recoded);

  HostPool& memory_;
  uint64_t max_pixels_;
  std::unique_ptr<BulkQueue> coder_, decoder_;
};

}  // namespace cudaintra::jobs
