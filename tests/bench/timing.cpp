#include "tests/bench/timing.hpp"

#include <algorithm>
#include <ctime>
#include <iostream>
#include <stdexcept>

namespace cudaintra::bench {
namespace {

constexpr Seconds kStall{120};
constexpr Seconds kWarmUpSlice{0.25}, kLongestWarmUp{15};
constexpr double kSteadyGain = 1.05;
constexpr unsigned kSteadySlices = 2;
constexpr size_t kFewestLatencies = 5, kMostLatencies = 65;
constexpr Seconds kLatencyBudget{0.5};

}  // namespace

Seconds process_time() {
  return Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

void Meter::record(Time start, Time end) {
  const std::lock_guard lock(mutex_);
  frames_.push_back({start, end});
  if (frames_.size() == awaited_) changed_.notify_all();
}

void Meter::fail(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  if (!error_) error_ = std::move(error);
  changed_.notify_all();
}

size_t Meter::finished() const {
  const std::lock_guard lock(mutex_);
  return frames_.size();
}

void Meter::wait_for_frames(size_t total) {
  std::unique_lock lock(mutex_);
  awaited_ = total;
  while (!error_ && frames_.size() < total) {
    const size_t before = frames_.size();
    if (changed_.wait_for(lock, kStall) == std::cv_status::timeout && frames_.size() == before) {
      throw std::runtime_error("the decoder has stalled");
    }
  }
  if (error_) std::rethrow_exception(error_);
}

void Meter::wait_for(Seconds time) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, time, [this] { return error_ != nullptr; });
  if (error_) std::rethrow_exception(error_);
}

double Meter::frames_between(Time from, Time to) const {
  const std::lock_guard lock(mutex_);
  if (error_) std::rethrow_exception(error_);
  double frames = 0;
  for (const auto& [start, end] : frames_) {
    const Seconds inside = std::min(end, to) - std::max(start, from);
    if (inside.count() > 0) frames += inside / (end - start);
  }
  return frames;
}

void warm_up(Meter& meter, size_t slice_frames, const std::function<unsigned()>& growth) {
  meter.wait_for_frames(1);
  const Time begin = Clock::now();
  double best = 0;
  for (unsigned steady = 0; steady < kSteadySlices;) {
    const Time start = Clock::now();
    if (start - begin > kLongestWarmUp) {
      std::cerr << "warning: the rate had not settled when the warm-up ended\n";
      return;
    }
    const size_t frames_before = meter.finished();
    const unsigned growth_before = growth();
    meter.wait_for(kWarmUpSlice);
    meter.wait_for_frames(frames_before + slice_frames);
    const double rate = (meter.finished() - frames_before) / Seconds(Clock::now() - start).count();
    steady = rate <= best * kSteadyGain && growth() == growth_before ? steady + 1 : 0;
    best = std::max(best, rate);
  }
}

Runs::Runs(Meter& meter, unsigned count, Seconds each) : meter_(meter), marks_{Clock::now()} {
  const Seconds cpu_before = process_time();
  for (unsigned run = 0; run < count; ++run) {
    meter.wait_for(each);
    marks_.push_back(Clock::now());
  }
  cpu_ = process_time() - cpu_before;
}

double Runs::median_rate() const {
  std::vector<double> rates;
  for (size_t run = 1; run < marks_.size(); ++run) {
    const Time from = marks_[run - 1], to = marks_[run];
    rates.push_back(meter_.frames_between(from, to) / Seconds(to - from).count());
  }
  return median(rates);
}

Seconds Runs::cpu_per_frame() const {
  return cpu_ / meter_.frames_between(marks_.front(), marks_.back());
}

Workers::Workers(Meter& meter, unsigned count, Step decode_one)
    : meter_(meter), decode_one_(std::move(decode_one)) {
  for (unsigned worker = 0; worker < count; ++worker) {
    threads_.emplace_back([this, worker](const std::stop_token& stop) { work(stop, worker); });
  }
}

void Workers::stop() {
  for (std::jthread& thread : threads_) thread.request_stop();
  threads_.clear();
}

void Workers::work(const std::stop_token& stop, unsigned worker) {
  try {
    for (Time start = Clock::now(); !stop.stop_requested();) {
      decode_one_(worker);
      const Time end = Clock::now();
      meter_.record(start, end);
      start = end;
    }
  } catch (...) {
    meter_.fail(std::current_exception());
  }
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

Seconds median_latency(const std::function<void()>& decode_one) {
  const Time begin = Clock::now();
  std::vector<double> times;
  while (times.size() < kFewestLatencies ||
         (times.size() < kMostLatencies && Clock::now() - begin < kLatencyBudget)) {
    const Time start = Clock::now();
    decode_one();
    times.push_back(Seconds(Clock::now() - start).count());
  }
  return Seconds(median(times));
}

}  // namespace cudaintra::bench
