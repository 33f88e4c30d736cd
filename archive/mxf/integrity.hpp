// Faults of an MXF file that cost no picture, and so matter only to a check.
#pragma once

#include <functional>

#include "archive/mxf/header.hpp"

namespace cudaintra::archive {

/// Empty if the file ends with a whole footer.
std::string check_footer(ByteSource& source, const MxfHeader& header);

/// Of a file with sound and no picture. Without `keys`, an encrypted one's packets are only
/// counted. `report` is given each fault. Throws Error.
void check_sound(const std::shared_ptr<FileSource>& file, const MxfHeader& header,
                 const KeyRing* keys, const std::function<void(const std::string&)>& report);

}  // namespace cudaintra::archive
