#include "cuda/output/span_format.hpp"

namespace cudaintra::cuda {
namespace {

bool has_aligned_rows(const SampleTarget& plane, int samples_a_step) {
  return plane.step == samples_a_step * plane.bytes &&
         is_aligned_for<Vector<uint8_t, 16>>(plane.data) && plane.pitch % 16 == 0;
}

/// Three planes of 16-bit samples that start where the picture does, and need only shifting.
bool has_plain_sources(const Packing& packing) {
  const bool is_xyz = packing.conversion == Conversion::xyz_to_srgb;
  const uint8_t depth = packing.sources[0].depth, chroma_dx = packing.sources[1].component.dx;
  if (is_xyz ? depth != ColorTables::kDepth : packing.conversion != Conversion::none) return false;
  if (chroma_dx != 1 && (chroma_dx != 2 || !packing.reads_yuv || packing.writer.has_matrix))
    return false;
  for (int i = 0; i < 3; ++i) {
    const ChannelSource& source = packing.sources[i];
    const Component& component = source.component;
    if (source.palette != nullptr || source.depth != depth || (source.to_full_scale && !is_xyz) ||
        source.samples.bytes != 2 || !has_aligned_rows(source.samples, 1) ||
        component.dx != (i == 0 ? 1 : chroma_dx) || component.dy != 1 ||
        component.x0 * component.dx != packing.x0 || component.y0 != packing.y0 ||
        component.width * component.dx < packing.writer.width ||
        component.height < packing.writer.height) {
      return false;
    }
  }
  return !packing.regrade.is_on && packing.sources[Packing::kAlphaSource].samples.data == nullptr;
}

}  // namespace

std::optional<SpanFormat> span_format(const Packing& packing) {
  const PixelWriter& writer = packing.writer;
  const SampleTarget* targets = writer.targets;
  if (!has_plain_sources(packing) || targets[kAlphaChannel].data != nullptr ||
      !has_aligned_rows(targets[0], 1))
    return std::nullopt;
  const bool is_xyz = packing.conversion == Conversion::xyz_to_srgb;
  const bool is_semiplanar = writer.cell_width == 2 && writer.cell_height == 2 &&
                             writer.height % 2 == 0 && has_aligned_rows(targets[1], 2) &&
                             targets[2].data == targets[1].data + targets[1].bytes;
  const bool is_planar_rgb = is_xyz && !writer.has_matrix && targets[0].bytes == 2 &&
                             has_aligned_rows(targets[1], 1) && has_aligned_rows(targets[2], 1);
  if (!is_semiplanar && !is_planar_rgb) return std::nullopt;
  return SpanFormat{.tables = is_xyz ? packing.tables : nullptr,
                    .is_semiplanar = is_semiplanar,
                    .has_matrix = writer.has_matrix,
                    .chroma_dx = packing.sources[1].component.dx,
                    .source_depth = packing.sources[0].depth,
                    .depth = packing.depth,
                    .bytes = targets[0].bytes,
                    .shift = targets[0].shift,
                    .matrix = writer.matrix,
                    .top = writer.top};
}

}  // namespace cudaintra::cuda
