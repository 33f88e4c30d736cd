#include "jobs/picture.hpp"

#include <algorithm>
#include <cstring>

#include "codec/codecs.hpp"
#include "codec/engine/decode_job.hpp"
#include "codec/pixels/output_route.hpp"
#include "codec/plausibility.hpp"

namespace cudaintra::jobs {
namespace {

const PixelFormat& format_named(std::string_view name) {
  return *std::ranges::find(pixel_formats(), name, &PixelFormat::name);
}

/// Viewers take a picture without labels for sRGB.
bool looks_wrong_as_srgb(const Presentation& shown) {
  constexpr uint8_t kDciP3 = 11, kDisplayP3 = 12;
  const ColorSignal signal = shown.output_signal(format_named("RGBA64_LE"));
  return signal.transfer == ColorSignal::kPq || signal.transfer == ColorSignal::kHlg ||
         signal.primaries == ColorSignal::kBt2020Primaries || signal.primaries == kDciP3 ||
         signal.primaries == kDisplayP3 || signal.range == ColorSignal::Range::narrow;
}

Presentation presentation_of(const ImageInfo& image, ColorOptions color) {
  Presentation shown = present(image, color);
  if (color.convert ? !looks_wrong_as_srgb(shown) : !shown.is_yuv()) return shown;
  if (color.convert) {
    color.target = kSrgbColors;
  } else {
    color.forced = ColorSpace::rgb;
  }
  return present(image, color);
}

const PixelFormat& format_for(const Presentation& shown, bool has_8_bits) {
  const PixelFormat& best = *shown.formats.front();
  const bool is_deep = best.depth > 8 && !has_8_bits;
  if (best.model == PixelFormat::Model::grey) return format_named(is_deep ? "GRAY16_LE" : "GRAY8");
  if (is_deep) return format_named("RGBA64_LE");
  return format_named(shown.has_alpha() ? "RGBA" : "RGB");
}

/// No packed 16-bit format lacks alpha.
void drop_alpha(Picture& picture) {
  constexpr size_t kFrom = 8, kTo = 6;
  const size_t pixels = picture.samples.size() / kFrom;
  uint8_t* samples = picture.samples.data();
  for (size_t i = 1; i < pixels; ++i) std::memmove(samples + i * kTo, samples + i * kFrom, kTo);
  picture.samples.resize(pixels * kTo);
  picture.channels = 3;
}

Picture weave(const Picture& top, const Picture& bottom) {
  if (top.row_bytes() != bottom.row_bytes() || top.height - bottom.height > 1)
    fail(Fault::damaged, "its two fields differ in size");
  Picture frame{top.width, top.height + bottom.height, top.channels, top.sample_bytes};
  frame.damage = top.damage.empty() ? bottom.damage : top.damage;
  frame.samples.reserve(frame.height * frame.row_bytes());
  for (size_t y = 0; y < frame.height; ++y) {
    const uint8_t* row = &(y % 2 == 0 ? top : bottom).samples[y / 2 * frame.row_bytes()];
    frame.samples.insert(frame.samples.end(), row, row + frame.row_bytes());
  }
  return frame;
}

}  // namespace

struct PictureQueue::FieldJob : DecodeJob {
  FieldJob(CodedFrame::Codestream codestream, ColorOptions color, const PictureOptions& wanted)
      : blob(std::move(codestream.blob)) {
    input = codestream.bytes;
    options = wanted.decoding;
    const Codec& codec = codec_of(input);
    auto spec = std::make_shared<OutputSpec>();
    FrameHeader header = inspect_for_decoding(codec, input, options);
    spec->image = std::move(header.image);
    color.from_pq = header.is_pq;
    spec->presentation = presentation_of(spec->image, color);
    spec->format = &format_for(spec->presentation, wanted.has_8_bits);
    picture = {spec->width(), spec->height(), spec->format->channels, spec->format->sample_bytes()};
    picture.samples.resize(output_bytes(*spec));
    destination.planes = {{picture.samples.data(), picture.row_bytes()}};
    output = std::move(spec);
  }

  Picture take_picture() {
    if (error) throw Error(*error);
    if (picture.channels == 4 && !output->presentation.has_alpha()) drop_alpha(picture);
    picture.damage = damage;
    return std::move(picture);
  }

  archive::Blob blob;
  Picture picture;
};

size_t PictureQueue::push(const CodedFrame& frame, const archive::TrackInfo& track,
                          const PictureOptions& options) {
  const ColorOptions color{.hint = track.color.space,
                           .hint_evidence = track.color.space_evidence,
                           .signal = track.color.signal,
                           .peak_luminance = track.color.peak_luminance(),
                           .is_field = frame.codestreams.size() > 1,
                           .convert = options.converts_colors};
  Frame queued{{}, track.is_bottom_field_first, frame.damage};
  size_t bytes = 0;
  for (const CodedFrame::Codestream& codestream : frame.codestreams) {
    queued.fields.push_back(std::make_shared<FieldJob>(codestream, color, options));
    bytes += queued.fields.back()->picture.samples.size();
  }
  for (const auto& job : queued.fields) stream_of(codec_of(job->input)).push(job);
  frames_.push_back(std::move(queued));
  return bytes;
}

Picture PictureQueue::pop() {
  Frame frame = std::move(frames_.front());
  frames_.pop_front();
  for (const auto& job : frame.fields) stream_of(codec_of(job->input)).pop();
  if (frame.is_bottom_field_first) std::ranges::reverse(frame.fields);
  Picture picture = frame.fields.front()->take_picture();
  if (frame.fields.size() > 1) picture = weave(picture, frame.fields[1]->take_picture());
  if (!frame.damage.empty()) picture.damage = frame.damage;
  return picture;
}

OrderedStream& PictureQueue::stream_of(const Codec& codec) {
  std::unique_ptr<OrderedStream>& stream = streams_[&codec];
  if (!stream) stream = processor_.open_stream(codec).frames;
  return *stream;
}

}  // namespace cudaintra::jobs
