#include <algorithm>
#include <tuple>

#include "codec/base/byte_reader.hpp"
#include "codec/j2k/j2k.hpp"
#include "codec/j2k/packets/zeros.hpp"
#include "codec/j2k/plan/census.hpp"
#include "codec/j2k/plan/plan.hpp"
#include "codec/j2k/plan/view.hpp"
#include "codec/j2k/profile.hpp"
#include "codec/j2k/syntax/boxes.hpp"
#include "codec/j2k/syntax/markers.hpp"

namespace cudaintra::j2k {
namespace {

/// The 2K, 4K and scalable digital cinema profiles (Table A.10).
bool is_cinema(uint16_t capabilities) {
  return capabilities >= 3 && capabilities <= 6;
}

/// T.814 A.6: the first word is one more than the Rsiz of the classic stream that this one matches.
std::optional<uint16_t> corresponding_profile(const MainHeader& header) {
  const auto cpf = std::ranges::find(header.segments, marker::kCpf, &MarkerSegment::marker);
  if (cpf == header.segments.end() || cpf->body.size() < 2) return std::nullopt;
  return ByteReader(cpf->body, "CPF").u16() - 1;
}

ImageInfo image_of(const MainHeader& header, const DecodeOptions& options) {
  ImageInfo image = view_of(header, options);
  if (options.max_pixels != kAnySize) {
    std::ignore = Census(header, tiles_in_view(header, image, options));
  }
  image.has_component_transform = header.coding.component_transform;
  image.is_cinema = is_cinema(corresponding_profile(header).value_or(header.size.capabilities));
  return image;
}

bool is_reversible(const MainHeader& header) {
  return std::ranges::all_of(header.coding.components,
                             [](auto& component) { return component.coding.reversible; });
}

std::string describe_block_style(uint8_t style) {
  constexpr std::array kNames{"bypass",
                              "context reset",
                              "terminate each pass",
                              "vertically causal",
                              "predictable termination",
                              "segmentation symbols",
                              "HT",
                              "mixed with classic"};
  std::string text;
  for (size_t bit = 0; bit < kNames.size(); ++bit) {
    if ((style >> bit & 1) != 0) text += concat(text.empty() ? "" : ", ", kNames[bit]);
  }
  return text.empty() ? "default" : text;
}

}  // namespace

Summary inspect(Bytes frame, const DecodeOptions& options) {
  const Boxes boxes = unwrap(frame);
  const MainHeader header = read_main_header(boxes.codestream);
  Summary summary{image_of(header, options), boxes.wrapping, boxes.codestream,
                  header.size.capabilities};
  summary.is_reversible = is_reversible(header);
  read_jp2_header(boxes, summary.image);
  return summary;
}

bool has_eoc(Bytes codestream) {
  if (ByteReader(codestream.last(2), "EOC").u16() == marker::kEoc) return true;
  TileParts parts;
  read_tile_parts(read_main_header(codestream), parts);
  return parts.is_complete;
}

bool ends_in_zeros(Bytes codestream) {
  constexpr size_t kMarkerBytes = 2;
  while (!codestream.empty() && codestream.back() == 0)
    codestream = codestream.first(codestream.size() - 1);
  if (codestream.size() < kSectorBytes + kMarkerBytes) return false;
  return std::ranges::all_of(codestream.last(kSectorBytes + kMarkerBytes).first(kSectorBytes),
                             [](uint8_t byte) { return byte == 0; });
}

Structure describe_structure(Bytes frame) {
  const MainHeader header = read_main_header(unwrap(frame).codestream);
  const ImageSize& size = header.size;
  return {.width = static_cast<uint32_t>(size.area.width()),
          .height = static_cast<uint32_t>(size.area.height()),
          .components = static_cast<unsigned>(size.components.size()),
          .levels = header.coding.fewest_levels(),
          .tiles_across = static_cast<uint32_t>(size.tiles_across),
          .tiles_down = static_cast<uint32_t>(size.tiles_down),
          .tile_width = static_cast<uint32_t>(size.tile_width),
          .tile_height = static_cast<uint32_t>(size.tile_height),
          .x0 = static_cast<uint32_t>(size.area.x0),
          .y0 = static_cast<uint32_t>(size.area.y0),
          .tile_x0 = static_cast<uint32_t>(size.tile_x0),
          .tile_y0 = static_cast<uint32_t>(size.tile_y0),
          .is_reversible = is_reversible(header)};
}

std::vector<std::pair<std::string, std::string>> describe(Bytes frame) {
  constexpr std::array kOrders{"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"};
  const auto header = read_main_header(unwrap(frame).codestream);
  const CodingParameters& coding = header.coding;
  const CodingStyle& style = coding.components.front().coding;
  const char* transform = style.reversible ? "RCT" : "ICT";
  std::vector<std::pair<std::string, std::string>> facts{
      {"profile", name_of_profile(header.size.capabilities)},
      {"tiles", concat(header.size.tiles_across, "x", header.size.tiles_down, " of ",
                       header.size.tile_width, "x", header.size.tile_height)},
      {"wavelet", style.reversible ? "5/3 (reversible)" : "9/7 (irreversible)"},
      {"levels", concat(style.levels)},
      {"component transform", coding.component_transform ? transform : "none"},
      {"layers", concat(coding.layers)},
      {"progression", concat(kOrders[static_cast<size_t>(coding.order)],
                             coding.volumes.empty() ? "" : ", changed by POC")},
      {"code-blocks", concat(1 << style.log_block_width, "x", 1 << style.log_block_height)},
      {"block style", describe_block_style(style.block_style)},
  };
  if (const auto profile = corresponding_profile(header))
    facts.emplace_back("corresponding profile", concat(*profile));
  return facts;
}

}  // namespace cudaintra::j2k
