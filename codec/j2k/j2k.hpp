// The JPEG 2000 codec, as the rest of the project sees it.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "codec/codec.hpp"

namespace cudaintra::j2k {

extern const Codec kCodec;

/// Upstream often names the wrong one of the three, so the elements go by the bytes.
inline constexpr const char* kMediaTypes = "image/x-jpc; image/x-j2c; image/jp2";
/// Only the encoders give a JPH file a type of its own.
inline constexpr const char* kTakenMediaTypes = "image/x-jpc; image/x-j2c; image/jp2; image/jph";

/// The bit of Rsiz that announces HTJ2K.
inline constexpr uint16_t kHighThroughputRsiz = 0x4000;

enum class Wrapping : uint8_t { codestream, jp2c_box, jp2_file };

struct Summary {
  ImageInfo image;
  Wrapping wrapping = Wrapping::codestream;
  /// From SOC to the end of its box, or of the input.
  Bytes codestream;
  /// Rsiz.
  uint16_t capabilities = 0;
  /// Every component of the main header has the 5/3 wavelet.
  bool is_reversible = false;
};

/// Reads the boxes and the main header of one frame, in microseconds. Throws Error.
Summary inspect(Bytes frame, const DecodeOptions& options = {});

/// Whether EOC follows the last tile-part of a codestream that `inspect` has accepted.
bool has_eoc(Bytes codestream);
/// Whether 4 KiB before its EOC are zeros. Lost packets then read as empty ones and padding.
bool ends_in_zeros(Bytes codestream);

/// The main header's coding parameters, as names and values for people to read. Throws Error.
Facts describe(Bytes frame);
Structure describe_structure(Bytes frame);

std::unique_ptr<Backend> make_cpu_backend(const Limits& limits);

}  // namespace cudaintra::j2k
