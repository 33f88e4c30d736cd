#pragma once

#include "codec/j2k/encode/data.hpp"
#include "codec/j2k/encode/quantizer.hpp"

namespace cudaintra::j2k {

/// Of an encoded picture, from SOC up to any TLM (T.800 A.5 and A.6).
Data write_main_header(const RawFormat& format, const EncodeSettings& settings, unsigned levels,
                       const Quantizer& quantizer, const Quantizer::Steps& steps);

}  // namespace cudaintra::j2k
