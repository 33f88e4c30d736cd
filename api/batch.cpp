#include "api/batch.hpp"

#include <algorithm>
#include <map>

#include "api/failure.hpp"
#include "codec/base/portable.hpp"
#include "codec/codecs.hpp"
#include "codec/engine/host.hpp"
#include "codec/plausibility.hpp"

namespace cudaintra::api {
namespace {

/// Headers take microseconds, so a task reads many. Packets can take milliseconds.
constexpr size_t kSourcesPerTask = 32;

void check_canvas(const Source& source) {
  const uint64_t pixels = uint64_t{source.canvas.width} * source.canvas.height;
  if (pixels > source.options.max_pixels)
    fail(Fault::over_limit, pixels, " pixels of a padded region exceed the limit of ",
         source.options.max_pixels);
}

/// `last` is the shape of the source before, which most sources share.
void read_source(Source& source, Reading reading, std::shared_ptr<const Shape>& last) {
  const Codec& codec = codec_of(source.bytes);
  FrameHeader header = inspect_for_decoding(codec, source.bytes, source.options);
  Shape::Origin origin{&codec, std::move(header.image), header.is_pq, source.shaping,
                       source.canvas};
  check_canvas(source);
  if (!last || last->origin() != origin) last = std::make_shared<Shape>(std::move(origin));
  if (reading == Reading::packets && codec.plan_ahead != nullptr) {
    EarlyPlan early = codec.plan_ahead(source.bytes, source.options);
    source.plan = std::move(early.plan);
    source.damage = std::move(early.damage);
  }
  source.shape = last;
}

void read_in_turn(std::span<Source> sources, Reading reading) {
  std::shared_ptr<const Shape> last;
  for (Source& source : sources) {
    try {
      read_source(source, reading, last);
    } catch (const Error& error) {
      source.error = error;
    }
  }
}

}  // namespace

void read_sources(std::span<Source> sources, Reading reading, TaskGroup* workers) {
  const size_t share =
      reading == Reading::headers
          ? kSourcesPerTask
          : std::clamp<size_t>(sources.size() / available_cores(), 1, kSourcesPerTask);
  if (workers == nullptr || sources.size() <= share) return read_in_turn(sources, reading);
  workers->for_each(ceil_div(sources.size(), share), [&](size_t task) {
    const auto rest = sources.subspan(task * share);
    read_in_turn(rest.first(std::min(share, rest.size())), reading);
  });
}

Batch::Batch(std::vector<Source> sources) : sources_(std::move(sources)), places_(sources_.size()) {
  std::map<std::vector<uint32_t>, size_t> known;
  const Shape* last = nullptr;
  size_t group = 0;
  for (size_t index = 0; index < sources_.size(); ++index) {
    const Shape* shape = sources_[index].shape.get();
    if (sources_[index].error && !first_failure_) first_failure_ = index;
    if (shape == nullptr) continue;
    if (shape != last) group = known.try_emplace(shape->group_key(), groups_.size()).first->second;
    if (group == groups_.size()) groups_.push_back({shape});
    last = shape;
    places_[index] = {group, groups_[group].indices.size()};
    groups_[group].indices.push_back(index);
  }
}

std::vector<Source> Batch::with_gaps_filled() const {
  std::vector<Source> sources = sources_;
  for (Source& source : sources) {
    if (!source.shape && !groups_.empty()) source.shape = sources_[groups_[0].indices[0]].shape;
  }
  return sources;
}

const Source& Batch::source(size_t index) const {
  require(index < sources_.size(), "there is no image ", index, " in a batch of ", sources_.size());
  return sources_[index];
}

cudaintra_image Batch::describe_image(size_t index) const {
  const Source& from = source(index);
  cudaintra_image image{};
  image.message = from.error ? from.error->what() : from.damage.c_str();
  image.warning = from.error ? "" : from.shape->warning();
  image.group = places_[index].group;
  image.index_in_group = places_[index].index;
  if (from.error) {
    image.status = status_of(*from.error);
    return image;
  }
  const ImageInfo& info = from.shape->image();
  image.color = from.shape->color();
  image.rect = {info.region.x, info.region.y, info.region.width, info.region.height};
  image.full_width = info.coded_width;
  image.full_height = info.coded_height;
  return image;
}

cudaintra_structure Batch::describe_structure(size_t index) const {
  const Source& from = source(index);
  if (from.error) throw Error(*from.error);
  const std::vector<uint8_t>& profile = from.shape->image().icc_profile;
  cudaintra_structure result{};
  result.icc_profile = profile.empty() ? nullptr : profile.data();
  result.icc_profile_size = profile.size();
  if (from.shape->codec().describe_structure == nullptr) return result;
  const Structure coded = from.shape->codec().describe_structure(from.bytes);
  result.levels = coded.levels;
  result.is_reversible = coded.is_reversible ? 1 : 0;
  result.tiles_across = coded.tiles_across;
  result.tiles_down = coded.tiles_down;
  result.tile_width = coded.tile_width;
  result.tile_height = coded.tile_height;
  result.x0 = coded.x0;
  result.y0 = coded.y0;
  result.tile_x0 = coded.tile_x0;
  result.tile_y0 = coded.tile_y0;
  return result;
}

cudaintra_group Batch::describe_group(size_t index) const {
  require(index < groups_.size(), "there is no group ", index, " among ", groups_.size());
  const auto& [shape, indices] = groups_[index];
  return {.struct_size = sizeof(cudaintra_group),
          .image_count = indices.size(),
          .indices = indices.data(),
          .image_bytes = shape->image_bytes(),
          .width = shape->width(),
          .height = shape->height(),
          .channel_count = static_cast<uint32_t>(shape->channels().size()),
          .sample_type = shape->sample_type()};
}

}  // namespace cudaintra::api
