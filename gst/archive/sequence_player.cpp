#include "gst/archive/sequence_player.hpp"

#include <algorithm>

#include "codec/base/error.hpp"
#include "gst/archive/blob_buffer.hpp"
#include "gst/archive/frame_caps.hpp"
#include "gst/common/debug.hpp"
#include "gst/common/frame_origin.hpp"
#include "gst/common/messages.hpp"

namespace cudaintra::gst {
namespace {

/// How many files are tried for the first header, or for a picture to repeat.
constexpr size_t kMostTries = 64;

}  // namespace

SequencePlayer::SequencePlayer(GstBaseSrc* source, const SequenceSettings& settings)
    : source_(source),
      settings_(settings),
      playhead_(settings.rate),
      ahead_(source->srcpad, settings.read_threads, log_of(source)) {
  archive::ChosenSequence chosen = archive::open_sequence(settings.location);
  sequence_ = std::move(chosen.sequence);
  if (!chosen.warning.empty()) post_warning(element(), concat("These are ", chosen.warning));
  if (!sequence_.note.empty())
    post_warning(element(), concat("Playing ", sequence_.pattern, " in order: ", sequence_.note));
  LOG_AT(log_of(source_), info, "input: ", sequence_.files.size(), " files named ",
         sequence_.pattern, ", for the location ", settings.location);
  check_gaps();
  caps_ = first_caps();
}

uint64_t SequencePlayer::frame_count() const {
  return settings_.on_gap == OnGap::skip ? sequence_.files.size() : sequence_.length();
}

size_t SequencePlayer::file_of(uint64_t frame) const {
  return settings_.on_gap == OnGap::skip ? frame : sequence_.file_at(frame);
}

void SequencePlayer::check_gaps() const {
  const uint64_t missing = sequence_.length() - sequence_.files.size();
  if (missing == 0) return;
  const std::string text = concat(sequence_.pattern, " lacks ", missing == 1 ? "frame " : "frames ",
                                  sequence_.list(sequence_.gaps()));
  if (settings_.on_gap == OnGap::error) fail(Fault::damaged, text);
  post_warning(element(), concat(text, settings_.on_gap == OnGap::skip
                                           ? "; the next frame follows at once"
                                           : "; the frame before each gap is repeated"));
}

Ref<GstCaps> SequencePlayer::first_caps() const {
  const auto pool = std::make_shared<HostPool>();
  for (size_t file = 0; file < std::min(sequence_.files.size(), kMostTries); ++file) {
    if (Loaded loaded = load_file(file, *pool); loaded.caps) return std::move(loaded.caps);
  }
  const std::string failure = load_file(0, *pool).failure;
  fail(Fault::unsupported, sequence_.pattern, " does not start with JPEG 2000 or JPEG XR frames",
       failure.empty() ? "" : ": ", failure);
}

SequencePlayer::Loaded SequencePlayer::load_file(size_t file, HostPool& pool) const {
  const std::string path = sequence_.path(file);
  Loaded loaded;
  try {
    archive::Blob blob = archive::load_frame_file(path, pool);
    loaded.caps = file_caps(blob.bytes(), rate());
    loaded.buffer = wrap(std::move(blob));
    set_origin(loaded.buffer.get(), path);
  } catch (const std::exception& error) {
    loaded.failure = concat(path, ": ", error.what());
  }
  return loaded;
}

SequencePlayer::Loaded SequencePlayer::load_frame(uint64_t frame, HostPool& pool) const {
  const size_t file = file_of(frame);
  Loaded loaded = load_file(file, pool);
  if (settings_.on_gap != OnGap::repeat) return loaded;
  const std::string failure = loaded.failure;
  for (size_t back = 1; !loaded.buffer && back <= std::min(file, kMostTries); ++back) {
    loaded = load_file(file - back, pool);
  }
  loaded.failure = failure;
  return loaded;
}

void SequencePlayer::seek(GstSegment& segment, GstSeekFlags flags) {
  segment.duration = rate().time_of(frame_count());
  playhead_.start(segment, frame_count(), flags);
  ahead_.clear();
}

SequencePlayer::Loaded SequencePlayer::take_next() {
  while (ahead_.wants_more()) {
    const auto frame = playhead_.frame(ahead_.size());
    if (!frame) break;
    ahead_.add([this, number = *frame](HostPool& pool) { return load_frame(number, pool); });
  }
  return ahead_.take();
}

bool SequencePlayer::announce(Ref<GstCaps> caps) {
  if (caps && !gst_caps_is_strictly_equal(caps.get(), caps_.get())) {
    caps_ = std::move(caps);
    has_announced_ = false;
  }
  if (has_announced_) return true;
  LOG_AT(log_of(source_), info, "format: ", to_text(caps_.get()), ", from the file's headers");
  has_announced_ = gst_base_src_set_caps(source_, caps_.get()) != 0;
  return has_announced_;
}

GstFlowReturn SequencePlayer::create(GstBuffer** buffer) {
  for (; playhead_.frame(); playhead_.skip()) {
    Loaded loaded = take_next();
    if (!loaded.failure.empty()) {
      const std::string text = concat("Frame ", *playhead_.frame(), ", ", loaded.failure);
      if (settings_.on_gap == OnGap::error) {
        post_error(element(), GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ, text);
        return GST_FLOW_ERROR;
      }
      post_warning(element(), concat(text, loaded.buffer ? "; the frame before it is repeated"
                                                         : "; it is left out"));
    }
    if (!loaded.buffer) continue;
    if (!announce(std::move(loaded.caps))) {
      return GST_PAD_IS_FLUSHING(source_->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
    }
    playhead_.stamp(loaded.buffer.get());
    *buffer = loaded.buffer.release();
    return GST_FLOW_OK;
  }
  return GST_FLOW_EOS;
}

}  // namespace cudaintra::gst
