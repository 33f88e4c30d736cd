// j2kparse
#include <array>

#include "codec/j2k/framer.hpp"
#include "gst/frame_parser.hpp"
#include "gst/j2k/elements.hpp"
#include "gst/j2k/parsed_caps.hpp"

namespace cudaintra::gst {
namespace {

using j2k::Wrapping;

Ref<GstBuffer> codestream_box_header(size_t codestream_size) {
  std::array<uint8_t, 8> header{0, 0, 0, 0, 'j', 'p', '2', 'c'};
  GST_WRITE_UINT32_BE(header.data(), header.size() + codestream_size);
  return Ref<GstBuffer>(gst_buffer_new_memdup(header.data(), header.size()));
}

class J2kParser final : public FrameParser {
 public:
  explicit J2kParser(GstBaseParse* base) : FrameParser(base, j2k::make_framer()) {}

 private:
  bool describe(GstBaseParseFrame* frame, Bytes bytes, bool stale) override {
    const j2k::Summary summary = j2k::inspect(bytes, {.max_pixels = UINT64_MAX});
    if ((stale || !is_announced(summary)) && !announce(summary)) return false;
    if (wrapping_ != summary.wrapping) {
      rewrap(frame, summary.codestream.data() - bytes.data(), bytes.size());
    }
    return true;
  }

  [[nodiscard]] bool is_announced(const j2k::Summary& summary) const {
    return announced_.image == summary.image && announced_.wrapping == summary.wrapping &&
           announced_.capabilities == summary.capabilities;
  }

  bool announce(const j2k::Summary& summary) {
    const Ref<GstCaps> downstream(gst_pad_peer_query_caps(source_pad(), nullptr));
    for (const Wrapping wrapping : {summary.wrapping, Wrapping::codestream, Wrapping::jp2c_box}) {
      const Ref<GstCaps> caps = parsed_caps(summary, wrapping, upstream_caps());
      if (!gst_caps_can_intersect(downstream.get(), caps.get())) continue;
      if (!gst_pad_set_caps(source_pad(), caps.get())) return false;
      announced_ = summary;
      wrapping_ = wrapping;
      return true;
    }
    return false;
  }

  void rewrap(GstBaseParseFrame* frame, size_t begin, size_t end) const {
    GstBuffer* out =
        gst_buffer_copy_region(frame->buffer, GST_BUFFER_COPY_MEMORY, begin, end - begin);
    if (wrapping_ == Wrapping::jp2c_box) {
      out = gst_buffer_append(codestream_box_header(end - begin).release(), out);
    }
    gst_buffer_copy_into(out, frame->buffer, GST_BUFFER_COPY_METADATA, 0, -1);
    frame->out_buffer = out;
  }

  /// The frame that the source caps were made from. Its `codestream` is stale.
  j2k::Summary announced_;
  Wrapping wrapping_ = Wrapping::codestream;
};

constexpr ParserKind kParser{
    .element_name = "j2kparse",
    .type_name = "GstCudaIntraJ2kParse",
    .codec_name = "JPEG 2000",
    .sink_caps = kJ2kCaps,
    .source_caps = kJ2kCaps,
    // Autoplugging would put jpeg2000parse behind it, which drops caps fields and cuts frames.
    .rank = GST_RANK_NONE,
    .make = make_parser<J2kParser>,
};

}  // namespace

bool register_j2k_parser(GstPlugin* plugin) {
  return register_parser(plugin, kParser);
}

}  // namespace cudaintra::gst
