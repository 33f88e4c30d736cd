// A picture as HTJ2K.
#pragma once

#include "codec/j2k/encode/encoder_plan.hpp"
#include "codec/j2k/encode/step_search.hpp"

namespace cudaintra::j2k {

struct EncodeJob : CodingJob {
  [[nodiscard]] size_t input_bytes() const final { return plan->picture_bytes(); }
  [[nodiscard]] size_t working_bytes() const final { return plan->list().bytes(); }

  std::shared_ptr<const EncoderPlan> plan;
  /// As the plan's format has them. Addresses and pitches are multiples of a sample's size.
  std::vector<Plane> planes;
  bool on_device = false;
  /// Device memory is read after the work queued so far on this CUDA stream, or up to that event
  /// if it is set.
  void* writers = nullptr;
  void* ready = nullptr;
};

class PictureEncoding final : public FrameCoding {
 public:
  /// The plan must outlive it.
  explicit PictureEncoding(const EncoderPlan& plan);

  [[nodiscard]] const BlockList& list() const override { return plan_.list(); }
  void take(std::span<const BlockLengths> lengths) override;

 private:
  void make_trial();
  [[nodiscard]] uint64_t extrapolate(std::span<const BlockLengths> lengths) const;

  const EncoderPlan& plan_;
  std::optional<StepSearch> search_;
  Quantizer::Steps steps_;
};

}  // namespace cudaintra::j2k
