#pragma once

#include <gst/base/gstbaseparse.h>

#include <memory>

#include "codec/framer.hpp"
#include "gst/container_info.hpp"
#include "gst/handles.hpp"
#include "gst/messages.hpp"

namespace cudaintra::gst {

/// A parser from `start` to `stop`. It cuts the input into frames, which a codec's subclass
/// describes.
class FrameParser {
 public:
  FrameParser(GstBaseParse* base, std::unique_ptr<Framer> framer);
  virtual ~FrameParser() = default;

  void set_caps(GstCaps* caps);
  void flush();
  GstFlowReturn handle(GstBaseParseFrame* frame);

 protected:
  /// Makes the source caps fit the frame, and may give it another buffer. `stale` says that a
  /// neighbour has changed since the last call. False if downstream refuses; throws Error if the
  /// frame cannot be read.
  virtual bool describe(GstBaseParseFrame* frame, Bytes bytes, bool stale) = 0;

  [[nodiscard]] GstPad* source_pad() const { return base_->srcpad; }
  /// Null if upstream gave none.
  [[nodiscard]] const GstCaps* upstream_caps() const { return upstream_.get(); }

 private:
  [[nodiscard]] GstElement* element() const { return GST_ELEMENT(base_); }
  void set_frame_rate();
  Framer::Piece next_piece(const GstBaseParseFrame& frame, Bytes data);
  void request(size_t needed, size_t available);
  GstFlowReturn discard(GstBaseParseFrame* frame, size_t size);
  GstFlowReturn output(GstBaseParseFrame* frame, Bytes bytes);

  GstBaseParse* base_;
  std::unique_ptr<Framer> framer_;
  JunkReporter junk_;
  Ref<GstCaps> upstream_;
  ContainerInfo container_;
  bool stale_ = true;
  uint64_t next_offset_ = 0;
  uint64_t frames_ = 0;
  size_t last_frame_size_ = 0;
};

/// Upstream's caps, which may be null, under another media type, with a frame rate and `parsed`.
Ref<GstCaps> framed_caps(const char* media_type, const GstCaps* upstream);
/// Saturates.
void set_int(GstStructure* fields, const char* name, uint64_t value);
/// Null removes the field.
void set_text(GstStructure* fields, const char* name, const char* value);

template <typename Parser>
std::unique_ptr<FrameParser> make_parser(GstBaseParse* base) {
  return std::make_unique<Parser>(base);
}

/// One parser element.
struct ParserKind {
  const char* element_name = nullptr;
  const char* type_name = nullptr;
  const char* codec_name = nullptr;
  const char* sink_caps = nullptr;
  const char* source_caps = nullptr;
  GstRank rank = GST_RANK_NONE;
  std::unique_ptr<FrameParser> (*make)(GstBaseParse* base) = nullptr;
};

/// `kind` must outlive the plugin.
bool register_parser(GstPlugin* plugin, const ParserKind& kind);

}  // namespace cudaintra::gst
