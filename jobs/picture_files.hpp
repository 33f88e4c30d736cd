// PNG and TIFF. Failures throw std::runtime_error.
#pragma once

#include "jobs/picture.hpp"

namespace cudaintra::jobs {

std::vector<uint8_t> encode_png(const Picture& picture);
void write_png(const std::string& path, const Picture& picture);
/// Uncompressed, as archives keep it.
void write_tiff(const std::string& path, const Picture& picture);

}  // namespace cudaintra::jobs
