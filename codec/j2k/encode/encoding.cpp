#include "codec/j2k/encode/encoding.hpp"

namespace cudaintra::j2k {

PictureEncoding::PictureEncoding(const EncoderPlan& plan) : plan_(plan) {
  if (const EncodeSettings& settings = plan.settings();
      settings.mode == EncodeSettings::Mode::size) {
    const double bits_per_sample =
        8.0 * sizeof(uint32_t) * settings.frame_bytes / list().sample_bytes;
    search_.emplace(settings.frame_bytes, list().blocks.size(),
                    plan.quantizer().notch_for(bits_per_sample), plan.quantizer().coarsest_notch());
  }
  make_trial();
}

void PictureEncoding::make_trial() {
  const Quantizer& quantizer = plan_.quantizer();
  const auto [notch, finer_blocks, every] = search_ ? search_->trial() : StepSearch::Trial{};
  steps_ = quantizer.steps(notch);
  trial_ = {{}, every, finer_blocks};
  if (plan_.is_reversible()) return;
  quantizer.append_scales(steps_, trial_.scales);
  quantizer.append_scales(finer_blocks > 0 ? quantizer.steps(notch - 1) : steps_, trial_.scales);
}

/// Each block is taken to need as many bytes for a sample as the nearest one that was coded.
uint64_t PictureEncoding::extrapolate(std::span<const BlockLengths> lengths) const {
  constexpr unsigned kHeaderBytesOfBlock = 2;
  const auto area = [this](size_t i) { return list().blocks[i].width * list().blocks[i].height; };
  const size_t every = trial_.every, last = (lengths.size() - 1) / every;
  double bytes = 0;
  for (size_t i = 0; i < lengths.size(); ++i) {
    const size_t coded = std::min((i + every / 2) / every, last) * every;
    if (lengths[coded].vlc > 0)
      bytes += 1.0 * (lengths[coded].total() + kHeaderBytesOfBlock) * area(i) / area(coded);
  }
  return plan_.empty_frame().size() + static_cast<uint64_t>(bytes);
}

void PictureEncoding::take(std::span<const BlockLengths> lengths) {
  if (trial_.every == 1) assembly_ = plan_.assemble(steps_, lengths);
  if (!search_ || search_->accepts(assembly_ ? assembly_->size : extrapolate(lengths))) return;
  assembly_.reset();
  make_trial();
}

}  // namespace cudaintra::j2k
