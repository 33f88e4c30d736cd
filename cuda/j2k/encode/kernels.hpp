// The kernels that write HTJ2K. Each launch takes an array in device memory, with an entry for each
// frame or component of a batch.
#pragma once

#include <cuda_runtime.h>

#include "codec/j2k/encode/analysis.hpp"
#include "codec/j2k/encode/assembly.hpp"

namespace cudaintra::cuda {

struct AnalysisLaunch {
  const j2k::AnalysisLevel* levels = nullptr;
  uint32_t count = 0;
  /// The largest of any.
  int width = 0, height = 0;
  bool reversible = false;
  /// False for pictures with no levels.
  bool filters = true;
};

void launch_analysis(const AnalysisLaunch& work, unsigned multiprocessors, cudaStream_t stream);

/// Fills in slots and lengths. No pass codes more than `most_blocks`.
void launch_block_coding(const j2k::BlockPass* passes, uint32_t count, uint32_t most_blocks,
                         cudaStream_t stream);

/// An Assembly of the blocks of a pass.
struct Gathering {
  j2k::BlockPass pass;
  const uint32_t* targets = nullptr;
  const j2k::Assembly::Literal* literals = nullptr;
  uint32_t literal_count = 0;
  const uint8_t* bytes = nullptr;
  uint8_t* frame = nullptr;
};

/// No frame has more than `most_pieces` blocks and literals.
void launch_gathering(const Gathering* frames, uint32_t count, uint32_t most_pieces,
                      cudaStream_t stream);

}  // namespace cudaintra::cuda
