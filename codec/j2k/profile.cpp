#include "codec/j2k/profile.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "codec/base/error.hpp"
#include "codec/j2k/j2k.hpp"
#include "codec/j2k/syntax/codestream.hpp"
#include "codec/j2k/syntax/markers.hpp"

namespace cudaintra::j2k {
namespace {

constexpr uint16_t kCinema2k = 3, kCinema4k = 4;
constexpr const char *kCinemaSource = "ISO/IEC 15444-1 Amd 1",
                     *kImfSource = "ISO/IEC 15444-1 Amd 8";
constexpr double kMega = 1e6;
/// SOT and SOD.
constexpr size_t kTilePartHeadBytes = 14;

/// Rsiz of the broadcast and IMF profiles.
struct Levelled {
  explicit Levelled(uint16_t rsiz)
      : family(rsiz >> 8), sublevel(rsiz >> 4 & 15), mainlevel(rsiz & 15) {}

  [[nodiscard]] bool is_broadcast() const { return family >= 1 && family <= 3; }
  [[nodiscard]] bool is_imf() const { return family >= 4 && family <= 9; }
  [[nodiscard]] bool is_reversible() const { return family >= 7; }
  /// 0 for 2K, 1 for 4K and 2 for 8K.
  [[nodiscard]] unsigned size_class() const { return (family - 4) % 3; }

  unsigned family, sublevel, mainlevel;
};

bool has_high_frame_rate(uint16_t capabilities, Cadence cadence) {
  if (capabilities == kCinema4k) return cadence.codestreams > 1 || cadence.frame_rate > 47;
  return cadence.frame_rate > (cadence.codestreams > 1 ? 47 : 48);
}

uint64_t bytes_at(double megabits, Cadence cadence) {
  return static_cast<uint64_t>(megabits * kMega / 8 / (cadence.frame_rate * cadence.codestreams));
}

class Checker {
 public:
  Checker(Bytes codestream, Cadence cadence, const char* source)
      : bytes_(codestream.size()),
        cadence_(cadence),
        source_(source),
        header_(read_main_header(codestream)),
        size_(header_.size) {
    read_tile_parts(header_, parts_);
  }

  Conformance check(Delivery delivery) && {
    delivery == Delivery::dci ? check_cinema() : check_imf();
    for (const auto& [code, body] : header_.segments) {
      if (code == marker::kSiz || code == marker::kCod || code == marker::kCoc ||
          code == marker::kPoc)
        result_.parameters.insert(result_.parameters.end(), body.begin(), body.end());
    }
    return std::move(result_);
  }

 private:
  template <typename... Found>
  void require(bool holds, const std::string& rule, const Found&... found) {
    if (holds) return;
    std::string cited = concat(source_, " asks for ", rule);
    if (std::ranges::count(result_.breaches, cited, &Breach::rule) == 0)
      result_.breaches.push_back({std::move(cited), concat(found...)});
  }

  void advise(bool holds, const std::string& rule, const std::string& found) {
    if (!holds) result_.breaches.push_back({rule, found, true});
  }

  [[nodiscard]] size_t in_main_header(uint16_t code) const {
    return std::ranges::count(header_.segments, code, &MarkerSegment::marker);
  }

  [[nodiscard]] size_t in_tile_headers(uint16_t code) const {
    size_t count = 0;
    for (const TileData& tile : parts_.tiles)
      count += std::ranges::count(tile.segments, code, &MarkerSegment::marker);
    return count;
  }

  void forbid(uint16_t code, const char* name) {
    require(in_main_header(code) + in_tile_headers(code) == 0, concat("no ", name), "it has ",
            name);
  }

  void check_frame(uint64_t width, uint64_t height) {
    require(size_.area.x1 <= width && size_.area.y1 <= height,
            concat("at most ", width, 'x', height), "it is ", size_.area.x1, 'x', size_.area.y1);
    require(size_.area.x0 == 0 && size_.area.y0 == 0, "an origin of 0,0", "its origin is ",
            size_.area.x0, ',', size_.area.y0);
    if (const auto most = most_bytes(size_.capabilities, cadence_))
      require(bytes_ <= *most, concat("at most ", *most, " bytes at this frame rate"), "it has ",
              bytes_, " bytes");
  }

