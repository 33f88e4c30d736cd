#include "codec/plausibility.hpp"

namespace cudaintra {

bool outsizes_its_data(const ImageInfo& image, Bytes frame) {
  constexpr uint64_t kFewSamples = uint64_t{1} << 23, kUsualSamplesPerByte = 256;
  uint64_t samples = 0;
  for (const Component& component : image.components)
    samples += uint64_t{component.width} * component.height;
  return samples > kFewSamples && samples > kUsualSamplesPerByte * frame.size();
}

void check_data_fits(const Codec& codec, Bytes frame, const DecodeOptions& options,
                     const ImageInfo& image) {
  const std::string damage = codec.find_damage(frame, options);
  if (damage.empty() || codec.make_framer()->next(frame, false).kind != Framer::Kind::frame) return;
  fail(Fault::damaged, "its header describes a picture of ", image.width, "x", image.height,
       ", which its data does not fit: ", damage);
}

FrameHeader inspect_for_decoding(const Codec& codec, Bytes frame, const DecodeOptions& options) {
  FrameHeader header = codec.inspect(frame, options);
  if (outsizes_its_data(header.image, frame)) check_data_fits(codec, frame, options, header.image);
  return header;
}

}  // namespace cudaintra
