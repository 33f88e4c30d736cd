#include "gst/common/gpu_failure.hpp"

#include <mutex>

#include "codec/base/process.hpp"
#include "gst/common/messages.hpp"

namespace cudaintra::gst {
namespace {

struct GpuFailure {
  std::mutex mutex;
  std::string reason, reported;
};

}  // namespace

void note_gpu_failure(std::string reason) {
  auto& failure = per_process<GpuFailure>();
  const std::scoped_lock lock(failure.mutex);
  failure.reason = std::move(reason);
}

void report_gpu_failure(GstElement* element) {
  auto& failure = per_process<GpuFailure>();
  std::unique_lock lock(failure.mutex);
  if (failure.reason == failure.reported) return;
  failure.reported = failure.reason;
  const std::string text = "Decoding on the CPU, since the GPU cannot be used: " + failure.reason;
  lock.unlock();
  post_warning(element, text);
}

}  // namespace cudaintra::gst
