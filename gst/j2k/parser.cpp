// j2kparse
#include <array>

#include "codec/base/error.hpp"
#include "codec/j2k/syntax/framer.hpp"
#include "gst/common/codec_elements.hpp"
#include "gst/common/frame_splitter.hpp"
#include "gst/j2k/parsed_caps.hpp"
#include "gst/parser/frame_parser.hpp"

namespace cudaintra::gst {
namespace {

using j2k::Wrapping;

/// Matroska and AVI have no caps for JPEG 2000. These are the codes that writers use; AVI gives
/// them as little-endian numbers.
const std::string kSinkCaps = concat(
    j2k::kTakenMediaTypes, "; video/x-unknown, codec-id = V_JPEG2000",
    "; video/x-unknown, fourcc = (string) { mjp2, MJP2, MJ2C, LJ2C, LJ2K, IPJ2, AVj2 }",
    "; video/x-avi-unknown, fourcc = (int) { ", GST_STR_FOURCC("mjp2"), ", ",
    GST_STR_FOURCC("MJP2"), ", ", GST_STR_FOURCC("MJ2C"), ", ", GST_STR_FOURCC("LJ2C"), ", ",
    GST_STR_FOURCC("LJ2K"), ", ", GST_STR_FOURCC("IPJ2"), ", ", GST_STR_FOURCC("AVj2"), " }");

j2k::Summary inspect(Bytes frame) {
  return j2k::inspect(frame, {.max_pixels = UINT64_MAX});
}

/// A frame's one picture, or its two fields.
std::vector<Bytes> pictures_in(Bytes frame) {
  return frames_in(*j2k::make_framer(), frame);
}

/// Whether the picture would look wrong without its JP2 boxes, whatever the caps say.
bool needs_boxes(const ImageInfo& image) {
  for (size_t i = 0; i < image.channels.size(); ++i) {
    if (image.channels[i].component != i || !image.channels[i].palette.empty()) return true;
  }
  const LabelDetails& label = image.label;
  return !image.icc_profile.empty() || image.labelled_color >= ColorSpace::cmyk ||
         label.is_zero_white || label.is_romm || !label.unsupported.empty();
}

bool takes(const GstCaps* downstream, Wrapping wrapping) {
  const Ref<GstCaps> caps(gst_caps_new_empty_simple(media_type(wrapping)));
  return gst_caps_can_intersect(downstream, caps.get()) != 0;
}

Wrapping choose_wrapping(const j2k::Summary& summary, const Neighbours& neighbours) {
  if (neighbours.is_blind && !needs_boxes(summary.image)) return Wrapping::codestream;
  const GstCaps* downstream = neighbours.downstream;
  if (takes(downstream, Wrapping::jp2_file) && takes(downstream, summary.wrapping)) {
    return summary.wrapping;
  }
  // A muxer's order counts: mj2mux also offers to take bare codestreams, and spoils them.
  for (unsigned i = 0; i < gst_caps_get_size(downstream); ++i) {
    for (const Wrapping wrapping : {Wrapping::codestream, Wrapping::jp2c_box}) {
      if (gst_structure_has_name(gst_caps_get_structure(downstream, i), media_type(wrapping))) {
        return wrapping;
      }
    }
  }
  return summary.wrapping;
}

Bytes codestream_of(Bytes picture) {
  try {
    return inspect(picture).codestream;
  } catch (const Error&) {
    return picture;  // A damaged second field.
  }
}

Ref<GstBuffer> rewrap(GstBuffer* frame, Bytes bytes, Wrapping wrapping) {
  Ref<GstBuffer> out(gst_buffer_new());
  gst_buffer_copy_into(out.get(), frame, GST_BUFFER_COPY_METADATA, 0, -1);
  for (const Bytes picture : pictures_in(bytes)) {
    const Bytes codestream = codestream_of(picture);
    if (wrapping == Wrapping::jp2c_box) {
      std::array<uint8_t, 8> header{0, 0, 0, 0, 'j', 'p', '2', 'c'};
      GST_WRITE_UINT32_BE(header.data(), header.size() + codestream.size());
      out.reset(
          gst_buffer_append(out.release(), gst_buffer_new_memdup(header.data(), header.size())));
    }
    gst_buffer_copy_into(out.get(), frame, GST_BUFFER_COPY_MEMORY, codestream.data() - bytes.data(),
                         codestream.size());
  }
  return out;
}

ParsedFrame describe(GstBuffer* frame, const Neighbours& neighbours) {
  const MappedBuffer mapping(frame);
  const Bytes bytes = mapping.bytes();
  const j2k::Summary summary = inspect(bytes);
  const Wrapping wrapping = choose_wrapping(summary, neighbours);
  return {wrapping == summary.wrapping ? Ref<GstBuffer>(gst_buffer_ref(frame))
                                       : rewrap(frame, bytes, wrapping),
          parsed_caps(summary, wrapping, pictures_in(bytes).size() > 1, neighbours)};
}

const ParserKind kParser{
    .element_name = "j2kparse",
    .type_name = "GstCudaIntraJ2kParse",
    .codec = &j2k::kCodec,
    .sink_caps = kSinkCaps.c_str(),
    .source_caps = j2k::kMediaTypes,
    .rank = GST_RANK_PRIMARY + 1,
    .describe = describe,
};

}  // namespace

template <>
bool register_parser_of<j2k::kCodec>(GstPlugin* plugin) {
  return register_parser(plugin, kParser);
}

}  // namespace cudaintra::gst
