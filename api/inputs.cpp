// Checks a caller's inputs.
#include "api/calls.hpp"
#include "codec/base/rect.hpp"

namespace cudaintra::api {
namespace {

void pad(const cudaintra_input& input, Source& source) {
  Region& region = source.options.region;
  const uint32_t left = input.left_padding, top = input.top_padding;
  if (!source.shaping->pads || region.empty())
    return require(left == 0 && top == 0, " has padding, but no region that pads");
  require(left < region.width && top < region.height, "'s region is all padding");
  require((left == 0 || region.x == 0) && (top == 0 || region.y == 0),
          "'s padding does not lie before the image");
  const Rect reduced = Rect{left, top, region.width, region.height}.reduced(input.reduce);
  source.canvas = {static_cast<uint32_t>(reduced.x0), static_cast<uint32_t>(reduced.y0),
                   static_cast<uint32_t>(reduced.x1), static_cast<uint32_t>(reduced.y1)};
  region.width -= left;
  region.height -= top;
}

Source source_of(const cudaintra_input& input, std::shared_ptr<const Shaping> shaping) {
  const auto [x, y, width, height] = input.region;
  const Region region{x, y, width, height};
  require(input.data != nullptr || input.size == 0, " has a size but no data");
  require(!region.empty() || region == Region{}, "'s region is empty");
  require(input.reduce <= kMaxReduce, "'s reduce is above ", kMaxReduce);
  require(input.reserved == 0, "'s reserved field is not zero");
  Source source{
      {static_cast<const uint8_t*>(input.data), input.size},
      {input.reduce, input.max_pixels != 0 ? input.max_pixels : kDefaultMaxPixels, region},
      std::move(shaping)};
  pad(input, source);
  return source;
}

}  // namespace

std::vector<Source> sources_of(const cudaintra_input* inputs, size_t count) {
  std::vector<Source> sources;
  sources.reserve(count);
  const cudaintra_shaping* last = nullptr;
  std::shared_ptr<const Shaping> shaping;
  for (const cudaintra_input& input : read_array(inputs, count, "input")) {
    if (!shaping || input.shaping != last) {
      last = input.shaping;
      shaping = last != nullptr ? std::make_shared<Shaping>(read_array(last, 1, "shaping")[0])
                                : std::make_shared<Shaping>();
    }
    try {
      sources.push_back(source_of(input, shaping));
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(concat("input ", sources.size(), error.what()));
    }
  }
  return sources;
}

}  // namespace cudaintra::api
