// Times OpenJPEG, OpenJPH or jxrlib, with a frame on each core.
#include <atomic>

#include "tests/bench/cpu_library.hpp"
#include "tests/bench/harness.hpp"
#include "tests/bench/timing.hpp"

namespace cudaintra::bench {
namespace {

/// Not a whole `warm_up`: nothing grows here, and one frame can take seconds.
constexpr Seconds kWarmUp{0.3};

void time_cpu_library(const Arguments& arguments, const Clip& clip) {
  const LibraryOptions options{.reduce = arguments.count("reduce"), .needs_picture = false};
  std::vector<Picture> pictures(usable_cores());
  std::atomic<size_t> next = 0;
  Meter meter;
  Workers workers(meter, pictures.size(), [&](unsigned worker) {
    decode_with_library(clip.frame(next++), options, pictures[worker]);
  });
  meter.wait_for(kWarmUp);
  const Runs runs(meter, arguments.count("runs"), Seconds(arguments.number("seconds")));
  workers.stop();

  report("name", library_for(clip.frame(0)));
  report("fps", runs.median_rate());
  report("threads", pictures.size());
}

}  // namespace
}  // namespace cudaintra::bench

int main(int argc, char** argv) {
  return cudaintra::bench::run_program(argc, argv, cudaintra::bench::time_cpu_library);
}
