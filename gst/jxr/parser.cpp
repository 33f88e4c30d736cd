// jxrparse
#include <string>

#include "codec/jxr/framer.hpp"
#include "codec/jxr/names.hpp"
#include "gst/frame_parser.hpp"
#include "gst/jxr/elements.hpp"

namespace cudaintra::gst {
namespace {

class JxrParser final : public FrameParser {
 public:
  explicit JxrParser(GstBaseParse* base) : FrameParser(base, jxr::make_framer()) {}

 private:
  bool describe(GstBaseParseFrame* /*frame*/, Bytes bytes, bool stale) override {
    const jxr::Summary summary = jxr::inspect(bytes, {.max_pixels = UINT64_MAX});
    Ref<GstCaps> caps = framed_caps(kJxrMediaType, upstream_caps());
    GstStructure* fields = gst_caps_get_structure(caps.get(), 0);
    set_int(fields, "width", summary.image.width);
    set_int(fields, "height", summary.image.height);
    set_text(fields, "pixel-format", std::string(summary.layout.name).c_str());
    set_text(fields, "alpha", name_of(summary.alpha));
    if (!stale && gst_caps_is_equal(caps.get(), announced_.get())) return true;
    announced_ = std::move(caps);
    return gst_pad_set_caps(source_pad(), announced_.get()) != 0;
  }

  Ref<GstCaps> announced_;
};

constexpr ParserKind kParser{
    .element_name = "jxrparse",
    .type_name = "GstCudaIntraJxrParse",
    .codec_name = "JPEG XR",
    .sink_caps = kJxrCaps,
    .source_caps = kJxrMediaType,
    .rank = GST_RANK_PRIMARY,
    .make = make_parser<JxrParser>,
};

}  // namespace

bool register_jxr_parser(GstPlugin* plugin) {
  return register_parser(plugin, kParser);
}

}  // namespace cudaintra::gst