  void check_style(const CodingStyle& style, unsigned most_levels, bool is_reversible) {
    require(style.reversible == is_reversible,
            is_reversible ? "the 5/3 wavelet" : "the 9/7 wavelet", "it has the other wavelet");
    require(style.levels <= most_levels, concat("at most ", most_levels, " levels"), "it has ",
            +style.levels, " levels");
    require(style.log_block_width == 5 && style.log_block_height == 5, "code-blocks of 32x32",
            "its code-blocks are ", 1 << style.log_block_width, 'x', 1 << style.log_block_height);
    require(style.block_style == 0, "a block style of 0", "its block style is ",
            +style.block_style);
    for (unsigned resolution = 0; resolution <= style.levels; ++resolution) {
      const uint8_t sizes = style.precinct_sizes[resolution];
      require(sizes == (resolution == 0 ? 0x77 : 0x88),
              "precincts of 256x256, and of 128x128 at the lowest resolution", "resolution ",
              resolution, " has precincts of ", 1 << (sizes & 15), 'x', 1 << (sizes >> 4));
    }
  }

  /// What the cinema and the IMF profiles share.
  void check_coding(unsigned most_levels, bool is_reversible) {
    const CodingParameters& coding = header_.coding;
    for (const ComponentParameters& component : coding.components)
      check_style(component.coding, most_levels, is_reversible);
    require(coding.layers == 1, "one layer", "it has ", coding.layers, " layers");
    require(coding.order == Progression::cprl, "the progression CPRL",
            "it has another progression");
    forbid(marker::kRgn, "RGN");
  }

  void check_cinema() {
    const bool is_4k = size_.capabilities == kCinema4k;
    const bool is_cinema = is_4k || size_.capabilities == kCinema2k;
    require(is_cinema, "a cinema profile", "its profile is ", name_of_profile(size_.capabilities));
    if (!is_cinema) return;
    check_frame(is_4k ? 4096 : 2048, is_4k ? 2160 : 1080);
    require(size_.components.size() == 3, "3 components", "it has ", size_.components.size());
    for (const auto& [type, dx, dy] : size_.components) {
      require(type == SampleType{12, false}, "12 unsigned bits", "it has ", +type.depth,
              type.is_signed ? " signed bits" : " bits");
      require(dx == 1 && dy == 1, "no subsampling", "a component is subsampled");
    }
    check_coding(is_4k ? 6 : 5, false);
    check_cinema_markers(is_4k);
    check_cinema_tile_parts(is_4k);
    const unsigned guard_bits = header_.coding.components.front().quantization.guard_bits;
    advise(guard_bits == (is_4k ? 2 : 1), "SMPTE RDD 52 asks for 1 in 2K and 2 in 4K",
           concat("its count of guard bits is ", guard_bits));
  }

  void check_cinema_markers(bool is_4k) {
    require(in_main_header(marker::kTlm) > 0, "a TLM", "it has no TLM");
    forbid(marker::kPpm, "PPM");
    forbid(marker::kPpt, "PPT");
    if (is_4k) {
      require(in_main_header(marker::kPoc) == 1, "one POC in the main header", "it has ",
              in_main_header(marker::kPoc));
    } else {
      forbid(marker::kPoc, "POC");
    }
    for (const uint16_t code : {marker::kCod, marker::kCoc, marker::kQcd, marker::kQcc})
      require(in_tile_headers(code) == 0, "COD, COC, QCD and QCC in the main header only",
              "a tile-part has its own");
  }

  void check_cinema_tile_parts(bool is_4k) {
    require(size_.tiles() == 1, "one tile", "it has ", size_.tiles(), " tiles");
    const std::vector<Bytes>& bodies = parts_.tiles.front().bodies;
    const size_t wanted = is_4k ? 6 : 3;
    require(bodies.size() == wanted, concat(wanted, " tile-parts"), "it has ", bodies.size());
    if (bodies.size() != wanted || has_high_frame_rate(size_.capabilities, cadence_)) return;
    // The first three tile-parts hold a component of the 2K picture each.
    const uint64_t most = bytes_at(200, cadence_);
    for (size_t component = 0; component < 3; ++component) {
      const size_t bytes = bodies[component].size() + kTilePartHeadBytes;
      require(bytes <= most,
              concat("at most ", most, " bytes in a 2K component at this frame rate"), "component ",
              component, " has ", bytes, " bytes");
    }
  }

