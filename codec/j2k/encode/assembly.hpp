// Lays a codestream out from its blocks' lengths alone, so that the processor that holds their
// bytes can put each straight in its place.
#pragma once

#include "codec/j2k/encode/jph.hpp"
#include "codec/j2k/encode/marker_writer.hpp"
#include "codec/j2k/encode/packet_writer.hpp"

namespace cudaintra::j2k {

/// What is known of a frame before its blocks are coded, but for its main header.
struct Outline {
  struct Part : TilePart {
    Data segments{};
    bool has_plt = false;
    std::vector<Packet> packets{};
  };

  Wrapper wrapper;
  bool has_tlm = false;
  std::vector<Part> parts;
};

struct Assembly {
  /// A run of `bytes`, and its place in the frame.
  struct Literal {
    uint32_t source = 0, target = 0, length = 0;
  };

  /// Throws Error if the frame is too large.
  static Assembly of(const Outline& outline, Bytes main_header, const CodedBlocks& blocks);

  void copy_literals(uint8_t* frame) const;

  /// All but the blocks.
  Data bytes;
  std::vector<Literal> literals;
  /// Each block's place.
  std::vector<uint32_t> targets;
  size_t size = 0;
};

}  // namespace cudaintra::j2k
