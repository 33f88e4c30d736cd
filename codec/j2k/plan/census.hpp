#pragma once

#include "codec/j2k/syntax/codestream.hpp"

namespace cudaintra::j2k {

/// Counts what a frame's headers ask for without laying it out, so that a refusal costs little time
/// and no memory.
class Census {
 public:
  /// Some columns and rows of tiles, as the main header describes them. These throw Error past a
  /// limit.
  Census(const MainHeader& header, const Rect& tiles);
  /// Counts afresh the tiles whose own headers change the structure.
  void check_overrides(const TileParts& parts);

 private:
  void add(const Rect& tiles, const CodingParameters& coding);

  struct Counts {
    uint64_t resolutions = 0, precincts = 0, blocks = 0, block_layers = 0, progressions = 0;
  };

  const MainHeader& header_;
  Rect tiles_;
  Counts counts_;
};

}  // namespace cudaintra::j2k
