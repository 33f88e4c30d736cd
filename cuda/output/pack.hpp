#pragma once

#include <cuda_runtime.h>

#include "codec/pixels/pixels.hpp"
#include "codec/pixels/resampling.hpp"
#include "codec/pixels/tensor.hpp"

namespace cudaintra::cuda {

void launch_tensor_writer(const TensorWriter& writer, cudaStream_t stream);
void launch_resample(const Resampling& step, cudaStream_t stream);
void launch_pack(const Packing& packing, cudaStream_t stream);

/// Succeeds if the build has code for the current device. All kernels are built for the same ones.
cudaError_t probe_kernels();

}  // namespace cudaintra::cuda
