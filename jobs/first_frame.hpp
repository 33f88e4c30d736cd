#pragma once

#include <string>

#include "archive/track.hpp"

namespace cudaintra::jobs {

/// A still's bytes, or the first frame of an MXF file, a composition or concatenated frames, which
/// are not read to their end. Throws Error, or std::system_error with the path.
archive::Blob read_first_frame(const std::string& path, const archive::Access& access = {});

}  // namespace cudaintra::jobs
