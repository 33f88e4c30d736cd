#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "gst/frame_job.hpp"

namespace cudaintra::gst {

/// Agrees with downstream on a format, a kind of memory and a pool for pictures of one shape.
/// Called under the decoder's stream lock.
class Negotiator {
 public:
  Negotiator(GstVideoDecoder* decoder, std::vector<OutputMemory*> memories);

  /// Null until a negotiation succeeds, and after one fails.
  [[nodiscard]] const std::shared_ptr<const OutputSpec>& spec() const { return spec_; }

  /// No frame may be in flight. Throws Error if the picture is too large.
  GstFlowReturn negotiate(ImageInfo image, const ColorOptions& color, GstVideoCodecState* input);
  /// Asks downstream again. `spec` is replaced only if frames in flight have become useless.
  GstFlowReturn renegotiate();
  /// Gives the job the agreed format and a buffer.
  GstFlowReturn attach(FrameJob& job);

  /// The base class's virtual methods of these names.
  bool on_negotiate();
  bool on_decide_allocation(GstQuery* query);

 private:
  struct Choice {
    const PixelFormat* format = nullptr;
    OutputMemory* memory = nullptr;
    GstVideoInfo info{};
    Ref<GstCaps> caps;
  };

  [[nodiscard]] std::optional<Choice> choose(OutputSpec wanted, const GstCaps* downstream) const;
  /// Settles the presentation too, since downstream has a say in it.
  [[nodiscard]] std::optional<Choice> choose_presentation(OutputSpec& wanted) const;
  GstFlowReturn agree(OutputSpec wanted);
  bool announce(Choice& choice);
  GstFlowReturn refused(const OutputSpec& wanted);

  GstVideoDecoder* decoder_;
  std::vector<OutputMemory*> memories_;
  Ref<GstVideoCodecState> input_;
  ColorOptions color_;
  std::shared_ptr<const OutputSpec> spec_;
  OutputMemory* memory_ = &system_memory();
  GstVideoInfo info_{};
  Ref<GstBufferPool> pool_;
};

}  // namespace cudaintra::gst
