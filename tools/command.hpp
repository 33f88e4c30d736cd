// The subcommands of `cudaintra`.
#pragma once

#include "tools/arguments.hpp"

namespace cudaintra::tool {

inline constexpr int kFailed = 1, kMisused = 2;

/// Subcommands take the words after their name, and return the exit status or throw.
int run_info(Words words);
int run_decode(Words words);
int run_verify(Words words);
int run_transcode(Words words);

}  // namespace cudaintra::tool
