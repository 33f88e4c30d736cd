#pragma once

#include <memory>

#include "codec/framer.hpp"

namespace cudaintra::j2k {

/// Finds codestreams, `jp2c` boxes and JP2 files by following their lengths. Each ends at its EOC;
/// boxes after that are padding. A frame whose lengths lead nowhere ends where the next begins.
std::unique_ptr<Framer> make_framer();

}  // namespace cudaintra::j2k
