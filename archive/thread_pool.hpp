#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>

#include "codec/engine/threads.hpp"

namespace cudaintra::archive {

/// One thread reads a cached file at about 3 GB/s, and a GPU takes over 10.
inline constexpr unsigned kReadThreads = 8;
/// Checking and decrypting what it reads slows a thread to about 1 GB/s.
inline constexpr unsigned kDecryptThreads = 12;

/// Threads for work that waits on storage, which would starve the decoders' shared workers.
/// They start when there are tasks for them. Without any, `submit` runs the task itself.
class ThreadPool {
 public:
  ThreadPool(unsigned most_threads, const Log& log);
  /// Cancels, and waits for the tasks that have started.
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  /// Tasks start in order.
  template <typename Task>
  auto submit(Task task) {
    auto shared = std::make_shared<std::packaged_task<decltype(task())()>>(std::move(task));
    auto result = shared->get_future();
    enqueue([shared] { (*shared)(); });
    return result;
  }

  /// Drops the tasks that have not started.
  void cancel();

 private:
  void enqueue(std::function<void()> task);
  void work();

  unsigned most_threads_;
  Log log_;
  std::mutex mutex_;
  std::condition_variable queued_;
  std::deque<std::function<void()>> queue_;
  unsigned running_ = 0;
  bool is_stopping_ = false;
  Threads threads_{"cudaintra-io"};
};

}  // namespace cudaintra::archive
