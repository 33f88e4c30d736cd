// Shows a batch's stages to profilers, and times them on the device.
#pragma once

#include <array>

#include "cuda/runtime/handles.hpp"

namespace cudaintra::cuda {

/// In the order in which they run. The first two are on the entropy stream.
enum class Stage : uint8_t { upload, entropy, transform, output };

/// An NVTX range on this thread. It does nothing without a profiler.
class TraceRange {
 public:
  explicit TraceRange(const char* name);
  explicit TraceRange(Stage stage);
  ~TraceRange();
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
};

/// Times one batch's stages with events. Its calls need the context to be current.
class StageClock {
 public:
  /// One that is not on does nothing.
  StageClock(const Context& context, bool is_on);

  void start(Stage stage, cudaStream_t stream);
  void stop(Stage stage, cudaStream_t stream);
  /// Adds the times, once the batch is done.
  void read(Counts& counts);

 private:
  struct Watch {
    Event start, stop;
    bool has_run = false;
  };

  std::array<Watch, 4> watches_;
};

}  // namespace cudaintra::cuda
