#pragma once

#include <optional>

#include "codec/j2k/encode/encoding.hpp"
#include "codec/j2k/encode/transcoding.hpp"
#include "cuda/j2k/uploaded_plan.hpp"

namespace cudaintra::cuda {

/// A prepared CodingJob, and its part of a bundle.
class CodingFrame final : public Job::Work {
 public:
  CodingFrame(const j2k::EncodeJob& job, std::shared_ptr<BundleMemory> shared,
              const Context& context);
  /// `plan` must last until the bundle is staged. Throws Error.
  CodingFrame(const j2k::TranscodeJob& job, j2k::Plan& plan, std::shared_ptr<BundleMemory> shared,
              const Context& context);

  static CodingFrame& of(const Job* job) { return static_cast<CodingFrame&>(*job->work); }

  // Once the bundle is staged.
  /// As the coding's list asks.
  [[nodiscard]] uint8_t* memory() const { return memory_.in(bundle->tail_memory()); }
  /// The picture's, on the device.
  [[nodiscard]] std::vector<Plane> planes() const;
  [[nodiscard]] j2k::BlockPass pass(const float* scales) const {
    return coding->pass(blocks_.in(bundle->upload_memory()), memory(), scales, lengths);
  }

  const std::unique_ptr<j2k::FrameCoding> coding;
  const std::shared_ptr<BundleMemory> bundle;
  /// One of these is set.
  const j2k::EncodeJob* picture = nullptr;
  std::optional<UploadedPlan> classic;
  /// On the device, among those of its batch.
  j2k::BlockLengths* lengths = nullptr;

 private:
  CodingFrame(std::unique_ptr<j2k::FrameCoding> own, std::shared_ptr<BundleMemory> shared);

  Slot<j2k::BlockToCode> blocks_;
  Slot<uint8_t> memory_;
  /// Of a picture in host memory, each with its pitch on the device.
  std::vector<std::pair<BundleMemory::Input, size_t>> uploaded_;
};

}  // namespace cudaintra::cuda
