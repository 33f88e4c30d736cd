#include "jobs/framemd5.hpp"

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <system_error>

#include "codec/base/error.hpp"
#include "codec/base/portable.hpp"
#include "codec/pixels/output_route.hpp"
#include "jobs/digest.hpp"

namespace cudaintra::jobs {
namespace {

unsigned deepest(const ImageInfo& image) {
  unsigned depth = 0;
  for (const Component& component : image.components) {
    depth = std::max<unsigned>(depth, component.type.depth);
  }
  return depth;
}

bool has_palette(const ImageInfo& image) {
  return image.components.size() == 1 && deepest(image) <= 8 && image.channels.size() >= 3 &&
         !image.channels.front().palette.empty();
}

/// FFmpeg fills whole bytes, and whole words but for planar YUV and grey with alpha.
unsigned stored_depth(const OutputSpec& output) {
  if (has_palette(output.image)) return deepest(output.image);
  const bool is_filled = output.layout.bytes == 1 ||
                         (output.layout.interleaved && output.image.components.size() != 2);
  return is_filled ? 8 * output.layout.bytes : deepest(output.image);
}

/// Makes every `step`th sample unsigned, and shifts it up to `depth` bits.
template <typename Sample>
void widen(std::span<uint8_t> samples, size_t step, SampleType type, unsigned depth) {
  const uint32_t offset = type.is_signed ? 1U << (type.depth - 1) : 0;
  const unsigned shift = depth - type.depth;
  if (offset == 0 && shift == 0) return;
  const auto widen_at = [=](uint8_t* at) {
    store(at, static_cast<Sample>((load<Sample>(at) + offset) << shift));
  };
  // A run of fixed length is what every compiler turns into vector code.
  constexpr size_t kRun = 64;
  for (; step == 1 && samples.size() >= kRun; samples = samples.subspan(kRun)) {
    for (size_t at = 0; at < kRun; at += sizeof(Sample)) widen_at(samples.data() + at);
  }
  for (size_t at = 0; at < samples.size(); at += step * sizeof(Sample)) widen_at(&samples[at]);
}

/// 256 entries of blue, green, red and alpha follow the indices.
std::vector<uint8_t> with_palette(const ImageInfo& image, Bytes indices) {
  constexpr size_t kEntries = 256;
  std::vector<uint8_t> frame(indices.begin(), indices.end());
  for (size_t i = 0; i < std::min(kEntries, image.channels.front().palette.size()); ++i) {
    for (const size_t c : {2, 1, 0}) {
      const Channel& channel = image.channels[c];
      const auto value = static_cast<uint64_t>(i < channel.palette.size() ? channel.palette[i] : 0);
      frame.push_back(static_cast<uint8_t>(value << 8 >> channel.type.depth));
    }
    frame.push_back(UINT8_MAX);
  }
  frame.resize(indices.size() + 4 * kEntries);
  return frame;
}

constexpr const char* kAside = ".new";

}  // namespace

ComponentLayout ffmpeg_layout(const ImageInfo& image, bool container_says_yuv) {
  const auto& components = image.components;
  const bool is_subsampled = std::ranges::any_of(components, [&](const Component& component) {
    return component.width != components[0].width || component.height != components[0].height;
  });
  const bool is_yuv =
      components.size() >= 3 &&
      (container_says_yuv || (image.labelled_color == ColorSpace::yuv && !image.label.is_extended));
  const SampleType widest{.depth = static_cast<uint8_t>(deepest(image))};
  return {ComponentLayout{.bytes = 0}.bytes_of(widest), !is_subsampled && !is_yuv};
}

Checksum ffmpeg_checksum(const OutputSpec& output, std::span<uint8_t> pixels) {
  const ImageInfo& image = output.image;
  const ComponentLayout layout = output.layout;
  const auto widen_samples = layout.bytes == 1   ? widen<uint8_t>
                             : layout.bytes == 2 ? widen<uint16_t>
                                                 : widen<uint32_t>;
  const unsigned depth = stored_depth(output);
  const SampleType first = image.components.front().type;
  const bool are_alike =
      std::ranges::count(image.components, first, &Component::type) == std::ssize(image.components);
  if (are_alike && !has_palette(image)) {
    // Pieces this small are fetched from memory while the one before is still being hashed.
    constexpr size_t kPiece = 1024;
    Digest digest("MD5");
    for (size_t at = 0; at < pixels.size(); at += kPiece) {
      const auto piece = pixels.subspan(at, std::min(kPiece, pixels.size() - at));
      widen_samples(piece, 1, first, depth);
      digest.add(piece);
    }
    return {pixels.size(), digest.finish()};
  }
  size_t at = 0;
  for (const Component& component : image.components) {
    const size_t bytes = size_t{component.width} * component.height * layout.bytes;
    if (layout.interleaved) {
      widen_samples(pixels.subspan(at), image.components.size(), component.type, depth);
    } else {
      widen_samples(pixels.subspan(at, bytes), 1, component.type, depth);
    }
    at += layout.interleaved ? layout.bytes : bytes;
  }
  if (!has_palette(image)) return {pixels.size(), md5(pixels)};
  const std::vector<uint8_t> frame = with_palette(image, pixels);
  return {frame.size(), md5(frame)};
}

// With the option's value forgotten, the path would be one of the files to verify.
FrameMd5File::FrameMd5File(std::string path, bool has_several_tracks)
    : path_(std::move(path)),
      has_several_tracks_(has_several_tracks),
      file_(unless_other_than(kFrameMd5Signature, "checksums", path_)) {
  write(concat(kFrameMd5Signature,
               "\n#version: 2\n#hash: MD5\n#software: cudaintra " CUDAINTRA_VERSION "\n"));
}

void FrameMd5File::start_track(const archive::TrackInfo& track) {
  new_track_ = track;
}

void FrameMd5File::write_track_header(uint32_t width, uint32_t height) {
  const archive::TrackInfo& track = *new_track_;
  ++stream_;
  if (has_several_tracks_) {
    std::string name = track.name;
    std::ranges::replace(name, '\n', ' ');
    write(concat("#source ", stream_, ": ", name, '\n'));
  }
  const archive::Ratio rate = track.frame_rate, aspect = track.pixel_aspect_ratio;
  const auto field = [this](const char* name, const auto&... value) {
    write(concat('#', name, ' ', stream_, ": ", value..., '\n'));
  };
  field("tb", rate.denominator, '/', rate.numerator);
  field("media_type", "video");
  field("codec_id", "rawvideo");
  field("dimensions", width, 'x', height);
  field("sar", aspect.numerator, '/', aspect.denominator);
  write("#stream#, dts,        pts, duration,     size, hash\n");
  new_track_.reset();
}

void FrameMd5File::add(uint64_t position, uint32_t width, uint32_t height,
                       const Checksum& checksum) {
  if (new_track_) write_track_header(width, height);
  write(concat(stream_, ", ", std::setw(10), position, ", ", std::setw(10), position, ", ",
               std::setw(8), 1, ", ", std::setw(8), checksum.bytes, ", ", checksum.md5, '\n'));
}

std::string FrameMd5File::close(bool is_good) {
  if (!is_good && stream_ < 0) return "";
  const std::string suffix = !is_good && has_contents(path_) ? kAside : "";
  std::string place = unless_other_than(kFrameMd5Signature, "checksums", path_ + suffix);
  file_.commit(suffix);
  return place;
}

void FrameMd5File::write(const std::string& text) const {
  file_.write({reinterpret_cast<const uint8_t*>(text.data()), text.size()});
}

}  // namespace cudaintra::jobs
