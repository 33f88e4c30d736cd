// Measures every decoder, ours or a peer, in the same way.
#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace cudaintra::bench {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Seconds = std::chrono::duration<double>;

/// The processor time of all this process's threads.
Seconds process_time();

/// The log of a decoder that runs on other threads. Once it has failed, the waits throw.
class Meter {
 public:
  /// `end` is when the frame's pixels were complete.
  void record(Time start, Time end);
  void fail(std::exception_ptr error);

  [[nodiscard]] size_t finished() const;
  /// Also throws if the decoder stalls.
  void wait_for_frames(size_t total);
  void wait_for(Seconds time);

  /// A frame counts by the share of its time that lies between the two. Counting whole frames
  /// would be off by up to a batch at each end.
  [[nodiscard]] double frames_between(Time from, Time to) const;

 private:
  struct Span {
    Time start, end;
  };

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Span> frames_;
  size_t awaited_ = 0;
  std::exception_ptr error_;
};

/// Waits until the rate has stopped rising and `growth` has stopped changing, judged over slices
/// of at least `slice_frames`.
void warm_up(Meter& meter, size_t slice_frames, const std::function<unsigned()>& growth);

/// Timed runs, back to back, of a decoder that is kept busy throughout.
class Runs {
 public:
  /// Blocks for their length.
  Runs(Meter& meter, unsigned count, Seconds each);

  /// These need the frames that were in flight at the end to have finished.
  [[nodiscard]] double median_rate() const;
  /// Processor time of the whole process.
  [[nodiscard]] Seconds cpu_per_frame() const;

 private:
  const Meter& meter_;
  std::vector<Time> marks_;
  Seconds cpu_{};
};

/// Threads that each decode one frame after another.
class Workers {
 public:
  using Step = std::function<void(unsigned worker)>;

  Workers(Meter& meter, unsigned count, Step decode_one);
  /// Lets the frames in flight finish.
  void stop();

 private:
  void work(const std::stop_token& stop, unsigned worker);

  Meter& meter_;
  Step decode_one_;
  std::vector<std::jthread> threads_;
};

double median(std::vector<double> values);

/// The median time of `decode_one`, which returns once its frame's pixels are complete.
Seconds median_latency(const std::function<void()>& decode_one);

inline double milliseconds(Seconds time) {
  return time.count() * 1000;
}

}  // namespace cudaintra::bench
