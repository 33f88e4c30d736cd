#include "api/picture.hpp"

#include "api/memory_check.hpp"
#include "codec/j2k/encode/encoding.hpp"

namespace cudaintra::api {
namespace {

struct PictureJob final : j2k::EncodeJob {
  /// It holds `ready`.
  cuda::Interop::Marker marker;
};

uint32_t unless_zero(uint32_t value, uint32_t otherwise) {
  return value != 0 ? value : otherwise;
}

void read_color(const cudaintra_picture& picture, RawFormat& format) {
  constexpr std::array kSpaces{ColorSpace::unknown, ColorSpace::grey, ColorSpace::rgb,
                               ColorSpace::yuv, ColorSpace::xyz};
  require_known(picture.color, CUDAINTRA_COLOR_XYZ, "colour space to encode");
  format.color = kSpaces.at(picture.color);
  if (format.color == ColorSpace::unknown) return;
  const uint32_t colors = format.color == ColorSpace::grey ? 1 : 3;
  format.has_alpha = picture.channel_count == colors + 1;
  require(format.has_alpha || picture.channel_count == colors, "its colour space has ", colors,
          " channels, not ", picture.channel_count);
}

RawFormat format_of(const cudaintra_picture& picture) {
  require_known(picture.sample_type, CUDAINTRA_INT16, "sample type to encode");
  require(picture.width > 0 && picture.height > 0 && picture.channel_count > 0,
          "it has no samples");
  require(picture.channel_count <= UINT16_MAX, "it has too many channels");
  const uint8_t bytes = picture.sample_type >= CUDAINTRA_UINT16 ? 2 : 1;
  const uint32_t depth = unless_zero(picture.depth, 8 * bytes);
  require(depth <= 8U * bytes, "its depth is more than its samples hold");
  const uint32_t dx = unless_zero(picture.chroma_dx, 1), dy = unless_zero(picture.chroma_dy, 1);
  const bool is_planar = picture.layout == CUDAINTRA_PLANAR;
  require(dx <= UINT8_MAX && dy <= UINT8_MAX, "its subsampling is above 255");
  require(dx * dy == 1 || (is_planar && picture.color == CUDAINTRA_COLOR_YUV),
          "only planar YUV can be subsampled");

  const bool is_signed =
      picture.sample_type == CUDAINTRA_INT8 || picture.sample_type == CUDAINTRA_INT16;
  RawFormat format{.name = concat(picture.channel_count, " channels of ", depth,
                                  is_signed ? " signed bits" : " bits"),
                   .width = picture.width,
                   .height = picture.height,
                   .type = {static_cast<uint8_t>(depth), is_signed},
                   .sample_bytes = bytes};
  read_color(picture, format);
  for (uint32_t i = 0; i < picture.channel_count; ++i) {
    RawFormat::Channel& channel = format.channels.emplace_back();
    (is_planar ? channel.plane : channel.offset) = i;
    if (!is_planar) channel.step = picture.channel_count;
    if (PixelFormat::is_chroma(i)) channel.dx = dx, channel.dy = dy;
  }
  return format;
}

std::vector<Plane> planes_of(const cudaintra_picture& picture, const RawFormat& format,
                             bool on_device, MemoryCheck& memory) {
  const std::vector<PlaneSize> sizes = format.plane_sizes();
  require(picture.data != nullptr || picture.plane_count == sizes.size(), "it needs data or ",
          sizes.size(), " planes, not ", picture.plane_count);
  std::vector<Plane> planes;
  cudaintra_plane rest{const_cast<void*>(picture.data), picture.size, 0};
  for (const PlaneSize& size : sizes) {
    rest.pitch = size.row_bytes;
    const cudaintra_plane plane = picture.data != nullptr ? rest : picture.planes[planes.size()];
    const Extent extent = memory.check(plane, size, format.sample_bytes, on_device);
    planes.push_back({static_cast<uint8_t*>(plane.data), plane.pitch});
    rest = {reinterpret_cast<void*>(extent.end), plane.size - (extent.end - extent.begin), 0};
  }
  return planes;
}

}  // namespace

j2k::Wrapping wrapping_of(const cudaintra_container& container) {
  require_known(container, CUDAINTRA_JPH, "container");
  return container == CUDAINTRA_JPH ? j2k::Wrapping::jp2_file : j2k::Wrapping::codestream;
}

j2k::EncodeSettings settings_of(const cudaintra_encode_settings& asked) {
  using enum j2k::Progression;
  require_known(asked.mode, CUDAINTRA_MODE_SIZE, "mode");
  require_known(asked.profile, CUDAINTRA_PROFILE_DICOM, "profile");
  require_known(asked.progression, CUDAINTRA_CPRL, "progression");
  require(asked.levels >= CUDAINTRA_NO_LEVELS, "the levels are negative");
  j2k::EncodeSettings settings;
  settings.mode = static_cast<j2k::EncodeSettings::Mode>(asked.mode);
  settings.quality = unless_zero(asked.quality, settings.quality);
  settings.frame_bytes = asked.image_bytes;
  settings.profile = static_cast<j2k::EncodeSettings::Profile>(asked.profile);
  if (asked.levels != 0) settings.levels = std::max(asked.levels, 0);
  settings.block_width = unless_zero(asked.block_width, settings.block_width);
  settings.block_height = unless_zero(asked.block_height, settings.block_height);
  settings.progression = std::array{rpcl, lrcp, rlcp, pcrl, cprl}.at(asked.progression);
  settings.wrapping = wrapping_of(asked.container);
  const std::string wrong = settings.what_is_wrong();
  require(wrong.empty(), wrong);
  return settings;
}

CodingJobs make_jobs(std::span<const cudaintra_picture> pictures,
                     const j2k::EncodeSettings& settings, cuda::Interop* interop, void* stream) {
  CodingJobs jobs;
  MemoryCheck memory(interop);
  cuda::Interop::Marker ready;
  std::shared_ptr<const j2k::EncoderPlan> plan;
  for (const cudaintra_picture& picture : pictures) {
    auto job = std::make_unique<PictureJob>();
    try {
      job->on_device = memory.check_fields(picture);
      const RawFormat format = format_of(picture);
      job->planes = planes_of(picture, format, job->on_device, memory);
      blame_for_bad_input(*job, [&] {
        if (!plan || plan->format() != format)
          plan = std::make_shared<j2k::EncoderPlan>(format, settings);
        job->plan = plan;
      });
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(concat("picture ", jobs.size(), ": ", error.what()));
    }
    if (job->on_device && !ready) ready = interop->mark(stream);
    job->marker = ready;
    job->ready = ready.get();
    jobs.push_back(std::move(job));
  }
  return jobs;
}

}  // namespace cudaintra::api
