#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>

#include "codec/base/log.hpp"

namespace cudaintra {

/// One decoder's share of the worker threads that all decoders in a process have in common.
/// Groups take turns, so a busy one cannot starve another. Threads start when there are tasks for
/// them, and end with the last group. A child of `fork` gets threads of its own, for new groups.
class TaskGroup {
 public:
  /// At most `max_threads` tasks run at once; zero means one for each core.
  explicit TaskGroup(unsigned max_threads, const Log& log = {});
  /// Waits for the tasks.
  ~TaskGroup();
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;

  /// Makes sure that there is a thread, after which `run` cannot fail. Throws Error.
  void require_thread();

  /// The task must not throw. Throws Error if there is no thread at all.
  void run(std::function<void()> task);

  /// Runs it at once on this thread, where it may `share` like any other.
  void run_here(const std::function<void()>& task);

  /// Calls `body` for each index below `count`, ahead of queued tasks, and waits. Rethrows what
  /// it throws. From a task it is `share`, and without any thread it just loops.
  void for_each(size_t count, const std::function<void(size_t)>& body);

  /// Whether threads that come free help before or after they start queued tasks. The sharing
  /// thread waits for its helpers, which wastes it if their parts are much longer than its own.
  enum class Help : uint8_t { first, if_idle };

  /// For a task: calls `body` for each index below `count`, with help from any of the group's
  /// threads that come free meanwhile. Elsewhere it just loops. Rethrows what `body` throws.
  static void share(size_t count, const std::function<void(size_t)>& body, Help help = Help::first);

  void wait();

 private:
  class Pool;

  /// How many threads it could keep busy.
  [[nodiscard]] size_t demand() const {
    return std::min<size_t>(running_ + queue_.size(), max_threads_);
  }

  std::shared_ptr<Pool> pool_;
  unsigned max_threads_;
  Log log_;
  // Guarded by the pool's mutex.
  std::deque<std::function<void()>> queue_;
  unsigned running_ = 0;
};

}  // namespace cudaintra
