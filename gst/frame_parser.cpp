#include "gst/frame_parser.hpp"

#include <algorithm>
#include <utility>

#include "codec/error.hpp"
#include "gst/element_class.hpp"

namespace cudaintra::gst {
namespace {

constexpr size_t kSmallInput = size_t{256} << 10;
constexpr size_t kLargestRequest = size_t{1} << 30;

struct Instance {
  GstBaseParse parent;
  /// From `start` to `stop`.
  FrameParser* parser;
};

struct Class {
  GstBaseParseClass parent;
  const ParserKind* kind;
};

FrameParser*& parser_of(GstBaseParse* base) {
  return reinterpret_cast<Instance*>(base)->parser;
}

gboolean sink_event(GstBaseParse* base, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) parser_of(base)->flush();
  return GST_BASE_PARSE_CLASS(g_type_class_peek(GST_TYPE_BASE_PARSE))->sink_event(base, event);
}

void describe_element(GstElementClass* klass, const ParserKind& kind) {
  gst_element_class_set_metadata(
      klass, concat(kind.codec_name, " parser").c_str(), "Codec/Parser/Video/Image",
      concat("Finds ", kind.codec_name, " frames and describes them in caps").c_str(), kAuthor);
  const Ref<GstCaps> sink(gst_caps_from_string(kind.sink_caps));
  const Ref<GstCaps> source(gst_caps_from_string(kind.source_caps));
  gst_caps_set_simple(source.get(), "parsed", G_TYPE_BOOLEAN, TRUE, nullptr);
  add_pad_templates(klass, sink.get(), source.get());
}

void class_init(void* klass, void* data) {
  const auto* kind = static_cast<const ParserKind*>(data);
  static_cast<Class*>(klass)->kind = kind;
  describe_element(GST_ELEMENT_CLASS(klass), *kind);

  GstBaseParseClass* parse_class = GST_BASE_PARSE_CLASS(klass);
  parse_class->start = [](GstBaseParse* base) -> gboolean {
    parser_of(base) =
        reinterpret_cast<Class*>(G_OBJECT_GET_CLASS(base))->kind->make(base).release();
    return TRUE;
  };
  parse_class->stop = [](GstBaseParse* base) -> gboolean {
    delete std::exchange(parser_of(base), nullptr);
    return TRUE;
  };
  parse_class->set_sink_caps = [](GstBaseParse* base, GstCaps* caps) -> gboolean {
    parser_of(base)->set_caps(caps);
    return TRUE;
  };
  parse_class->handle_frame = [](GstBaseParse* base, GstBaseParseFrame* frame, int* /*skip*/) {
    return parser_of(base)->handle(frame);
  };
  parse_class->sink_event = sink_event;
}

void instance_init(GTypeInstance* instance, void* /*klass*/) {
  GST_PAD_SET_ACCEPT_TEMPLATE(GST_BASE_PARSE_SINK_PAD(instance));
}

}  // namespace

FrameParser::FrameParser(GstBaseParse* base, std::unique_ptr<Framer> framer)
    : base_(base), framer_(std::move(framer)), junk_(element()) {
  set_frame_rate();
}

void FrameParser::set_caps(GstCaps* caps) {
  upstream_.reset(gst_caps_ref(caps));
  container_ = ContainerInfo(caps);
  stale_ = true;
  set_frame_rate();
}

void FrameParser::flush() {
  framer_->reset();
  gst_base_parse_set_min_frame_size(base_, 1);
}

GstFlowReturn FrameParser::handle(GstBaseParseFrame* frame) {
  const MappedBuffer mapping(frame->buffer);
  const Bytes data = mapping.bytes();
  const Framer::Piece piece = next_piece(*frame, data);
  if (piece.kind == Framer::Kind::incomplete) {
    request(piece.size, data.size());
    return GST_FLOW_OK;
  }
  next_offset_ += piece.size;
  gst_base_parse_set_min_frame_size(base_, 1);
  if (piece.kind == Framer::Kind::frame) return output(frame, data.first(piece.size));
  if (piece.kind == Framer::Kind::junk) junk_.add(piece.size);
  if (GST_BASE_PARSE_DRAINING(base_)) junk_.end_run();
  return discard(frame, piece.size);
}

