// How much of the machine this process may use.
#pragma once

#include <filesystem>
#include <optional>

#include "codec/engine/backend.hpp"

namespace cudaintra {

/// The tightest bounds that a process's control groups and their ancestors set, in either version.
struct ContainerLimits {
  /// The CPU quota, rounded up.
  std::optional<unsigned> cores;
  std::optional<uint64_t> memory_bytes;

  /// `root` holds `proc` and `sys`.
  static ContainerLimits read(const std::filesystem::path& root);
};

/// The bytes that the system could give out without swapping: those that are free, and most of the
/// page cache. `root` holds `proc`.
std::optional<uint64_t> reclaimable_memory(const std::filesystem::path& root);

/// The cores of the affinity mask, or the container's quota if that is less.
unsigned available_cores();

inline unsigned thread_budget(const Limits& limits) {
  return limits.threads != 0 ? limits.threads : available_cores();
}

/// The host memory that one executor may hold: the user's limit, or an eighth of what the machine
/// or the container has.
uint64_t host_budget(const Limits& limits);

/// For runners that spread one frame over the workers. A few frames at once keep those busy while
/// one is between stages.
inline Capacity cpu_capacity(const Limits& limits) {
  const unsigned runners = std::clamp(thread_budget(limits) / 4, 2U, 8U);
  return {runners, 1, 2 * runners, {0, host_budget(limits)}};
}

/// Says what both budgets are, and why.
void log_host_budgets(const Limits& limits);

}  // namespace cudaintra
