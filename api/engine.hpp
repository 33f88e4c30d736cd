#pragma once

#include <array>
#include <mutex>
#include <string_view>

#include "api/shape.hpp"
#include "codec/base/process.hpp"
#include "codec/codecs.hpp"
#include "codec/engine/bulk_queue.hpp"
#include "cuda/interop.hpp"

namespace cudaintra::api {

/// Null after the last.
const char* counter_name(size_t index);

/// A decoder or an encoder: a bulk queue for each codec, and one for writing HTJ2K, on one
/// processor.
class Engine {
 public:
  /// Throws InvalidArgument or Error.
  explicit Engine(const cudaintra_decoder_options& options);

  /// In a child of `fork`, nothing else may be called, not even the destructor.
  [[nodiscard]] bool is_inherited() const { return !birthplace_.is_here(); }

  /// These start it on first use, and throw Error.
  BulkQueue& queue(const Codec& codec) { return queue_at(index_of(codec)); }
  BulkQueue& coding_queue() { return queue_at(kCodecs.size()); }
  /// Null on the CPU.
  [[nodiscard]] cuda::Interop* interop() const { return interop_.get(); }
  TaskGroup& readers() { return readers_; }
  /// Throws InvalidArgument.
  [[nodiscard]] uint64_t counter(std::string_view name) const;

 private:
  BulkQueue& queue_at(size_t index);
  [[nodiscard]] std::unique_ptr<Backend> make_backend(size_t index) const;

  Birthplace birthplace_;
  /// For its log.
  cudaintra_decoder_options options_;
  Limits limits_;
  std::shared_ptr<cuda::Context> context_;
  std::unique_ptr<cuda::Interop> interop_;
  TaskGroup readers_;
  mutable std::mutex mutex_;
  std::array<std::unique_ptr<BulkQueue>, kCodecs.size() + 1> queues_;
};

}  // namespace cudaintra::api
