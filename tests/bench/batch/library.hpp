// What the programs that time libcudaintra share.
#pragma once

#include <cudaintra.h>

#include <deque>
#include <stdexcept>

#include "tests/bench/harness.hpp"
#include "tests/bench/timing.hpp"

namespace cudaintra::bench {

inline void check(cudaintra_status status) {
  if (status != CUDAINTRA_OK) throw std::runtime_error(cudaintra_last_error());
}

inline std::vector<cudaintra_input> inputs_of(const Clip& clip, unsigned reduce) {
  std::vector<cudaintra_input> inputs(clip.size());
  for (size_t i = 0; i < clip.size(); ++i) {
    inputs[i].struct_size = sizeof(cudaintra_input);
    inputs[i].data = clip.frame(i).data();
    inputs[i].size = clip.frame(i).size();
    inputs[i].reduce = reduce;
  }
  return inputs;
}

/// Submits the whole clip again and again, with a few in flight as in a loader that prefetches, and
/// reports the rate. Returns a finished one.
template <typename Client>
auto time_submissions(const Arguments& arguments, const Client& client, size_t frames) {
  constexpr unsigned kDepth = 3;
  // One thread drives the library. The meter's frames are whole batches.
  Meter meter;
  std::deque<decltype(client.submit(frames))> in_flight;
  Workers driver(meter, 1, [&](unsigned /*worker*/) {
    if (in_flight.size() == kDepth) in_flight.pop_front();
    while (in_flight.size() < kDepth) in_flight.push_back(client.submit(frames));
    check(Client::kWait(in_flight.front().get()));
  });
  warm_up(meter, 2 * kDepth, [&] { return static_cast<unsigned>(client.counter("allocations")); });
  const uint64_t allocations = client.counter("allocations");
  const Runs runs(meter, arguments.count("runs"), Seconds(arguments.number("seconds")));
  driver.stop();

  report("fps", runs.median_rate() * frames);
  report("cpu_ms", milliseconds(runs.cpu_per_frame()) / frames);
  report("largest_batch", client.counter("largest-batch"));
  report("peak_in_flight", kDepth * frames);
  report("timed_allocations", client.counter("allocations") - allocations);
  for (size_t i = 0; !arguments.all("stages").empty() && cudaintra_counter_name(i); ++i)
    std::cerr << cudaintra_counter_name(i) << ": " << client.counter(cudaintra_counter_name(i))
              << '\n';
  return std::move(in_flight.front());
}

/// In milliseconds, for so many frames with nothing else going on.
template <typename Client>
double latency_of(const Client& client, size_t frames) {
  return milliseconds(median_latency([&] { check(Client::kWait(client.submit(frames).get())); }));
}

}  // namespace cudaintra::bench
