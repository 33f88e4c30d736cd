#pragma once

#include "codec/j2k/encode/packet_writer.hpp"

namespace cudaintra::j2k {

/// The HT block that decodes to the very samples of a classic one. Throws Error if that is damaged
/// or too deep.
CodedBlock recode_block(const Plan& plan, const CodeBlock& block);

}  // namespace cudaintra::j2k
