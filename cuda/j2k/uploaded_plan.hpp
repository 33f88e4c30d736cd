#pragma once

#include "cuda/j2k/block_launch.hpp"
#include "cuda/runtime/bundle_memory.hpp"

namespace cudaintra::cuda {

/// What the block kernels need of a plan, as part of a bundle.
class UploadedPlan {
 public:
  /// `plan` must last until the bundle is staged.
  UploadedPlan(const j2k::Plan& plan, BundleMemory& bundle, const Context& context)
      : census_(BlockCensus::of(plan)),
        codestream_(bundle.add_input(context, plan.codestream)),
        chunks_(bundle.upload.add(plan.chunks)),
        blocks_(bundle.upload.add(plan.blocks)),
        subbands_(bundle.upload.add(plan.subbands)) {}

  [[nodiscard]] const BlockCensus& census() const { return census_; }

  /// Once the bundle is staged.
  [[nodiscard]] j2k::FrameView view(const BundleMemory& bundle, uint8_t* coefficients) const {
    uint8_t* base = bundle.upload_memory();
    return {bundle.find(codestream_), chunks_.in(base), blocks_.in(base), subbands_.in(base),
            coefficients};
  }

 private:
  BlockCensus census_;
  BundleMemory::Input codestream_;
  Slot<j2k::Chunk> chunks_;
  Slot<j2k::CodeBlock> blocks_;
  Slot<j2k::Subband> subbands_;
};

}  // namespace cudaintra::cuda
