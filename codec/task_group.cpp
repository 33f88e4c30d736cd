#include "codec/task_group.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace cudaintra {

unsigned available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

class TaskGroup::Pool {
 public:
  static std::shared_ptr<Pool> shared() {
    static std::mutex mutex;
    static std::weak_ptr<Pool> instance;
    const std::lock_guard lock(mutex);
    auto pool = instance.lock();
    if (!pool) instance = pool = std::make_shared<Pool>();
    return pool;
  }

  Pool() {
    for (unsigned i = available_cores(); i > 0; --i) threads_.emplace_back([this] { work(); });
  }

  ~Pool() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    work_.notify_all();
    for (auto& thread : threads_) thread.join();
  }

  [[nodiscard]] unsigned size() const { return threads_.size(); }

  void add(TaskGroup& group, std::function<void()> task, bool urgent) {
    {
      const std::lock_guard lock(mutex_);
      if (group.queue_.empty()) waiting_.push_back(&group);
      group.queue_.insert(urgent ? group.queue_.begin() : group.queue_.end(), std::move(task));
    }
    work_.notify_one();
  }

  void wait(const TaskGroup& group) {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [&] { return group.queue_.empty() && group.running_ == 0; });
  }

 private:
  void work() {
    pthread_setname_np(pthread_self(), "cudaintra-work");
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      const auto turn = std::ranges::find_if(
          waiting_, [](const TaskGroup* group) { return group->running_ < group->max_threads_; });
      if (turn == waiting_.end()) {
        work_.wait(lock);
      } else {
        TaskGroup& group = **turn;
        waiting_.erase(turn);
        run_one(group, lock);
      }
    }
  }

  void run_one(TaskGroup& group, std::unique_lock<std::mutex>& lock) {
    auto task = std::move(group.queue_.front());
    group.queue_.pop_front();
    if (!group.queue_.empty()) waiting_.push_back(&group);
    ++group.running_;
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    --group.running_;
    if (group.running_ == 0 && group.queue_.empty()) idle_.notify_all();
    // This thread may go on to another group, and leave the place it freed to a sleeping one.
    if (!group.queue_.empty() && waiting_.size() > 1) work_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable work_, idle_;
  /// The groups with queued tasks, next in turn first.
  std::vector<TaskGroup*> waiting_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

TaskGroup::TaskGroup(unsigned max_threads)
    : pool_(Pool::shared()),
      max_threads_(max_threads == 0 ? pool_->size() : std::min(max_threads, pool_->size())) {}

TaskGroup::~TaskGroup() {
  wait();
}

void TaskGroup::run(std::function<void()> task) {
  pool_->add(*this, std::move(task), false);
}

void TaskGroup::wait() {
  pool_->wait(*this);
}

void TaskGroup::for_each(size_t count, const std::function<void(size_t)>& body) {
  const size_t helpers = std::min<size_t>(count, max_threads_);
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::condition_variable done;
  size_t finished = 0;
  std::exception_ptr failure;

  const auto help = [&] {
    std::exception_ptr thrown;
    try {
      for (size_t index = next++; index < count; index = next++) body(index);
    } catch (...) {
      thrown = std::current_exception();
    }
    const std::lock_guard lock(mutex);
    if (thrown) failure = std::move(thrown);
    if (++finished == helpers) done.notify_one();
  };
  for (size_t i = 0; i < helpers; ++i) pool_->add(*this, std::cref(help), true);

  std::unique_lock lock(mutex);
  done.wait(lock, [&] { return finished == helpers; });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cudaintra
