#include <cmath>

#include "codec/pixels.hpp"

namespace cudaintra {
namespace {

/// SMPTE ST 428-1.
double cinema_light(double signal) {
  return std::pow(signal, 2.6) * 52.37 / 48;
}

/// IEC 61966-2-1.
double srgb_signal(double light) {
  return light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
}

/// SMPTE ST 2084; 1 is 10000 cd/m2.
double pq_signal(double light) {
  const double power = std::pow(light, 2610.0 / 16384);
  return std::pow((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power), 2523.0 / 32);
}

}  // namespace

const ColorTables& color_tables() {
  static const ColorTables tables = [] {
    ColorTables made{};
    for (int i = 0; i <= ColorTables::kTop; ++i) {
      const double share = static_cast<double>(i) / ColorTables::kTop;
      made.cinema_to_linear[i] = static_cast<float>(cinema_light(share));
      made.root_to_srgb[i] =
          static_cast<uint16_t>(std::lround(srgb_signal(share * share) * 0xFFFF));
      made.fourth_root_to_pq[i] = static_cast<float>(pq_signal(std::pow(share, 4)));
    }
    return made;
  }();
  return tables;
}

}  // namespace cudaintra
