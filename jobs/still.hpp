#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "archive/byte_source.hpp"
#include "codec/engine/decode_job.hpp"
#include "jobs/processor.hpp"

namespace cudaintra::jobs {

/// One frame, as its codestream's components. Its calls throw Error.
class Still {
 public:
  /// Reads the headers of the frame, which lies in the file.
  Still(const archive::Blob& file, Bytes frame, const DecodeOptions& options);

  [[nodiscard]] const Codec& codec() const;
  void decode(Processor& processor);

  // Once it is decoded.
  [[nodiscard]] const std::string& damage() const { return job_->damage; }
  /// Writes STEM_0.pgx, STEM_1.pgx and so on, unless one of them is the input.
  void write_components(std::string_view stem, const std::string& input) const;
  /// Only if the codec has `raw_pixels`.
  void write_raw_pixels(const std::string& path) const;

 private:
  struct ComponentsJob final : DecodeJob {
    archive::Blob file;
    std::vector<std::vector<int32_t>> samples;
  };

  std::shared_ptr<ComponentsJob> job_ = std::make_shared<ComponentsJob>();
};

}  // namespace cudaintra::jobs
