#include "api/shape.hpp"

#include <algorithm>

#include "codec/base/error.hpp"

namespace cudaintra::api {
namespace {

bool are_components(const std::vector<Channel>& channels, size_t components) {
  std::vector<bool> is_used(components);
  for (const Channel& channel : channels) {
    if (!channel.palette.empty()) return false;
    is_used[channel.component] = true;
  }
  return channels.size() == components && std::ranges::count(is_used, false) == 0;
}

cudaintra_role role_of(const Channel& channel) {
  switch (channel.role) {
    case Channel::Role::color:
      return CUDAINTRA_ROLE_COLOR;
    case Channel::Role::alpha:
      return CUDAINTRA_ROLE_ALPHA;
    case Channel::Role::premultiplied_alpha:
      return CUDAINTRA_ROLE_PREMULTIPLIED_ALPHA;
    case Channel::Role::other:
      break;
  }
  return CUDAINTRA_ROLE_OTHER;
}

bool is_float(SampleType type) {
  return type.encoding == Encoding::half || type.encoding == Encoding::single;
}

/// The smallest that holds every channel's values.
cudaintra_sample_type common_type(std::span<const SampleType> types) {
  const bool is_signed = std::ranges::any_of(types, &SampleType::is_signed);
  const bool has_floats = std::ranges::any_of(types, is_float);
  int bits = 0;
  for (const SampleType type : types)
    bits = std::max(bits, type.depth + (is_signed && !type.is_signed ? 1 : 0));
  if (bits > 32 || (has_floats && !std::ranges::all_of(types, is_float)))
    fail(Fault::unsupported,
         "no one sample type holds all its channels; choose some, or ask for floats");
  if (has_floats) return bits == 16 ? CUDAINTRA_FLOAT16 : CUDAINTRA_FLOAT32;
  if (bits <= 8) return is_signed ? CUDAINTRA_INT8 : CUDAINTRA_UINT8;
  if (bits <= 16) return is_signed ? CUDAINTRA_INT16 : CUDAINTRA_UINT16;
  return is_signed ? CUDAINTRA_INT32 : CUDAINTRA_UINT32;
}

bool has_palette(const ImageInfo& image) {
  return std::ranges::any_of(image.channels,
                             [](const Channel& channel) { return !channel.palette.empty(); });
}

bool is_subsampled(const ImageInfo& image) {
  return std::ranges::any_of(image.components, [&](const Component& component) {
    return component.dx != image.components[0].dx || component.dy != image.components[0].dy;
  });
}

/// Packing copies three colours and alpha unchanged, so any channels can pose as those.
Presentation posing_as_rgb(std::vector<Channel> channels) {
  while (channels.size() < kAlphaChannel) channels.push_back(channels.front());
  for (size_t i = 0; i < channels.size(); ++i)
    channels[i].role = i == kAlphaChannel ? Channel::Role::alpha : Channel::Role::color;
  Presentation presentation;
  presentation.color_space = ColorSpace::rgb;
  presentation.channels = std::move(channels);
  return presentation;
}

}  // namespace

Shape::Shape(Origin origin) : origin_(std::move(origin)) {
  const cudaintra_conversion conversion = origin_.shaping->conversion;
  if (conversion == CUDAINTRA_CONVERT_TO_RGB ||
      (conversion == CUDAINTRA_CONVERT_SUBSAMPLED && is_subsampled(image()))) {
    take_rgb();
  } else if (image().channels.empty() ||
             (conversion == CUDAINTRA_KEEP_PALETTE_INDICES && has_palette(image()))) {
    take_file_channels(channels_of_components(image()));
  } else {
    take_file_channels(image().channels);
  }
  plan_tensor();
}

void Shape::take_file_channels(const std::vector<Channel>& channels) {
  if (are_components(channels, image().components.size())) {
    for (const Channel& channel : channels)
      planes_.push_back(
          {channel.component, image().components[channel.component], role_of(channel)});
    return;
  }
  std::vector<cudaintra_role> roles;
  uint8_t depth = 0;
  for (const Channel& channel : channels) {
    if (channels.size() > kMaxChannels || channel.type.is_signed || channel.type.depth > 16 ||
        is_float(channel.type))
      fail(Fault::unsupported, "a palette may have up to four unsigned channels of up to 16 bits");
    roles.push_back(role_of(channel));
    depth = std::max(depth, channel.type.depth);
  }
  presentation_ = posing_as_rgb(channels);
  take_packed(roles, depth);
}

void Shape::take_rgb() {
  if (!has_colors())
    fail(Fault::unsupported, "its ", image().components.size(),
         " bands are no colours, and cannot be converted to RGB");
  is_rgb_ = true;
  ColorOptions options = origin_.shaping->color;
  options.from_pq = origin_.is_pq;
  presentation_ = present(image(), options);
  std::vector roles(3, CUDAINTRA_ROLE_COLOR);
  if (origin_.shaping->conversion == CUDAINTRA_CONVERT_SUBSAMPLED && presentation_->has_alpha())
    roles.push_back(CUDAINTRA_ROLE_ALPHA);
  take_packed(roles, std::clamp<uint8_t>(presentation_->channels.front().type.depth, 8, 16));
}

void Shape::take_packed(std::span<const cudaintra_role> roles, uint8_t depth) {
  const auto count = static_cast<uint8_t>(roles.size());
  planar_.model = PixelFormat::Model::rgb;
  planar_.depth = depth;
  planar_.channels = count;
  interleaved_ = planar_;
  interleaved_.steps = {count};
  for (uint8_t i = 0; i < count; ++i) {
    planar_.steps[i] = 1;
    planar_.positions[i] = {i, 0};
    interleaved_.positions[i] = {0, i};
    planes_.push_back(
        {i, {.width = image().width, .height = image().height, .type = {depth}}, roles[i]});
  }
}

void Shape::choose_channels() {
  std::vector<SourcePlane> chosen;
  for (const uint32_t index : origin_.shaping->channels) {
    if (index >= planes_.size())
      fail(Fault::unsupported, "it has no channel ", index, ", only ", planes_.size(), " channels");
    chosen.push_back(planes_[index]);
  }
  planes_ = std::move(chosen);
}

/// Leaves no tensor where the planes can be written as they are.
void Shape::plan_tensor() {
  const Shaping& shaping = *origin_.shaping;
  const Canvas& canvas = origin_.canvas;
  if (!shaping.channels.empty()) choose_channels();
  if (shaping.scales.size() != 1 && shaping.scales.size() != planes_.size())
    fail(Fault::unsupported, "it has ", planes_.size(), " channels, but there are ",
         shaping.scales.size(), " scales");
  if (shaping.float_type && planes_.front().samples.type.encoding == Encoding::rgbe)
    fail(Fault::unsupported, "RGBE can become floats only by way of RGB");
  std::vector<SampleType> types(planes_.size());
  std::ranges::transform(planes_, types.begin(),
                         [](const SourcePlane& plane) { return plane.samples.type; });
  sample_type_ = shaping.float_type ? *shaping.float_type : common_type(types);

  Tensor tensor{.channels = {}, .bytes = static_cast<uint8_t>(sample_bytes())};
  const auto is_narrower = [&](SampleType type) {
    return is_float(type) && type.depth < 8 * tensor.bytes;
  };
  tensor.is_float = shaping.float_type || std::ranges::any_of(types, is_narrower);
  bool is_needed = tensor.is_float || !shaping.channels.empty() || canvas.x > 0 || canvas.y > 0;
  for (const auto& [index, samples, role] : planes_) {
    const uint32_t width =
        canvas.empty() ? samples.width : ceil_div<uint32_t>(canvas.width, samples.dx);
    const uint32_t height =
        canvas.empty() ? samples.height : ceil_div<uint32_t>(canvas.height, samples.dy);
    const size_t scale = channels_.size() % shaping.scales.size();
    tensor.channels.push_back({index, samples.type, width, height, canvas.x / samples.dx,
                               canvas.y / samples.dy, shaping.scales[scale],
                               shaping.offsets[scale]});
    const SampleType type =
        tensor.is_float ? SampleType{static_cast<uint8_t>(8 * tensor.bytes)} : samples.type;
    channels_.push_back({sizeof(cudaintra_channel), width, height, type.depth, type.fraction_bits,
                         type.is_signed, role, samples.dx, samples.dy});
    is_needed |= width != samples.width || height != samples.height;
  }
  if (is_needed) tensor_ = std::move(tensor);
}

/// Many bands are no colours, whatever a writer has had to label them as.
bool Shape::has_colors() const {
  const size_t most = image().labelled_color == ColorSpace::cmyk ? 5 : 4;
  return !image().channels.empty() || image().components.size() <= most;
}

size_t Shape::sample_bytes() const {
  constexpr std::array kBytes{1, 1, 2, 2, 4, 4, 2, 4};
  return kBytes[sample_type_];
}

size_t Shape::image_bytes() const {
  size_t samples = 0;
  for (const auto& channel : channels_) samples += size_t{channel.width} * channel.height;
  return samples * sample_bytes();
}

cudaintra_color Shape::color() const {
  if (color_ < 0) color_ = find_color();
  return static_cast<cudaintra_color>(color_.load());
}

cudaintra_color Shape::find_color() const {
  const Shaping& shaping = *origin_.shaping;
  const bool has_indices =
      shaping.conversion == CUDAINTRA_KEEP_PALETTE_INDICES && has_palette(image());
  if (!shaping.channels.empty() || has_indices || !has_colors()) return CUDAINTRA_COLOR_UNKNOWN;
  if (is_rgb_) return CUDAINTRA_COLOR_RGB;
  if (planes_.front().samples.type.encoding == Encoding::rgbe) return CUDAINTRA_COLOR_RGBE;
  ColorOptions options = shaping.color;
  options.convert = false;
  switch (present(image(), options).color_space) {
    case ColorSpace::grey:
      return CUDAINTRA_COLOR_GREY;
    case ColorSpace::rgb:
      return CUDAINTRA_COLOR_RGB;
    case ColorSpace::yuv:
      return CUDAINTRA_COLOR_YUV;
    case ColorSpace::xyz:
      return CUDAINTRA_COLOR_XYZ;
    case ColorSpace::cmyk:
      return CUDAINTRA_COLOR_CMYK;
    case ColorSpace::cmy:
    case ColorSpace::ycck:
    case ColorSpace::lab:
    case ColorSpace::unknown:
      break;
  }
  return CUDAINTRA_COLOR_UNKNOWN;
}

const char* Shape::warning() const {
  return presentation_ && !presentation_->warnings.empty() ? presentation_->warnings.back().c_str()
                                                           : "";
}

std::vector<uint32_t> Shape::group_key() const {
  std::vector<uint32_t> key{sample_type_, width(), height()};
  for (const auto& channel : channels_) key.insert(key.end(), {channel.width, channel.height});
  return key;
}

std::shared_ptr<const OutputSpec> Shape::make_spec(cudaintra_layout layout) const {
  auto spec = std::make_shared<OutputSpec>();
  spec->image = image();
  spec->tensor = tensor_;
  if (tensor_) spec->tensor->is_interleaved = layout == CUDAINTRA_INTERLEAVED;
  const bool is_interleaved = !tensor_ && layout == CUDAINTRA_INTERLEAVED;
  if (presentation_) {
    spec->format = is_interleaved ? &interleaved_ : &planar_;
    spec->presentation = *presentation_;
  } else if (tensor_) {
    spec->layout.bytes = 0;
  } else {
    spec->layout = {static_cast<uint8_t>(sample_bytes()), is_interleaved};
    spec->layout.places.resize(planes_.size());
    for (size_t i = 0; i < planes_.size(); ++i) spec->layout.places[planes_[i].index] = i;
  }
  return spec;
}

}  // namespace cudaintra::api
