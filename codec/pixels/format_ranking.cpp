#include "codec/pixels/format_ranking.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>

namespace cudaintra {
namespace {

using Model = PixelFormat::Model;

constexpr unsigned kLeastPqDepth = 10;

Model best_model(const Presentation& shown) {
  if (shown.prefers_yuv()) return Model::yuv;
  return shown.color_space == ColorSpace::grey && !shown.target ? Model::grey : Model::rgb;
}

bool keeps_sampling(const ImageInfo& image, const Presentation& shown, const PixelFormat& format) {
  if (!shown.is_yuv()) return format.chroma_dx == 1 && format.chroma_dy == 1;
  for (unsigned channel = 0; channel < 3; ++channel) {
    const Component& component = image.components[shown.channels[channel].component];
    if (component.dx != format.dx(channel) || component.dy != format.dy(channel)) return false;
  }
  return true;
}

bool can_show(const ImageInfo& image, const Presentation& shown, const PixelFormat& format) {
  if (format.model == Model::grey) return best_model(shown) == Model::grey;
  if (shown.conversion == Conversion::linear_to_pq && format.depth < kLeastPqDepth) return false;
  const bool is_xyz =
      shown.color_space == ColorSpace::xyz && shown.conversion == Conversion::none && !shown.target;
  if (is_xyz && format.model == Model::yuv) return false;
  return format.chroma_dx <= 2 || (keeps_sampling(image, shown, format) && !shown.target);
}

/// Lower is better.
auto cost(const ImageInfo& image, const Presentation& shown, const PixelFormat& format) {
  int depth = is_linear(shown.conversion) ? 16 : 0;
  for (const Channel& channel : shown.channels) depth = std::max<int>(depth, channel.type.depth);
  // Eight bits of SDR make only part of PQ's scale.
  if (shown.target && shown.target->transfer == ColorSignal::kPq)
    depth = std::max<int>(depth, kLeastPqDepth);
  const bool changes_model =
      shown.target ? format.model != best_model(shown)
                   : shown.needs_matrix(format) && shown.conversion != Conversion::linear_to_pq;
  const bool has_spare_sample = !shown.has_alpha() && (format.has_alpha() || format.has_filler);
  return std::tuple(changes_model, resamples_chroma(image, shown, format),
                    shown.has_alpha() && !format.has_alpha(), format.depth < std::min(depth, 16),
                    has_spare_sample, format.model != best_model(shown),
                    !keeps_sampling(image, shown, format), std::abs(format.depth - depth), &format);
}

}  // namespace

bool resamples_chroma(const ImageInfo& image, const Presentation& shown,
                      const PixelFormat& format) {
  return format.chroma_dx > 1 && !keeps_sampling(image, shown, format);
}

std::vector<const PixelFormat*> rank_formats(const ImageInfo& image, const Presentation& shown) {
  std::vector<decltype(cost(image, shown, pixel_formats()[0]))> costs;
  for (const PixelFormat& format : pixel_formats()) {
    if (can_show(image, shown, format)) costs.push_back(cost(image, shown, format));
  }
  std::ranges::sort(costs);
  std::vector<const PixelFormat*> formats(costs.size());
  std::ranges::transform(costs, formats.begin(),
                         [](const auto& each) { return std::get<const PixelFormat*>(each); });
  return formats;
}

}  // namespace cudaintra
