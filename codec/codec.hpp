// Everything that the fronts need to know about one codec.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "codec/engine/backend.hpp"
#include "codec/framing/framer.hpp"
#include "codec/image/image.hpp"

namespace cudaintra {

struct DecodeJob;

inline constexpr std::string_view kUpright = "rotate-0";

struct FrameHeader {
  ImageInfo image;
  /// A value of GStreamer's `image-orientation` tag.
  std::string_view orientation = kUpright;
  /// As ColorOptions::from_pq.
  bool is_pq = false;
  bool operator==(const FrameHeader&) const = default;
};

/// Names and values for people to read.
using Facts = std::vector<std::pair<std::string, std::string>>;

struct FileDescription {
  /// The codec and its wrapping, in words.
  std::string format;
  Facts facts{};
};

/// How a frame can be taken apart, by its main header.
struct Structure {
  uint32_t width = 0, height = 0;
  unsigned components = 0, levels = 0;
  uint32_t tiles_across = 1, tiles_down = 1;
  uint32_t tile_width = 0, tile_height = 0;
  /// On the reference grid.
  uint32_t x0 = 0, y0 = 0, tile_x0 = 0, tile_y0 = 0;
  bool is_reversible = false;
};

struct EarlyPlan {
  /// For DecodeJob::plan.
  std::shared_ptr<const void> plan;
  std::string damage;
};

/// The functions that take a frame throw Error.
struct Codec {
  /// For people, and for the names of elements.
  const char* name = nullptr;
  const char* short_name = nullptr;
  /// Separated by semicolons.
  const char* media_types = nullptr;

  /// Whether the bytes begin as its frames do.
  bool (*has_signature)(Bytes start) = nullptr;
  std::unique_ptr<Framer> (*make_framer)() = nullptr;
  /// Takes microseconds.
  FrameHeader (*inspect)(Bytes frame, const DecodeOptions& options) = nullptr;
  FileDescription (*describe_file)(Bytes frame) = nullptr;
  Facts (*describe_coding)(Bytes frame) = nullptr;
  /// Null if it has no wavelet and no even grid of tiles.
  Structure (*describe_structure)(Bytes frame) = nullptr;
  /// What planning finds wrong, or nothing. As slow as planning, but needs no output.
  std::string (*find_damage)(Bytes frame, const DecodeOptions& options) = nullptr;
  /// Plans a frame that will be decoded many times. Null if that would save nothing.
  EarlyPlan (*plan_ahead)(Bytes frame, const DecodeOptions& options) = nullptr;
  /// Lays out a job's components. Null if the codec's files have no pixel layout of their own.
  std::vector<uint8_t> (*raw_pixels)(const DecodeJob& decoded) = nullptr;
  std::unique_ptr<Backend> (*make_cpu_backend)(const Limits& limits) = nullptr;
};

}  // namespace cudaintra
