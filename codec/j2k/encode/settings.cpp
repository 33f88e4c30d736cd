// The profiles' rules are those of SMPTE ST 2067-21 (IMF App 2E) as Netflix's Photon checks them,
// and of DICOM PS3.5 8.2.14 and 10.18.
#include "codec/j2k/encode/settings.hpp"

#include <algorithm>
#include <bit>

#include "codec/base/error.hpp"
#include "codec/j2k/syntax/limits.hpp"

namespace cudaintra::j2k {
namespace {

constexpr unsigned kUsualLevels = 5, kMostDepth = 16, kMostEncodedChannels = 256;

bool is_subsampled(const RawFormat& format, unsigned most_dx) {
  return std::ranges::any_of(format.channels, [most_dx](const RawFormat::Channel& channel) {
    return channel.dx > most_dx || channel.dy > 1;
  });
}

template <typename... Rule>
void require(bool holds, const char* profile, const RawFormat& format, const Rule&... rule) {
  if (holds) return;
  fail(Fault::unsupported, "the ", profile, " profile forbids ", format.name, " at ", format.width,
       'x', format.height, ": it takes ", rule...);
}

unsigned imf_levels(const RawFormat& format, std::optional<unsigned> asked) {
  constexpr unsigned kWidest = 8192;
  const unsigned side = std::max(format.width, format.height);
  const unsigned most = side <= kWidest / 4 ? 5 : (side <= kWidest / 2 ? 6 : 7);
  const unsigned levels = asked.value_or(kUsualLevels);
  require(format.channels.size() <= 4, "imf", format, "at most four components");
  require(format.type.depth >= 8 && !format.type.is_signed, "imf", format, "8 to 16 unsigned bits");
  require(!is_subsampled(format, 2), "imf", format, "only 4:4:4 and 4:2:2");
  require(side <= kWidest, "imf", format, "sides of at most ", kWidest);
  require(levels >= 1 && levels <= most, "imf", format, "1 to ", most, " levels, not ", levels);
  return levels;
}

unsigned dicom_levels(const RawFormat& format, std::optional<unsigned> asked, unsigned usual) {
  constexpr unsigned kThumbnailSide = 64;
  const unsigned fewest =
      std::bit_width((std::min(format.width, format.height) - 1) / kThumbnailSide);
  const unsigned levels = asked.value_or(std::max(usual, fewest));
  require(format.channels.size() == 1 || format.channels.size() == 3, "dicom", format,
          "one component or three");
  require(!is_subsampled(format, 1), "dicom", format, "no subsampling");
  require(levels >= fewest, "dicom", format, "at least ", fewest, " levels, not ", levels);
  return levels;
}

}  // namespace

std::string EncodeSettings::what_is_wrong() const {
  const auto is_side = [](unsigned side) {
    return std::has_single_bit(side) && side >= 4 && side <= 1024;
  };
  const std::string blocks = concat(block_width, 'x', block_height);
  if (quality < 1 || quality > kBestQuality) return "the quality must be from 1 to 100";
  if (mode == Mode::size && frame_bytes == 0) return "the size mode needs a number of frame bytes";
  if (levels > kMaxLevels) return concat("there can be at most ", kMaxLevels, " levels");
  if (!is_side(block_width) || !is_side(block_height) || block_width * block_height > 4096)
    return "a block's sides must be powers of two from 4, with at most 4096 samples, not " + blocks;
  if (profile != Profile::none && progression != Progression::rpcl)
    return "the imf and dicom profiles take only the progression RPCL";
  if (profile == Profile::imf && (block_width < 32 || block_height < 32 || block_height > 64))
    return "the imf profile takes blocks 32 to 128 wide and 32 to 64 high, not " + blocks;
  return {};
}

unsigned EncodeSettings::levels_for(const RawFormat& format) const {
  if (const std::string wrong = what_is_wrong(); !wrong.empty()) fail(Fault::unsupported, wrong);
  if (format.type.depth > kMostDepth)
    fail(Fault::unsupported, "samples of ", format.type.depth, " bits cannot be encoded");
  check_limit(format.channels.size(), kMostEncodedChannels, "channels");
  // A level more would leave the shorter side no samples to split.
  const unsigned usual =
      std::min<unsigned>(kUsualLevels, std::bit_width(std::min(format.width, format.height)) - 1);
  if (profile == Profile::imf) return imf_levels(format, levels);
  return profile == Profile::dicom ? dicom_levels(format, levels, usual) : levels.value_or(usual);
}

}  // namespace cudaintra::j2k
