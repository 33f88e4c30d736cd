#include "codec/pixels/output_route.hpp"

#include <algorithm>

#include "codec/pixels/format_targets.hpp"
#include "codec/pixels/regrade_plan.hpp"

namespace cudaintra {
namespace {

/// Of each part of the scratch memory, which holds a LightSurvey, the channels and then
/// the decoded components.
constexpr size_t kScratchAlignment = 256;

bool widens_to_full_scale(const Channel& channel, const Presentation& presentation) {
  return channel.role != Channel::Role::color || channel.type.depth < 8 ||
         presentation.conversion != Conversion::none;
}

bool is_plane(const OutputSpec& output, unsigned index) {
  const PixelFormat& format = *output.format;
  const Channel& channel = output.presentation.channels[index];
  const Component& component = output.image.components[channel.component];
  const bool is_shift =
      channel.type.depth == format.depth ||
      (channel.type.depth < format.depth && !widens_to_full_scale(channel, output.presentation));
  const auto uses =
      std::ranges::count(output.presentation.channels, channel.component, &Channel::component);
  return is_shift && uses == 1 && channel.palette.empty() &&
         channel.role != Channel::Role::premultiplied_alpha && component.dx == format.dx(index) &&
         component.dy == format.dy(index) && output.image.x0 % component.dx == 0 &&
         output.image.y0 % component.dy == 0;
}

/// Whether each pixel comes out with the channels and the kind of samples that it went in with.
bool keeps_planes(Conversion conversion) {
  return conversion == Conversion::none || conversion == Conversion::xyz_to_srgb ||
         conversion == Conversion::icc_to_srgb;
}

bool components_are_planes(const OutputSpec& output) {
  if (output.format == nullptr) return true;
  if (output.width() < output.image.width || output.height() < output.image.height) return false;
  if (!keeps_planes(output.presentation.conversion) || output.format->has_filler ||
      output.presentation.needs_matrix(*output.format) ||
      output.presentation.channels.size() != output.format->channels) {
    return false;
  }
  for (unsigned channel = 0; channel < output.format->channels; ++channel) {
    if (!is_plane(output, channel)) return false;
  }
  return true;
}

int32_t highest_value(SampleType type) {
  return static_cast<int32_t>((1U << (type.depth - 1)) - 1);
}

/// The bits of a float are not centred, and for other 32-bit samples this wraps around.
int32_t half_range(SampleType type) {
  return type.depth == 32 && type.encoding != Encoding::integer
             ? 0
             : static_cast<int32_t>(1U << (type.depth - 1));
}

/// A GPU reads and writes aligned rows by the vector.
size_t scratch_pitch(const Component& component, size_t sample_bytes) {
  return round_up(sample_bytes * component.width, 16);
}

size_t plane_bytes(const Component& component, size_t sample_bytes = sizeof(int32_t)) {
  return round_up(scratch_pitch(component, sample_bytes) * component.height, kScratchAlignment);
}

/// Palette indices and linear light keep their sign.
bool is_kept_as_coded(const OutputSpec& output, const Channel& channel) {
  return !channel.palette.empty() || is_linear(output.presentation.conversion);
}

uint8_t scratch_sample_bytes(const OutputSpec& output, const Channel& channel) {
  const SampleType type = output.image.components[channel.component].type;
  const bool has_sign = type.is_signed && is_kept_as_coded(output, channel);
  return has_sign ? 4 : ComponentLayout{.bytes = 0}.bytes_of(type);
}

bool has_mean(const ImageInfo& image, size_t component) {
  const auto is_its_palette = [&](const Channel& channel) {
    return channel.component == component && !channel.palette.empty();
  };
  return image.components.front().type.encoding != Encoding::rgbe &&
         std::ranges::none_of(image.channels, is_its_palette);
}

SampleTarget int32_target(Plane plane, SampleType type, bool keep_sign) {
  const int32_t offset = keep_sign && type.is_signed ? 0 : half_range(type);
  return {plane.data, plane.pitch, highest_value(type), offset, 4, 4, 0};
}

size_t component_step(const OutputSpec& output, const Component& component) {
  const size_t samples = output.layout.interleaved ? output.image.components.size() : 1;
  return samples * output.layout.bytes_of(component.type);
}

SampleTarget component_target(const OutputSpec& output, std::span<const Plane> planes,
                              size_t index) {
  const Component& component = output.image.components[index];
  const bool interleaved = output.layout.interleaved;
  SampleTarget target = int32_target(planes[interleaved ? 0 : index], component.type, true);
  target.bytes = output.layout.bytes_of(component.type);
  target.step = static_cast<int32_t>(component_step(output, component));
  const auto& places = output.layout.places;
  if (interleaved) target.data += (places.empty() ? index : places[index]) * target.bytes;
  return target;
}

size_t picture_plane_count(const OutputSpec& output) {
  if (output.format != nullptr) return output.format->planes();
  return output.layout.interleaved ? 1 : output.image.components.size();
}

PlaneSize picture_plane_size(const OutputSpec& output, size_t plane) {
  if (output.format == nullptr) {
    const Component& component = output.image.components[plane];
    return {component.width * component_step(output, component), component.height};
  }
  // Only YUV is subsampled, and its planes are in the order of its channels, luma first.
  const PixelFormat& format = *output.format;
  const size_t width = ceil_div(output.width(), format.dx(plane));
  return {width * format.steps[plane] * format.sample_bytes(),
          ceil_div(output.height(), format.dy(plane))};
}

size_t aligned_pitch(PlaneSize size) {
  return round_up(size.row_bytes, 16);
}

size_t aligned_bytes(PlaneSize size) {
  return round_up(aligned_pitch(size) * size.rows, kScratchAlignment);
}

TensorWriter::Route tensor_route(const OutputSpec& output, size_t index, Plane from,
                                 std::span<const Plane> planes) {
  const Tensor& tensor = *output.tensor;
  const Tensor::Channel& channel = tensor.channels[index];
  const uint8_t bytes = output.format != nullptr
                            ? output.format->sample_bytes()
                            : output.layout.bytes_of(output.image.components[channel.plane].type);
  const PlaneSize size = picture_plane_size(output, channel.plane);
  const Plane to = planes[tensor.is_interleaved ? 0 : index];
  const size_t samples = tensor.is_interleaved ? tensor.channels.size() : 1;
  return {channel,
          {.data = from.data, .pitch = from.pitch, .step = bytes, .bytes = bytes},
          {.data = to.data + index % samples * tensor.bytes,
           .pitch = to.pitch,
           .step = static_cast<int32_t>(samples * tensor.bytes),
           .bytes = tensor.bytes},
          static_cast<uint32_t>(size.row_bytes / bytes),
          static_cast<uint32_t>(size.rows)};
}

}  // namespace

size_t plane_count(const OutputSpec& output) {
  if (!output.tensor) return picture_plane_count(output);
  return output.tensor->is_interleaved ? 1 : output.tensor->channels.size();
}

PlaneSize plane_size(const OutputSpec& output, size_t plane) {
  if (!output.tensor) return picture_plane_size(output, plane);
  const Tensor& tensor = *output.tensor;
  const size_t samples = tensor.is_interleaved ? tensor.channels.size() : 1;
  return {samples * tensor.bytes * tensor.channels[plane].width, tensor.channels[plane].height};
}

size_t output_bytes(const OutputSpec& output) {
  size_t bytes = 0;
  for (size_t plane = 0; plane < plane_count(output); ++plane) {
    const auto [row_bytes, rows] = plane_size(output, plane);
    bytes += row_bytes * rows;
  }
  return bytes;
}

OutputRoute::OutputRoute(const OutputSpec& output)
    : output_(output),
      uses_planes_(components_are_planes(output)),
      is_direct_(uses_planes_ &&
                 (output.format == nullptr || output.presentation.conversion == Conversion::none)) {
}

size_t OutputRoute::scratch_offset(size_t channel) const {
  size_t offset = kScratchAlignment;
  for (const Channel& earlier : std::span(output_.presentation.channels).first(channel)) {
    const Component& component = output_.image.components[earlier.component];
    offset += plane_bytes(component, scratch_sample_bytes(output_, earlier));
  }
  return offset;
}

size_t OutputRoute::decoded_offset() const {
  return uses_planes_ ? 0 : scratch_offset(output_.presentation.channels.size());
}

size_t OutputRoute::picture_offset() const {
  size_t bytes = decoded_offset();
  for (const Component& component : output_.image.decoded) bytes += plane_bytes(component);
  return bytes;
}

size_t OutputRoute::scratch_bytes() const {
  size_t bytes = picture_offset();
  for (size_t i = 0; output_.tensor && i < picture_plane_count(output_); ++i)
    bytes += aligned_bytes(picture_plane_size(output_, i));
  return bytes;
}

std::span<const Plane> OutputRoute::picture_planes(std::span<const Plane> planes, uint8_t* scratch,
                                                   std::vector<Plane>& room) const {
  if (!output_.tensor) return planes;
  scratch += picture_offset();
  for (size_t i = 0; i < picture_plane_count(output_); ++i) {
    const PlaneSize size = picture_plane_size(output_, i);
    room.push_back({scratch, aligned_pitch(size)});
    scratch += aligned_bytes(size);
  }
  return room;
}

std::vector<TensorWriter> OutputRoute::tensor_writers(std::span<const Plane> planes,
                                                      uint8_t* scratch) const {
  std::vector<TensorWriter> writers;
  std::vector<Plane> room;
  const std::span sources = picture_planes(planes, scratch, room);
  for (size_t i = 0; output_.tensor && i < output_.tensor->channels.size(); ++i) {
    const Tensor::Channel& channel = output_.tensor->channels[i];
    if (writers.empty() || writers.back().count == TensorWriter::kChannels ||
        writers.back().width() != channel.width || writers.back().height() != channel.height)
      writers.emplace_back().is_float = output_.tensor->is_float;
    TensorWriter& writer = writers.back();
    writer.routes[writer.count++] = tensor_route(output_, i, sources[channel.plane], planes);
  }
  return writers;
}

std::vector<int32_t> OutputRoute::palettes() const {
  std::vector<int32_t> entries;
  for (const Channel& channel : output_.presentation.channels) {
    const int32_t offset = channel.type.is_signed ? half_range(channel.type) : 0;
    for (const int32_t entry : channel.palette) entries.push_back(entry + offset);
  }
  return entries;
}

std::span<const IccTransform> OutputRoute::icc() const {
  const auto& transform = output_.presentation.icc;
  return {transform.get(), transform ? 1U : 0U};
}

void OutputRoute::aim(std::span<const Plane> planes, uint8_t* scratch,
                      std::vector<SampleTarget>& targets) const {
  assert(planes.size() == plane_count(output_));
  for (size_t i = 0; i < planes.size(); ++i) {
    assert(planes[i].pitch >= plane_size(output_, i).row_bytes);
  }
  aim_output(planes, scratch, targets);
  scratch += decoded_offset();
  for (size_t i = 0; i < output_.image.decoded.size(); ++i) {
    const Component& component = output_.image.decoded[i];
    if (targets[i].data != nullptr) {
      targets[i] = int32_target({scratch, component.width * sizeof(int32_t)}, component.type, true);
      targets[i].offset = 0;
    }
    scratch += plane_bytes(component);
  }
}

std::vector<Resampling> OutputRoute::resamplings(std::span<const Plane> planes,
                                                 uint8_t* scratch) const {
  const ImageInfo& image = output_.image;
  std::vector<Resampling> steps;
  if (image.decoded.empty()) return steps;
  std::vector<SampleTarget> from, to;
  aim(planes, scratch, from);
  aim_output(planes, scratch, to);
  for (size_t i = 0; i < to.size(); ++i) {
    if (to[i].data == nullptr) continue;
    steps.push_back({reinterpret_cast<const int32_t*>(from[i].data), image.decoded[i],
                     image.components[i], to[i], image.halvings, has_mean(image, i)});
  }
  return steps;
}

void OutputRoute::aim_output(std::span<const Plane> planes, uint8_t* scratch,
                             std::vector<SampleTarget>& targets) const {
  std::vector<Plane> room;
  planes = picture_planes(planes, scratch, room);
  const auto& components = output_.image.components;
  targets.assign(components.size(), {});
  if (output_.format == nullptr) {
    for (size_t i = 0; i < components.size(); ++i) {
      targets[i] = component_target(output_, planes, i);
    }
    return;
  }
  const auto& channels = output_.presentation.channels;
  for (unsigned i = 0; i < channels.size(); ++i) {
    const Component& component = components[channels[i].component];
    SampleTarget& target = targets[channels[i].component];
    if (uses_planes_) {
      target = channel_target(*output_.format, planes, i);
      target.highest = highest_value(component.type);
      target.offset = half_range(component.type);
      target.shift += output_.format->depth - component.type.depth;
    } else if (target.data == nullptr) {
      const uint8_t bytes = scratch_sample_bytes(output_, channels[i]);
      target = int32_target({scratch + scratch_offset(i), scratch_pitch(component, bytes)},
                            component.type, is_kept_as_coded(output_, channels[i]));
      target.step = target.bytes = bytes;
    }
  }
}

Packing OutputRoute::packing(std::span<const Plane> planes, uint8_t* scratch,
                             const PackingTables& tables) const {
  const ImageInfo& image = output_.image;
  const Presentation& presentation = output_.presentation;
  const auto& channels = presentation.channels;
  std::vector<Plane> room;
  Packing packing{
      image.x0, image.y0, {}, pixel_writer(output_, picture_planes(planes, scratch, room))};
  packing.tables = tables.colors;
  packing.icc = tables.icc;
  packing.conversion = presentation.conversion;
  packing.survey = reinterpret_cast<LightSurvey*>(scratch);
  packing.reads_yuv = presentation.color_space == ColorSpace::yuv;
  packing.premultiplied =
      channels.back().role == Channel::Role::premultiplied_alpha && !packing.reads_yuv;
  packing.depth = working_depth(output_);
  plan_colors(image, presentation, packing);

  std::vector<SampleTarget> components;
  aim_output(planes, scratch, components);
  const int32_t* palettes = tables.palettes;
  for (size_t i = 0; i < channels.size(); ++i) {
    const Channel& channel = channels[i];
    packing.sources[channel.role == Channel::Role::color ? i : Packing::kAlphaSource] = {
        components[channel.component],
        channel.palette.empty() ? nullptr : palettes,
        static_cast<uint32_t>(channel.palette.size()),
        image.components[channel.component],
        channel.type.depth,
        widens_to_full_scale(channel, presentation)};
    palettes += channel.palette.size();
  }
  if (presentation.color_space == ColorSpace::grey) {
    packing.sources[1] = packing.sources[2] = packing.sources[0];
  }
  return packing;
}

}  // namespace cudaintra
