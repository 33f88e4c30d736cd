#include "codec/j2k/j2k.hpp"
#include "codec/j2k/plan/plan.hpp"
#include "codec/j2k/syntax/boxes.hpp"
#include "codec/j2k/syntax/framer.hpp"

namespace cudaintra::j2k {
namespace {

FileDescription describe_file(Bytes frame) {
  switch (unwrap(frame).wrapping) {
    case Wrapping::jp2_file:
      return {"JP2 file"};
    case Wrapping::jp2c_box:
      return {"JPEG 2000 codestream in a jp2c box"};
    default:
      return {"JPEG 2000 codestream"};
  }
}

EarlyPlan plan_ahead(Bytes frame, const DecodeOptions& options) {
  const auto plan = std::make_shared<Plan>();
  make_plan(frame, options, *plan);
  return {plan, plan->damage};
}

}  // namespace

constinit const Codec kCodec{
    .name = "JPEG 2000",
    .short_name = "j2k",
    .media_types = kTakenMediaTypes,
    .has_signature = [](Bytes start) { return wrapping_at_start(start).has_value(); },
    .make_framer = make_framer,
    .inspect =
        [](Bytes frame, const DecodeOptions& options) {
          return FrameHeader{inspect(frame, options).image};
        },
    .describe_file = describe_file,
    .describe_coding = describe,
    .describe_structure = describe_structure,
    .find_damage = [](Bytes frame,
                      const DecodeOptions& options) { return plan_ahead(frame, options).damage; },
    .plan_ahead = plan_ahead,
    .make_cpu_backend = make_cpu_backend,
};

}  // namespace cudaintra::j2k
