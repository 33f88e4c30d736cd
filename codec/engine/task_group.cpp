#include "codec/engine/task_group.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

#include "codec/base/process.hpp"
#include "codec/engine/host.hpp"
#include "codec/engine/threads.hpp"

namespace cudaintra {
namespace {

/// The group whose task this thread runs.
thread_local TaskGroup* current_group = nullptr;

/// Outlives the call that it serves, since a helper may start after all the work is done.
class SharedLoop {
 public:
  SharedLoop(size_t count, const std::function<void(size_t)>& body) : count_(count), body_(&body) {}

  void help() {
    for (size_t index = next_++; index < count_; index = next_++) {
      std::exception_ptr thrown;
      try {
        (*body_)(index);
      } catch (...) {
        thrown = std::current_exception();
      }
      const std::lock_guard lock(mutex_);
      if (thrown) failure_ = std::move(thrown);
      if (++finished_ == count_) done_.notify_one();
    }
  }

  void wait() {
    std::unique_lock lock(mutex_);
    done_.wait(lock, [this] { return finished_ == count_; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  size_t count_;
  const std::function<void(size_t)>* body_;
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;
  std::condition_variable done_;
  size_t finished_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

class TaskGroup::Pool {
 public:
  static std::shared_ptr<Pool> shared() {
    struct Current {
      std::mutex mutex;
      std::weak_ptr<Pool> pool;
    };
    Current& current = per_process<Current>();
    const std::lock_guard lock(current.mutex);
    auto pool = current.pool.lock();
    if (!pool) current.pool = pool = std::make_shared<Pool>();
    return pool;
  }

  ~Pool() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    work_.notify_all();
    threads_.join();
  }

  [[nodiscard]] unsigned size() const { return size_; }

  void require_thread() {
    const std::lock_guard lock(mutex_);
    if (threads_.size() == 0) threads_.start([this] { work(); });
  }

  /// False if there is no thread to run the task, which is then dropped.
  bool add(TaskGroup& group, std::function<void()> task, bool urgent) {
    {
      const std::lock_guard lock(mutex_);
      const size_t demand = demand_ + (group.demand() < group.max_threads_ ? 1 : 0);
      if (threads_.size() < std::min<size_t>(demand, size_)) threads_.try_start([this] { work(); });
      if (threads_.size() == 0) return false;
      demand_ = demand;
      if (group.queue_.empty()) waiting_.push_back(&group);
      group.queue_.insert(urgent ? group.queue_.begin() : group.queue_.end(), std::move(task));
    }
    work_.notify_one();
    return true;
  }

  void log_refusal(const Log& log) { threads_.log_refusal(log); }

  void wait(const TaskGroup& group) {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [&] { return group.queue_.empty() && group.running_ == 0; });
  }

 private:
  void work() {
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
    log_refusal(group.log_);
    current_group = &group;
    task();
    task = nullptr;
    lock.lock();
    demand_ -= group.demand();
    --group.running_;
    demand_ += group.demand();
    if (group.running_ == 0 && group.queue_.empty()) idle_.notify_all();
    // This thread may go on to another group, and leave the place it freed to a sleeping one.
    if (!group.queue_.empty() && waiting_.size() > 1) work_.notify_one();
  }

  const unsigned size_ = available_cores();
  std::mutex mutex_;
  std::condition_variable work_, idle_;
  /// The groups with queued tasks, next in turn first.
  std::vector<TaskGroup*> waiting_;
  /// Of all groups together.
  size_t demand_ = 0;
  bool stopping_ = false;
  Threads threads_{"cudaintra-work"};
};

TaskGroup::TaskGroup(unsigned max_threads, const Log& log)
    : pool_(Pool::shared()),
      max_threads_(max_threads == 0 ? pool_->size() : std::min(max_threads, pool_->size())),
      log_(log) {}

TaskGroup::~TaskGroup() {
  wait();
}

void TaskGroup::require_thread() {
  pool_->require_thread();
}

void TaskGroup::run(std::function<void()> task) {
  if (!pool_->add(*this, std::move(task), false)) fail(Fault::over_limit, "cannot start a thread");
}

void TaskGroup::run_here(const std::function<void()>& task) {
  TaskGroup* outer = std::exchange(current_group, this);
  task();
  current_group = outer;
}

void TaskGroup::wait() {
  pool_->wait(*this);
}

void TaskGroup::for_each(size_t count, const std::function<void(size_t)>& body) {
  if (current_group == this) return share(count, body);
  const auto loop = std::make_shared<SharedLoop>(count, body);
  for (size_t i = std::min<size_t>(count, max_threads_); i > 0; --i) {
    if (pool_->add(*this, [loop] { loop->help(); }, true)) continue;
    pool_->log_refusal(log_);
    loop->help();
    break;
  }
  loop->wait();
}

void TaskGroup::share(size_t count, const std::function<void(size_t)>& body, Help help) {
  const auto loop = std::make_shared<SharedLoop>(count, body);
  if (TaskGroup* group = current_group; group != nullptr) {
    for (size_t i = std::min<size_t>(count, group->max_threads_); i > 1; --i) {
      group->pool_->add(*group, [loop] { loop->help(); }, help == Help::first);
    }
  }
  loop->help();
  loop->wait();
}

}  // namespace cudaintra
