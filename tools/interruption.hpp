#pragma once

#include <atomic>

namespace cudaintra::tool {

/// From now on the first SIGINT or SIGTERM sets the flag, and a second one ends the process.
const std::atomic<bool>& catch_interruption();
/// From now on a mapped file that has shrunk ends the process with a message, and not a signal.
void explain_lost_pages();
/// What a shell gives for that signal, or zero if none has come.
int interrupted_status();

}  // namespace cudaintra::tool
