#include "gst/negotiator.hpp"

#include "gst/colorimetry.hpp"
#include "gst/messages.hpp"
#include "gst/video_caps.hpp"

namespace cudaintra::gst {

Negotiator::Negotiator(GstVideoDecoder* decoder, std::vector<OutputMemory*> memories)
    : decoder_(decoder), memories_(std::move(memories)) {}

GstFlowReturn Negotiator::negotiate(ImageInfo image, const ColorOptions& color,
                                    GstVideoCodecState* input) {
  input_.reset(input != nullptr ? gst_video_codec_state_ref(input) : nullptr);
  color_ = color;
  spec_.reset();
  gst_pad_check_reconfigure(decoder_->srcpad);
  return agree({std::move(image), nullptr, {}});
}

GstFlowReturn Negotiator::renegotiate() {
  const OutputSpec wanted = *spec_;
  try {
    return agree(wanted);
  } catch (const Error&) {
    return refused(wanted);  // It is too large in the formats that are left.
  }
}

std::optional<Negotiator::Choice> Negotiator::choose(OutputSpec wanted,
                                                     const GstCaps* downstream) const {
  for (const PixelFormat* format : wanted.presentation.formats) {
    wanted.format = format;
    for (OutputMemory* memory : memories_) {
      if (!memory->holds(*format)) continue;
      const GstVideoInfo info = video_info(wanted, input_.get());
      Ref<GstCaps> caps = video_caps(info, *memory);
      if (accepts(downstream, caps.get())) return Choice{format, memory, info, std::move(caps)};
    }
  }
  return std::nullopt;
}

std::optional<Negotiator::Choice> Negotiator::choose_presentation(OutputSpec& wanted) const {
  const Ref<GstCaps> downstream(gst_pad_peer_query_caps(decoder_->srcpad, nullptr));
  ColorOptions color = color_;
  color.to_pq = asks_for_pq(downstream.get());
  wanted.presentation = present(wanted.image, color);
  return choose(wanted, downstream.get());
}

GstFlowReturn Negotiator::agree(OutputSpec wanted) {
  std::optional<Choice> choice = choose_presentation(wanted);
  if (!choice) return refused(wanted);
  const bool unchanged = spec_ && spec_->format == choice->format && memory_ == choice->memory &&
                         spec_->presentation.conversion == wanted.presentation.conversion;
  std::shared_ptr<const OutputSpec> previous = std::move(spec_);
  if (!announce(*choice)) return refused(wanted);
  wanted.format = choice->format;
  spec_ = unchanged ? std::move(previous) : std::make_shared<OutputSpec>(std::move(wanted));
  return GST_FLOW_OK;
}

bool Negotiator::announce(Choice& choice) {
  memory_ = choice.memory;
  info_ = choice.info;
  const Ref<GstVideoCodecState> state(gst_video_decoder_set_output_state(
      decoder_, GST_VIDEO_INFO_FORMAT(&info_), info_.width, info_.height, nullptr));
  if (!state) return false;
  state->info = info_;
  state->caps = choice.caps.release();
  if (!base_decoder_class().negotiate(decoder_)) return false;
  pool_.reset(gst_video_decoder_get_buffer_pool(decoder_));
  return true;
}

GstFlowReturn Negotiator::refused(const OutputSpec& wanted) {
  spec_.reset();
  if (GST_PAD_IS_FLUSHING(decoder_->srcpad)) return GST_FLOW_FLUSHING;
  std::string formats;
  for (const PixelFormat* format : wanted.presentation.formats)
    formats += concat(" ", format->name);
  post_error(GST_ELEMENT(decoder_), GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
             concat("Could not agree with downstream on caps and buffers for a ",
                    wanted.image.width, "x", wanted.image.height, " picture in any of:", formats));
  return GST_FLOW_NOT_NEGOTIATED;
}

GstFlowReturn Negotiator::attach(FrameJob& job) {
  GstBuffer* buffer = nullptr;
  const GstFlowReturn flow = gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr);
  if (flow == GST_FLOW_FLUSHING) return flow;
  if (flow == GST_FLOW_OK) job.surface = memory_->open(Ref<GstBuffer>(buffer), info_);
  if (!job.surface) {
    post_error(GST_ELEMENT(decoder_), GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
               concat("Could not get an output buffer of ", info_.size, " bytes in ",
                      memory_->caps_feature()));
    return GST_FLOW_ERROR;
  }
  job.output = spec_;
  job.destination = job.surface->destination();
  return GST_FLOW_OK;
}

bool Negotiator::on_negotiate() {
  if (!spec_) {
    // A gap before the first picture: the base class has made up caps in system memory.
    memory_ = &system_memory();
    return base_decoder_class().negotiate(decoder_) != 0;
  }
  // The base class saw a request in the middle of finishing a frame. Keep it for the next one.
  gst_pad_mark_reconfigure(decoder_->srcpad);
  return true;
}

bool Negotiator::on_decide_allocation(GstQuery* query) {
  return memory_->decide_allocation(decoder_, query);
}

}  // namespace cudaintra::gst
