// j2kparse
#include <gst/base/gstbaseparse.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "codec/j2k/framer.hpp"
#include "gst/container_info.hpp"
#include "gst/element_class.hpp"
#include "gst/j2k/elements.hpp"
#include "gst/j2k/parsed_caps.hpp"
#include "gst/messages.hpp"

namespace cudaintra::gst {
namespace {

using j2k::Wrapping;

constexpr size_t kSmallInput = size_t{256} << 10;
constexpr size_t kLargestRequest = size_t{1} << 30;

Ref<GstBuffer> codestream_box_header(size_t codestream_size) {
  std::array<uint8_t, 8> header{0, 0, 0, 0, 'j', 'p', '2', 'c'};
  GST_WRITE_UINT32_BE(header.data(), header.size() + codestream_size);
  return Ref<GstBuffer>(gst_buffer_new_memdup(header.data(), header.size()));
}

class Parser {
 public:
  explicit Parser(GstBaseParse* base) : base_(base), junk_(element()) { set_frame_rate(); }

  void set_caps(GstCaps* caps) {
    upstream_.reset(gst_caps_ref(caps));
    container_ = ContainerInfo(caps);
    described_.reset();
    set_frame_rate();
  }

  void flush() {
    framer_->reset();
    gst_base_parse_set_min_frame_size(base_, 1);
  }

  GstFlowReturn handle(GstBaseParseFrame* frame) {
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

 private:
  [[nodiscard]] GstElement* element() const { return GST_ELEMENT(base_); }

  void set_frame_rate() {
    gst_base_parse_set_frame_rate(base_, container_.rate.frames, container_.rate.seconds, 0, 0);
  }

  Framer::Piece next_piece(const GstBaseParseFrame& frame, Bytes data) {
    if (frame.offset != next_offset_) framer_->reset();  // A seek.
    next_offset_ = frame.offset;
    // Two fields in one sample are one frame.
    if (container_.has_fields && GST_CLOCK_TIME_IS_VALID(GST_BUFFER_DTS_OR_PTS(frame.buffer))) {
      return {Framer::Kind::frame, data.size()};
    }
    return framer_->next(data, GST_BASE_PARSE_DRAINING(base_));
  }

  // The base class copies or reads all the data again for each try, so there must be few.
  void request(size_t needed, size_t available) {
    const bool length_unknown = needed == available + 1;
    if (length_unknown && available > kSmallInput) needed += available / 8;
    needed = std::min(needed, 2 * available + kSmallInput);  // A damaged length may be huge.
    if (GST_PAD_MODE(base_->sinkpad) == GST_PAD_MODE_PULL) {
      needed = std::max(needed, last_frame_size_ + last_frame_size_ / 8);
    }
    gst_base_parse_set_min_frame_size(base_, std::min(needed, kLargestRequest));
  }

  // Skipping instead would flag a discontinuity after mere padding, and fail after 2 MB.
  GstFlowReturn discard(GstBaseParseFrame* frame, size_t size) {
    frame->flags |= GST_BASE_PARSE_FRAME_FLAG_DROP;
    return gst_base_parse_finish_frame(base_, frame, static_cast<int>(size));
  }

  GstFlowReturn output(GstBaseParseFrame* frame, Bytes bytes) {
    junk_.end_run();
    last_frame_size_ = bytes.size();
    const uint64_t number = frames_++;
    try {
      const j2k::Summary summary = j2k::inspect(bytes, {.max_pixels = UINT64_MAX});
      if (!describe(summary)) {
        return GST_PAD_IS_FLUSHING(base_->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
      }
      if (wrapping_ != summary.wrapping) {
        rewrap(frame, summary.codestream.data() - bytes.data(), bytes.size());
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

  bool describe(const j2k::Summary& summary) {
    const bool asked = gst_pad_check_reconfigure(base_->srcpad) != 0;
    if (!asked && described_ && described_->image == summary.image &&
        described_->wrapping == summary.wrapping &&
        described_->capabilities == summary.capabilities) {
      return true;
    }
    described_.reset();
    const Ref<GstCaps> downstream(gst_pad_peer_query_caps(base_->srcpad, nullptr));
    for (const Wrapping wrapping : {summary.wrapping, Wrapping::codestream, Wrapping::jp2c_box}) {
      const Ref<GstCaps> caps = parsed_caps(summary, wrapping, upstream_.get());
      if (!gst_caps_can_intersect(downstream.get(), caps.get())) continue;
      if (!gst_pad_set_caps(base_->srcpad, caps.get())) return false;
      described_ = summary;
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

  GstBaseParse* base_;
  std::unique_ptr<Framer> framer_ = j2k::make_framer();
  JunkReporter junk_;
  Ref<GstCaps> upstream_;
  ContainerInfo container_;
  /// The frame that the source caps were made from. Its `codestream` is stale.
  std::optional<j2k::Summary> described_;
  Wrapping wrapping_ = Wrapping::codestream;
  uint64_t next_offset_ = 0;
  uint64_t frames_ = 0;
  size_t last_frame_size_ = 0;
};

struct Instance {
  GstBaseParse parent;
  /// From `start` to `stop`.
  Parser* parser;
};

Parser*& parser_of(GstBaseParse* base) {
  return reinterpret_cast<Instance*>(base)->parser;
}

gboolean sink_event(GstBaseParse* base, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) parser_of(base)->flush();
  return GST_BASE_PARSE_CLASS(g_type_class_peek(GST_TYPE_BASE_PARSE))->sink_event(base, event);
}

void class_init(void* klass, void* /*data*/) {
  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(
      element_class, "JPEG 2000 parser", "Codec/Parser/Video/Image",
      "Finds JPEG 2000 frames and describes them in caps", kAuthor);
  const Ref<GstCaps> sink(gst_caps_from_string(kJ2kCaps));
  const Ref<GstCaps> source(gst_caps_copy(sink.get()));
  gst_caps_set_simple(source.get(), "parsed", G_TYPE_BOOLEAN, TRUE, nullptr);
  add_pad_templates(element_class, sink.get(), source.get());

  GstBaseParseClass* parse_class = GST_BASE_PARSE_CLASS(klass);
  parse_class->start = [](GstBaseParse* base) -> gboolean {
    parser_of(base) = new Parser(base);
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

bool register_j2k_parser(GstPlugin* plugin) {
  const GType type = g_type_register_static_simple(GST_TYPE_BASE_PARSE, "GstCudaIntraJ2kParse",
                                                   sizeof(GstBaseParseClass), class_init,
                                                   sizeof(Instance), instance_init, {});
  // Autoplugging would put jpeg2000parse behind it, which drops caps fields and cuts frames.
  return gst_element_register(plugin, "j2kparse", GST_RANK_NONE, type) != 0;
}

}  // namespace cudaintra::gst