  void check_imf() {
    const Levelled profile(size_.capabilities);
    const std::string found = "its profile is " + name_of_profile(size_.capabilities);
    const bool is_allowed =
        profile.is_broadcast() || (size_.capabilities & kHighThroughputRsiz) != 0;
    advise(!is_allowed, "only the limits of the IMF profiles are checked", found);
    require(is_allowed || profile.is_imf(), "an IMF profile", found);
    if (!profile.is_imf()) return;
    check_frame(2048U << profile.size_class(), 1556U << profile.size_class());
    check_imf_components();
    check_imf_levels(profile);
    check_coding(5 + profile.size_class(), profile.is_reversible());
    forbid(marker::kPoc, "POC");
    const bool has_allowed_tiles =
        profile.is_reversible() && size_.tile_width == size_.tile_height &&
        std::has_single_bit(size_.tile_width) && size_.tile_width >= 1024 &&
        size_.tile_width <= 1024U << profile.size_class();
    require(size_.tiles() == 1 || has_allowed_tiles,
            "one tile or, if it is lossless, square ones of 1024 up to half the profile's width",
            "its tiles are ", size_.tile_width, 'x', size_.tile_height);
  }

  void check_imf_components() {
    const auto& components = size_.components;
    require(components.size() <= 3, "at most 3 components", "it has ", components.size());
    for (size_t c = 0; c < components.size(); ++c) {
      const auto& [type, dx, dy] = components[c];
      require(type.depth >= 8 && type.depth <= 16 && !type.is_signed, "8 to 16 unsigned bits",
              "it has ", +type.depth, type.is_signed ? " signed bits" : " bits");
      require(dy == 1 && (c == 0 ? dx == 1 : dx <= 2 && dx == components[1].dx), "4:4:4 or 4:2:2",
              "component ", c, " is subsampled ", +dx, 'x', +dy);
    }
  }

  void check_imf_levels(Levelled profile) {
    constexpr std::array kMegasamples{65, 130, 195, 260, 520, 1200, 2400, 4800, 9600, 19200, 38400};
    require(profile.mainlevel <= kMegasamples.size(), "a mainlevel of at most 11",
            "it has mainlevel ", profile.mainlevel);
    if (profile.mainlevel == 0 || profile.mainlevel > kMegasamples.size()) return;
    double samples = 0;
    for (const ImageSize::Sampling& component : size_.components)
      samples += 1.0 * size_.area.x1 * size_.area.y1 / (component.dx * component.dy);
    const double rate = samples * cadence_.frame_rate * cadence_.codestreams / kMega;
    const int most = kMegasamples.at(profile.mainlevel - 1);
    require(rate <= most,
            concat("at most ", most, " million samples a second at mainlevel ", profile.mainlevel),
            "it has ", static_cast<uint64_t>(rate), " million");
  }

  size_t bytes_;
  Cadence cadence_;
  const char* source_;
  MainHeader header_;
  const ImageSize& size_;
  TileParts parts_;
  Conformance result_;
};

}  // namespace

std::string name_of_profile(uint16_t capabilities) {
  constexpr std::array kPlain{"unrestricted",       "Profile 0",        "Profile 1",
                              "cinema 2K",          "cinema 4K",        "scalable cinema 2K",
                              "scalable cinema 4K", "long-term storage"};
  constexpr std::array kBroadcast{"single-tile", "multi-tile", "multi-tile lossless"};
  if (capabilities < kPlain.size()) return kPlain.at(capabilities);
  const Levelled profile(capabilities);
  if (profile.is_broadcast())
    return concat("broadcast ", kBroadcast.at(profile.family - 1), ", level ", profile.mainlevel);
  if (profile.is_imf())
    return concat("IMF ", 2 << profile.size_class(),
                  profile.is_reversible() ? "K lossless" : "K lossy", ", mainlevel ",
                  profile.mainlevel, ", sublevel ", profile.sublevel);
  return (capabilities & kHighThroughputRsiz) != 0 ? "HTJ2K"
                                                   : concat("Rsiz 0x", std::hex, capabilities);
}

std::optional<uint64_t> most_bytes(uint16_t capabilities, Cadence cadence) {
  // DCI's recommended practice for high frame rates doubles the limit.
  if (capabilities == kCinema2k || capabilities == kCinema4k)
    return bytes_at(has_high_frame_rate(capabilities, cadence) ? 500 : 250, cadence);
  const Levelled profile(capabilities);
  if (!profile.is_imf() || profile.sublevel == 0) return std::nullopt;
  return bytes_at(100 << profile.sublevel, cadence);
}

Conformance check_delivery(Bytes codestream, Delivery delivery, Cadence cadence) {
  return Checker(codestream, cadence, delivery == Delivery::dci ? kCinemaSource : kImfSource)
      .check(delivery);
}

}  // namespace cudaintra::j2k
