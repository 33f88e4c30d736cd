// What an encoder agrees with each of its neighbours.
#pragma once

#include "codec/j2k/encode/encoder_plan.hpp"
#include "gst/common/handles.hpp"

namespace cudaintra::gst {

/// Downstream's first choice among those of our template.
struct CodedType {
  /// Throws Error if there is none.
  explicit CodedType(GstCaps* downstream);

  const char* name = nullptr;
  j2k::Wrapping wrapping = j2k::Wrapping::codestream;
};

Ref<GstCaps> coded_template_caps();
RawFormat raw_format(const GstVideoInfo& info);
/// The base class adds the rate, the aspect ratio, interlacing and HDR labels.
Ref<GstCaps> coded_caps(const j2k::EncoderPlan& plan, const CodedType& type,
                        const GstVideoInfo& info, const GstCaps* downstream);

}  // namespace cudaintra::gst
