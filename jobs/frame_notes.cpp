#include "jobs/frame_notes.hpp"

#include <algorithm>

#include "codec/codecs.hpp"
#include "codec/plausibility.hpp"

namespace cudaintra::jobs {
namespace {

std::string describe(const Codec& codec, const ImageInfo& image) {
  const Component &first = image.components.front(), &last = image.components.back();
  return concat(codec.name, ", ", image.coded_width, 'x', image.coded_height, ", ",
                image.components.size(), " x ", +first.type.depth, " bits",
                last.dx * last.dy > 1 ? concat(", subsampled ", +last.dx, 'x', +last.dy) : "");
}

j2k::Cadence cadence_of(const archive::TrackInfo& track) {
  return {track.frames_a_second(), track.elements_per_frame * track.codestreams_per_element};
}

}  // namespace

ImageInfo inspect_frame(Bytes frame, const DecodeOptions& options) try {
  return inspect_for_decoding(codec_of(frame), frame, options).image;
} catch (const Error&) {
  if (codec_of(frame).has_signature(frame)) throw;
  const bool is_blank = std::ranges::count(frame, 0) == std::ssize(frame);
  fail(Fault::damaged,
       is_blank ? "it holds only zeros" : "it starts as neither JPEG 2000 nor JPEG XR does");
}

FrameTraits traits_of(Bytes frame, const DecodeOptions& options, const ImageInfo& image,
                      const archive::TrackInfo& track, std::optional<j2k::Delivery> delivery) {
  const Codec& codec = codec_of(frame);
  FrameTraits traits{image.coded_width, image.coded_height, describe(codec, image)};
  j2k::Conformance& conformance = traits.conformance;
  if (&codec != &j2k::kCodec) {
    if (delivery)
      conformance.breaches.push_back({"films are delivered in JPEG 2000", "it is JPEG XR"});
    return traits;
  }
  const j2k::Summary summary = j2k::inspect(frame, options);
  const j2k::Cadence cadence = cadence_of(track);
  traits.is_lossy = !summary.is_reversible;
  if (const auto most = j2k::most_bytes(summary.capabilities, cadence))
    traits.most_bytes = *most * cadence.codestreams;
  if (delivery) conformance = j2k::check_delivery(summary.codestream, *delivery, cadence);
  if (!j2k::has_eoc(summary.codestream))
    conformance.breaches.push_back({"its picture is whole", "it does not end with EOC", true});
  if (j2k::ends_in_zeros(summary.codestream)) {
    conformance.breaches.push_back(
        {"padding and lost packets look alike", "its data ends in 4 KiB of zeros or more", true});
  }
  return traits;
}

bool FrameTraits::conforms() const {
  return std::ranges::all_of(conformance.breaches, &j2k::Breach::is_advice);
}

std::vector<Problem> FrameNotes::add(uint64_t frame, const std::string& label,
                                     const FrameTraits& traits) {
  const archive::FrameRange only{frame, frame};
  std::vector<Problem> findings = end_runs_before(frame);
  for (const auto& [rule, found, is_advice] : traits.conformance.breaches) {
    const Problem first{is_advice ? Problem::Kind::note : Problem::Kind::nonconforming, only, "",
                        concat(found, ", but ", rule)};
    runs_.try_emplace(rule, first).first->second.frames->last = frame;
  }
  if (!format_.empty() && format_ != traits.format) {
    findings.push_back({Problem::Kind::note, only, label,
                        concat("the format changes from ", format_, " to ", traits.format)});
  } else if (!format_.empty() && parameters_ != traits.conformance.parameters) {
    findings.push_back({Problem::Kind::note, only, label, "the coding parameters change"});
  }
  format_ = traits.format;
  parameters_ = traits.conformance.parameters;
  return findings;
}

std::vector<Problem> FrameNotes::finish() {
  format_.clear();
  return end_runs_before(archive::kNoLimit);
}

std::vector<Problem> FrameNotes::end_runs_before(uint64_t frame) {
  std::vector<Problem> ended;
  for (auto run = runs_.begin(); run != runs_.end();) {
    if (run->second.frames->last + 1 >= frame) {
      ++run;
      continue;
    }
    ended.push_back(std::move(run->second));
    run = runs_.erase(run);
  }
  return ended;
}

}  // namespace cudaintra::jobs
