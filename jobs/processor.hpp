#pragma once

#include <memory>
#include <string>

#include "codec/base/host_pool.hpp"
#include "codec/codec.hpp"
#include "codec/engine/bulk_queue.hpp"
#include "codec/engine/ordered_stream.hpp"
#include "cuda/cuda.hpp"

namespace cudaintra::jobs {

/// Where a job decodes and encodes.
class Processor {
 public:
  enum class Choice : uint8_t { cpu, gpu, gpu_if_usable };

  Processor(Choice choice, int device, const Log& log);

  struct Stream {
    std::unique_ptr<OrderedStream> frames;
    /// As the backend's method of that name.
    bool can_check_only = false;
  };

  /// These throw if a GPU was asked for and cannot be used.
  Stream open_stream(const Codec& codec);
  std::unique_ptr<BulkQueue> open_queue(const Codec& codec);
  /// For a j2k::CodingJob.
  std::unique_ptr<BulkQueue> open_coding_queue();
  [[nodiscard]] bool is_gpu() const { return context_ != nullptr; }
  /// The GPU's name, or "CPU". Settled by the first stream.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] const Log& log() const { return limits_.log; }
  /// For coded frames and for pixels. Pinned, once a stream is on a GPU.
  [[nodiscard]] HostPool& memory() const { return *memory_; }

 private:
  /// With no codec, the backend that writes HTJ2K.
  std::unique_ptr<Backend> make_backend(const Codec* codec);
  std::unique_ptr<Backend> make_gpu_backend(const Codec* codec);

  Choice choice_;
  int device_;
  Limits limits_;
  std::shared_ptr<cuda::Context> context_;
  std::shared_ptr<HostPool> memory_ = std::make_shared<HostPool>();
};

}  // namespace cudaintra::jobs
