#include "codec/presentation.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "codec/error.hpp"

namespace cudaintra {
namespace {

using Role = Channel::Role;
using Model = PixelFormat::Model;

/// Four or more colours with no name are inks (T.832 C.2), if the file says that they are colours.
bool has_inks(const ImageInfo& image) {
  if (image.labelled_color != ColorSpace::unknown) return image.labelled_color == ColorSpace::cmyk;
  return !image.channels.empty() && image.channels.front().palette.empty();
}

unsigned count_colors(const ImageInfo& image, const ColorOptions& options, size_t available) {
  const bool is_labelled = options.forced == ColorSpace::unknown;
  if (available < 3 || (is_labelled && image.labelled_color == ColorSpace::grey)) return 1;
  return is_labelled && available >= 4 && has_inks(image) ? 4 : 3;
}

/// Keeps the colours and one alpha. A lone channel after the colours is alpha, unless the file
/// gives it another role.
unsigned select_channels(const ImageInfo& image, const ColorOptions& options,
                         Presentation& result) {
  auto channels = image.channels.empty() ? channels_of_components(image) : image.channels;
  const size_t defined = channels.size();
  const size_t available = std::ranges::count(channels, Role::color, &Channel::role);
  if (channels.front().type.encoding == Encoding::rgbe) {
    channels[3].role = Role::color;  // The exponent.
    result.channels = std::move(channels);
    return 3;
  }
  const unsigned colors = count_colors(image, options, available);
  channels.front().role = Role::color;
  const bool may_be_ink = colors == 4 && image.labelled_color == ColorSpace::unknown;
  if (defined == colors + 1 && available == defined && !may_be_ink)
    channels.back().role = Role::alpha;

  result.channels.assign(channels.begin(), channels.begin() + colors);
  const auto alpha = std::ranges::find_if(channels, [](const Channel& channel) {
    return channel.role == Role::alpha || channel.role == Role::premultiplied_alpha;
  });
  if (alpha != channels.end()) result.channels.push_back(*alpha);
  if (result.channels.size() < defined) {
    result.warnings.push_back(concat("only ", result.channels.size(), " of the image's ", defined,
                                     " components can be shown"));
  }
  return colors;
}

const Component& component_of(const ImageInfo& image, const Presentation& result,
                              unsigned channel) {
  return image.components[result.channels[channel].component];
}

/// Labels are often wrong, so the evidence is weighed in this order.
ColorSpace three_channel_space(const ImageInfo& image, const ColorOptions& options,
                               const Presentation& result) {
  const auto names_one = [](ColorSpace space) {
    return space == ColorSpace::rgb || space == ColorSpace::yuv || space == ColorSpace::xyz;
  };
  const Component& first = component_of(image, result, 0);
  const Component& second = component_of(image, result, 1);
  if (names_one(options.forced)) return options.forced;
  if (image.is_cinema || options.hint == ColorSpace::xyz) return ColorSpace::xyz;
  if (second.dx > first.dx || second.dy > first.dy) return ColorSpace::yuv;
  if (names_one(image.labelled_color)) return image.labelled_color;
  if (image.has_component_transform) return ColorSpace::rgb;
  return names_one(options.hint) ? options.hint : ColorSpace::rgb;
}

std::pair<Conversion, Colorimetry> linear_conversion(const ColorOptions& options) {
  if (!options.convert) return {Conversion::linear_clamped, Colorimetry::linear};
  if (options.to_pq) return {Conversion::linear_to_pq, Colorimetry::pq};
  return {Conversion::linear_to_srgb, Colorimetry::srgb};
}

void choose_conversion(const ImageInfo& image, const ColorOptions& options, Presentation& result) {
  const bool is_pq = options.from_pq && result.color_space == ColorSpace::rgb;
  if (is_pq && !options.convert) {
    result.colorimetry = Colorimetry::full_range_pq;
  } else if (is_pq || result.channels.front().type.encoding != Encoding::integer) {
    std::tie(result.conversion, result.colorimetry) = linear_conversion(options);
  } else if (result.color_space == ColorSpace::yuv) {
    const bool is_sycc = image.labelled_color == ColorSpace::yuv;
    result.colorimetry = is_sycc ? Colorimetry::sycc : Colorimetry::video;
  } else if (result.color_space == ColorSpace::cmyk) {
    result.conversion = Conversion::cmyk_to_rgb;
  } else if (result.color_space == ColorSpace::xyz && options.convert) {
    result.conversion = Conversion::xyz_to_srgb;
  } else if (result.color_space == ColorSpace::xyz) {
    result.colorimetry = Colorimetry::xyz;
  }
  if (!image.icc_profile.empty() && options.convert && !is_pq) {
    result.warnings.emplace_back("the image's ICC profile is not applied; it is shown as sRGB");
  }
}

Model best_model(const Presentation& result) {
  if (result.colorimetry == Colorimetry::pq) return Model::yuv;
  if (result.color_space == ColorSpace::grey) return Model::grey;
  const bool stays_yuv =
      result.color_space == ColorSpace::yuv && result.conversion == Conversion::none;
  return stays_yuv ? Model::yuv : Model::rgb;
}

bool can_show(const PixelFormat& format, const Presentation& result) {
  constexpr unsigned kLeastPqDepth = 10;
  if (result.colorimetry == Colorimetry::pq) {
    return format.model != Model::grey && format.depth >= kLeastPqDepth;
  }
  const Model best = best_model(result);
  return format.model == best || (best == Model::grey && format.model == Model::rgb);
}

std::vector<const PixelFormat*> rank_formats(const ImageInfo& image, const Presentation& result) {
  const Model model = best_model(result);
  const bool is_yuv = model == Model::yuv && result.conversion == Conversion::none;
  int depth = is_linear(result.conversion) ? 16 : 0;
  for (const Channel& channel : result.channels) depth = std::max<int>(depth, channel.type.depth);

  const auto keeps_sampling = [&](const PixelFormat& format) {
    for (unsigned channel = 0; is_yuv && channel < 3; ++channel) {
      const Component& component = component_of(image, result, channel);
      if (component.dx != format.dx(channel) || component.dy != format.dy(channel)) return false;
    }
    return true;
  };
  const auto cost = [&](const PixelFormat* format) {
    return std::tuple(result.has_alpha() && !format->has_alpha(),
                      format->depth < std::min(depth, 16),
                      !result.has_alpha() && format->has_alpha(), format->model != model,
                      !keeps_sampling(*format), std::abs(format->depth - depth), format);
  };

  std::vector<const PixelFormat*> formats;
  for (const PixelFormat& format : pixel_formats()) {
    const bool is_444 = format.chroma_dx == 1 && format.chroma_dy == 1;
    if (can_show(format, result) && (is_444 || (is_yuv && keeps_sampling(format))))
      formats.push_back(&format);
  }
  std::ranges::sort(formats, {}, cost);
  return formats;
}

}  // namespace

Presentation present(const ImageInfo& image, const ColorOptions& options) {
  Presentation result;
  const unsigned colors = select_channels(image, options, result);
  result.color_space = colors == 1   ? ColorSpace::grey
                       : colors == 4 ? ColorSpace::cmyk
                                     : three_channel_space(image, options, result);
  choose_conversion(image, options, result);
  result.formats = rank_formats(image, result);
  return result;
}

}  // namespace cudaintra
