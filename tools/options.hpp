// The options that several subcommands have.
#pragma once

#include "archive/track.hpp"
#include "jobs/processor.hpp"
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

/// By `--frames`, which is "A-B", "A-" or "A". With a track, these may be its timecodes too. Throws
/// UsageError.
archive::FrameRange range_of(const Arguments& arguments, const archive::TrackInfo* track = nullptr);

/// A name must not break its line or steer the terminal.
std::string printable(std::string text);

}  // namespace cudaintra::tool
