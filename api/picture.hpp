// Checks what a caller wants encoded, and how. All of these throw InvalidArgument.
#pragma once

#include "api/encoder_work.hpp"
#include "codec/j2k/encode/settings.hpp"

namespace cudaintra::api {

j2k::Wrapping wrapping_of(const cudaintra_container& container);
j2k::EncodeSettings settings_of(const cudaintra_encode_settings& asked);

/// A picture that the settings do not suit gets a job with an error. `interop` is null on the CPU.
CodingJobs make_jobs(std::span<const cudaintra_picture> pictures,
                     const j2k::EncodeSettings& settings, cuda::Interop* interop, void* stream);

}  // namespace cudaintra::api
