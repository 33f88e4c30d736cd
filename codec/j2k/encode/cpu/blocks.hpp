#pragma once

#include "codec/j2k/encode/blocks/block.hpp"

namespace cudaintra::j2k {

/// Fills in its slot and its lengths.
void encode_block(const BlockPass& pass, uint32_t index);

/// Puts its segments together.
void copy_block(const BlockPass& pass, uint32_t index, uint8_t* target);

}  // namespace cudaintra::j2k