void FrameParser::set_frame_rate() {
  gst_base_parse_set_frame_rate(base_, container_.rate.frames, container_.rate.seconds, 0, 0);
}

Framer::Piece FrameParser::next_piece(const GstBaseParseFrame& frame, Bytes data) {
  if (frame.offset != next_offset_) framer_->reset();  // A seek.
  next_offset_ = frame.offset;
  // Two fields in one sample are one frame.
  if (container_.has_fields && GST_CLOCK_TIME_IS_VALID(GST_BUFFER_DTS_OR_PTS(frame.buffer))) {
    return {Framer::Kind::frame, data.size()};
  }
  return framer_->next(data, GST_BASE_PARSE_DRAINING(base_));
}

// The base class copies or reads all the data again for each try, so there must be few.
void FrameParser::request(size_t needed, size_t available) {
  const bool length_unknown = needed == available + 1;
  if (length_unknown && available > kSmallInput) needed += available / 8;
  needed = std::min(needed, 2 * available + kSmallInput);  // A damaged length may be huge.
  if (GST_PAD_MODE(base_->sinkpad) == GST_PAD_MODE_PULL) {
    needed = std::max(needed, last_frame_size_ + last_frame_size_ / 8);
  }
  gst_base_parse_set_min_frame_size(base_, std::min(needed, kLargestRequest));
}

// Skipping instead would flag a discontinuity after mere padding, and fail after 2 MB.
GstFlowReturn FrameParser::discard(GstBaseParseFrame* frame, size_t size) {
  frame->flags |= GST_BASE_PARSE_FRAME_FLAG_DROP;
  return gst_base_parse_finish_frame(base_, frame, static_cast<int>(size));
}

GstFlowReturn FrameParser::output(GstBaseParseFrame* frame, Bytes bytes) {
  junk_.end_run();
  last_frame_size_ = bytes.size();
  const uint64_t number = frames_++;
  if (gst_pad_check_reconfigure(base_->srcpad)) stale_ = true;
  try {
    stale_ = !describe(frame, bytes, stale_);
    if (stale_) {
      return GST_PAD_IS_FLUSHING(base_->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
    }
  } catch (const Error& error) {
    // Once there are caps the frame goes on as it is, for the decoder to report.
    if (!gst_pad_has_current_caps(base_->srcpad)) {
      post_warning(element(), concat("Frame ", number, " is dropped: ", error.what()));
      return discard(frame, bytes.size());
    }
  }
  return gst_base_parse_finish_frame(base_, frame, static_cast<int>(bytes.size()));
}

Ref<GstCaps> framed_caps(const char* media_type, const GstCaps* upstream) {
  const FrameRate rate = upstream != nullptr ? ContainerInfo(upstream).rate : kDefaultFrameRate;
  Ref<GstCaps> caps(upstream != nullptr ? gst_caps_copy(upstream)
                                        : gst_caps_new_empty_simple(media_type));
  GstStructure* fields = gst_caps_get_structure(caps.get(), 0);
  gst_structure_set_name(fields, media_type);
  gst_structure_set(fields, "framerate", GST_TYPE_FRACTION, rate.frames, rate.seconds, "parsed",
                    G_TYPE_BOOLEAN, TRUE, nullptr);
  return caps;
}

void set_int(GstStructure* fields, const char* name, uint64_t value) {
  gst_structure_set(fields, name, G_TYPE_INT, static_cast<int>(std::min<uint64_t>(value, G_MAXINT)),
                    nullptr);
}

void set_text(GstStructure* fields, const char* name, const char* value) {
  if (value == nullptr) return gst_structure_remove_field(fields, name);
  gst_structure_set(fields, name, G_TYPE_STRING, value, nullptr);
}

bool register_parser(GstPlugin* plugin, const ParserKind& kind) {
  GTypeInfo info{};
  info.class_size = sizeof(Class);
  info.class_init = class_init;
  info.class_data = &kind;
  info.instance_size = sizeof(Instance);
  info.instance_init = instance_init;
  const GType type = g_type_register_static(GST_TYPE_BASE_PARSE, kind.type_name, &info, {});
  return gst_element_register(plugin, kind.element_name, kind.rank, type) != 0;
}

}  // namespace cudaintra::gst
