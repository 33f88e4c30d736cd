// The options that several subcommands have.
#pragma once

#include "archive/track.hpp"
#include "jobs/processor.hpp"
#include "jobs/report.hpp"
#include "tools/arguments.hpp"

namespace cudaintra::tool {

/// With `--verbose`, it writes to standard error.
Log log_of(const Arguments& arguments);

/// By `--backend` and `--device`. Throws UsageError.
jobs::Processor processor_of(const Arguments& arguments);

/// Adds the options that `access_of` reads.
Syntax with_access_options(Syntax syntax);
/// Throws UsageError, and KeyError if a file of keys cannot be used.
archive::Access access_of(const Arguments& arguments);

/// By `--max-pixels`. Throws UsageError.
uint64_t max_pixels_of(const Arguments& arguments);

/// By `--frames`, which is "A-B", "A-" or "A". With a track, these may be its timecodes too. Throws
/// UsageError.
archive::FrameRange range_of(const Arguments& arguments, const archive::TrackInfo* track = nullptr);

using jobs::printable;

}  // namespace cudaintra::tool
