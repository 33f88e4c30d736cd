#pragma once

#include "codec/engine/decode_job.hpp"
#include "cuda/runtime/device_runner.hpp"

namespace cudaintra::cuda {

/// What the runners of every decoder share.
class DecodeRunner : public DeviceRunner {
 protected:
  DecodeRunner(const Resources& resources, TaskGroup& workers)
      : DeviceRunner(resources, "decoding"), workers_(workers) {}

  /// Holds back the pixel stream until earlier readers of the batch's destinations are done.
  void fence_destinations(Jobs batch) {
    for (const Job* job : batch) {
      const Destination& destination = job->as<DecodeJob>().destination;
      if (destination.on_device) wait_for_caller(destination.ready, destination.readers);
    }
  }

  TaskGroup& workers_;
};

}  // namespace cudaintra::cuda
