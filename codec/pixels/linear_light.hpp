// How HDR samples become pixels, by way of scRGB. Both backends run this code.
#pragma once

#include "codec/pixels/floats.hpp"
#include "codec/pixels/pixels.hpp"

namespace cudaintra {

/// Reads and writes the pixels of a Packing whose conversion `is_linear`.
class LinearLight {
 public:
  HOST_DEVICE explicit LinearLight(const Packing& packing) : packing_(packing) {}

  /// Every pixel must be surveyed before any is written.
  HOST_DEVICE void survey_pixel(uint32_t x, uint32_t y, LightSurvey& survey) const {
    const Pixel pixel = read(x, y);
    survey.include({bits_of(brightest(pixel)), bits_of(pixel.alpha)});
  }

  HOST_DEVICE void write_cell(uint32_t column, uint32_t row, const LightSurvey& survey) const {
    packing_.writer.write_cell(column, row,
                               [&](uint32_t x, uint32_t y) { return codes_at(x, y, survey); });
  }

 private:
  [[nodiscard]] HOST_DEVICE Codes codes_at(uint32_t x, uint32_t y,
                                           const LightSurvey& survey) const {
    Pixel pixel = read(x, y);
    // Screen grabbers leave alpha at zero. Premultiplied black may well be meant to be unseen.
    const bool alpha_is_unused = survey.alpha == 0 && (!packing_.premultiplied || survey.peak != 0);
    if (alpha_is_unused && packing_.conversion != Conversion::linear_clamped) pixel.alpha = 1;
    if (packing_.premultiplied && pixel.alpha > kLeastAlpha) scale(pixel, 1 / pixel.alpha);

    Codes codes{};
    if (packing_.conversion == Conversion::linear_to_pq) {
      encode_pq(pixel, codes.at);
    } else {
      encode_full_range(pixel, float_of(survey.peak), codes.at);
    }
    codes.at[kAlphaChannel] = pixel.alpha * top();
    return packing_.regrade.apply(codes, *packing_.tables);
  }

  /// With these bounds, no product or quotient below overflows.
  static constexpr float kBrightest = 65504, kLeastAlpha = 0x1p-24F;
  /// scRGB's 1.0 is 80 cd/m2, and PQ's is 10000.
  static constexpr float kPqScale = 80.0F / 10000;

  struct Pixel {
    float color[3];
    float alpha;
  };

  /// What is not a number is zero, and infinity is the brightest.
  [[nodiscard]] HOST_DEVICE float value(const ChannelSource& source, uint32_t x, uint32_t y) const {
    const uint32_t code = source.code(x, y);
    const SampleType type = source.component.type;
    auto light = static_cast<float>(static_cast<int32_t>(code));
    if (type.encoding == Encoding::single) {
      light = float_of(code);
    } else if (type.encoding == Encoding::half) {
      light = float_of_half(code);
    } else if (type.encoding == Encoding::rgbe) {
      light *= power_of_two(static_cast<int>(packing_.sources[3].code(x, y)) - 136);
    } else if (type.encoding == Encoding::fixed_point) {
      light *= power_of_two(-type.fraction_bits);
    } else {
      light /= static_cast<float>(~0U >> (32 - type.depth));
    }
    return is_nan(light) ? 0 : clamped(light, -kBrightest, kBrightest);
  }

  [[nodiscard]] HOST_DEVICE Pixel read(uint32_t x, uint32_t y) const {
    x += packing_.x0;
    y += packing_.y0;
    const float first = value(packing_.sources[0], x, y);
    const float second = value(packing_.sources[1], x, y);
    const float third = value(packing_.sources[2], x, y);
    const ChannelSource& opacity = packing_.sources[Packing::kAlphaSource];
    const float alpha =
        opacity.samples.data != nullptr ? clamped(value(opacity, x, y), 0.0F, 1.0F) : 1;
    if (packing_.sources[0].component.type.encoding == Encoding::integer) {
      return from_pq({{first, second, third}, alpha});
    }
    if (!packing_.reads_yuv) return {{first, second, third}, alpha};
    // BT.601, as for integer YCC.
    return {{first + 1.402F * third, first - 0.344136F * second - 0.714136F * third,
             first + 1.772F * second},
            alpha};
  }

  /// The inverse of `encode_pq`'s matrix.
  [[nodiscard]] HOST_DEVICE Pixel from_pq(Pixel pixel) const {
    UNROLL
    for (float& light : pixel.color)
      light = interpolate(packing_.tables->linear_for(Curve::pq), light) / kPqScale;
    const float* in = pixel.color;
    return {{1.6604910F * in[0] - 0.5876411F * in[1] - 0.0728499F * in[2],
             -0.1245505F * in[0] + 1.1328999F * in[1] - 0.0083494F * in[2],
             -0.0181508F * in[0] - 0.1005789F * in[1] + 1.1187297F * in[2]},
            pixel.alpha};
  }

  /// Never negative, nor a negative zero.
  HOST_DEVICE static float brightest(const Pixel& pixel) {
    return greater(greater(greater(pixel.color[0], pixel.color[1]), pixel.color[2]), 0.0F);
  }

  HOST_DEVICE static void scale(Pixel& pixel, float gain) {
    UNROLL
    for (float& light : pixel.color) light *= gain;
  }

  [[nodiscard]] HOST_DEVICE float top() const { return static_cast<float>(packing_.top()); }

  /// The extended curve of Reinhard et al. (2002), which takes the frame's peak to white and is
  /// the identity if that is 1. Scaling by the brightest channel's gain keeps the hue.
  HOST_DEVICE static void map_tones(Pixel& pixel, float peak) {
    if (peak <= 1) return;
    const float light = brightest(pixel);
    scale(pixel, (1 + light / (peak * peak)) / (1 + light));
  }

  HOST_DEVICE void encode_full_range(Pixel& pixel, float peak, float* codes) const {
    const bool to_srgb = packing_.conversion == Conversion::linear_to_srgb;
    if (to_srgb) map_tones(pixel, peak);
    UNROLL
    for (int i = 0; i < 3; ++i) {
      const float light = clamped(pixel.color[i], 0.0F, 1.0F);
      codes[i] = to_srgb ? packing_.srgb_code(light) : light * top();
    }
  }

  [[nodiscard]] HOST_DEVICE float pq_signal(float light) const {
    const float share = clamped(light * kPqScale, 0.0F, 1.0F);
    return interpolate(packing_.tables->fourth_root_to_pq, sqrtf(sqrtf(share)));
  }

  /// BT.2087's matrix to the BT.2020 primaries, then BT.2100's narrow-range signal.
  HOST_DEVICE void encode_pq(const Pixel& pixel, float* codes) const {
    const float* in = pixel.color;
    const float red = pq_signal(0.6274039F * in[0] + 0.3292830F * in[1] + 0.0433131F * in[2]);
    const float green = pq_signal(0.0690973F * in[0] + 0.9195404F * in[1] + 0.0113623F * in[2]);
    const float blue = pq_signal(0.0163914F * in[0] + 0.0880133F * in[1] + 0.8955953F * in[2]);
    const float step = power_of_two(packing_.depth - 8);
    codes[0] = (219 * red + 16) * step;
    codes[1] = (219 * green + 16) * step;
    codes[2] = (219 * blue + 16) * step;
  }

  const Packing& packing_;
};

}  // namespace cudaintra
