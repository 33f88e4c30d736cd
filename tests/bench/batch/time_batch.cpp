// Times libcudaintra on the whole clip as one batch, submitted again and again. Every submission
// reads the headers and the packets anew, and uploads them.
#include <cudaintra.h>

#include <deque>
#include <memory>
#include <stdexcept>

#include "tests/bench/cpu_library.hpp"
#include "tests/bench/harness.hpp"
#include "tests/bench/owned.hpp"
#include "tests/bench/timing.hpp"

#ifdef CUDAINTRA_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace cudaintra::bench {
namespace {

/// Submissions in flight, as in a loader that prefetches.
constexpr unsigned kDefaultDepth = 3;

using Submission = Owned<cudaintra_submission, cudaintra_submission_destroy>;
using Batch = Owned<cudaintra_batch, cudaintra_batch_destroy>;

void check(cudaintra_status status) {
  if (status != CUDAINTRA_OK) throw std::runtime_error(cudaintra_last_error());
}

std::string option(const Arguments& arguments, const char* name, const char* otherwise) {
  return arguments.all(name).empty() ? otherwise : arguments.text(name);
}

class BatchDecoder {
 public:
  BatchDecoder(const Arguments& arguments, const Clip& clip) {
    cudaintra_decoder_options options{};
    options.struct_size = sizeof(options);
    // The library has the backends of the elements, and bench.py names those.
    is_cuda_ = option(arguments, "element", "cuda").starts_with("cuda");
    options.backend = is_cuda_ ? CUDAINTRA_BACKEND_CUDA : CUDAINTRA_BACKEND_CPU;
    options.time_stages = option(arguments, "stages", "0") != "0";
    cudaintra_decoder* decoder = nullptr;
    check(cudaintra_decoder_create(&options, &decoder));
    decoder_.reset(decoder);

    output_.struct_size = sizeof(output_);
    const bool on_device = is_cuda_ && option(arguments, "memory", "cuda") == "cuda";
    output_.memory = on_device ? CUDAINTRA_MEMORY_DEVICE : CUDAINTRA_MEMORY_HOST;
    for (size_t i = 0; i < clip.size(); ++i) {
      cudaintra_input& input = inputs_.emplace_back();
      input.struct_size = sizeof(input);
      input.data = clip.frame(i).data();
      input.size = clip.frame(i).size();
      input.reduce = arguments.count("reduce");
    }
  }

  [[nodiscard]] const char* name() const {
    return is_cuda_ ? "libcudaintra" : "libcudaintra on the CPU";
  }

  [[nodiscard]] Submission submit(size_t count) const {
    cudaintra_submission* submission = nullptr;
    check(
        cudaintra_submit(decoder_.get(), inspect(count).get(), &output_, 1, nullptr, &submission));
    return Submission(submission);
  }

  /// `count` of a finished submission's images, spread evenly.
  [[nodiscard]] std::vector<Specimen> copy(const Submission& submission, size_t count) const {
    const Batch batch = inspect(inputs_.size());
    cudaintra_group group{};
    group.struct_size = sizeof(group);
    check(cudaintra_batch_group(batch.get(), 0, &group));
    const auto* data = static_cast<uint8_t*>(cudaintra_submission_data(submission.get(), 0));
    std::vector<Specimen> specimens(std::min(count, inputs_.size()));
    for (size_t i = 0; i < specimens.size(); ++i) {
      const size_t frame = specimens[i].frame = i * inputs_.size() / specimens.size();
      const auto image = fetch(data + frame * group.image_bytes, group.image_bytes);
      const uint8_t* plane = image.data();
      for (size_t c = 0; c < group.channel_count; ++c) {
        cudaintra_channel channel{};
        channel.struct_size = sizeof(channel);
        check(cudaintra_batch_channel(batch.get(), frame, c, &channel));
        const size_t bytes = group.sample_type == CUDAINTRA_UINT8 ? 1 : 2;
        specimens[i].picture.push_back(copy_samples(
            plane, {channel.width, channel.height, channel.width * bytes, bytes, channel.depth}));
        plane += bytes * channel.width * channel.height;
      }
    }
    return specimens;
  }

  [[nodiscard]] uint64_t counter(const char* name) const {
    uint64_t value = 0;
    check(cudaintra_decoder_counter(decoder_.get(), name, &value));
    return value;
  }

 private:
  [[nodiscard]] Batch inspect(size_t count) const {
    cudaintra_batch* batch = nullptr;
    check(cudaintra_inspect(decoder_.get(), inputs_.data(), count, &batch));
    return Batch(batch);
  }

  [[nodiscard]] std::vector<uint8_t> fetch(const uint8_t* data, size_t size) const {
    if (output_.memory == CUDAINTRA_MEMORY_HOST) return {data, data + size};
    std::vector<uint8_t> bytes(size);
#ifdef CUDAINTRA_HAVE_CUDA
    const cudaError_t result = cudaMemcpy(bytes.data(), data, size, cudaMemcpyDeviceToHost);
    if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
#endif
    return bytes;
  }

  bool is_cuda_ = false;
  Owned<cudaintra_decoder, cudaintra_decoder_destroy> decoder_;
  std::vector<cudaintra_input> inputs_;
  cudaintra_output output_{};
};

void time_batch(const Arguments& arguments, const Clip& clip) {
  const BatchDecoder decoder(arguments, clip);
  const unsigned depth = arguments.all("depth").empty() ? kDefaultDepth : arguments.count("depth");

  // One thread drives the library. The meter's frames are whole batches.
  Meter meter;
  std::deque<Submission> in_flight;
  Workers driver(meter, 1, [&](unsigned /*worker*/) {
    if (in_flight.size() == depth) in_flight.pop_front();
    while (in_flight.size() < depth) in_flight.push_back(decoder.submit(clip.size()));
    check(cudaintra_submission_wait(in_flight.front().get()));
  });
  warm_up(meter, 2 * depth, [&] { return static_cast<unsigned>(decoder.counter("allocations")); });
  const uint64_t allocations = decoder.counter("allocations");
  const Runs runs(meter, arguments.count("runs"), Seconds(arguments.number("seconds")));
  driver.stop();

  report("name", decoder.name());
  report("fps", runs.median_rate() * clip.size());
  report("cpu_ms", milliseconds(runs.cpu_per_frame()) / clip.size());
  report("largest_batch", decoder.counter("largest-batch"));
  report("peak_in_flight", depth * clip.size());
  report("timed_allocations", decoder.counter("allocations") - allocations);
  for (size_t i = 0; !arguments.all("stages").empty() && cudaintra_counter_name(i); ++i) {
    std::cerr << cudaintra_counter_name(i) << ": " << decoder.counter(cudaintra_counter_name(i))
              << '\n';
  }
  const auto specimens = decoder.copy(in_flight.front(), arguments.count("check"));
  in_flight.clear();

  const auto latency_of = [&](size_t count) {
    return milliseconds(
        median_latency([&] { check(cudaintra_submission_wait(decoder.submit(count).get())); }));
  };
  report("batch_ms", latency_of(clip.size()));
  report("latency_ms", latency_of(1));
  report_difference(clip, specimens, arguments.count("reduce"));
}

}  // namespace
}  // namespace cudaintra::bench

int main(int argc, char** argv) {
  return cudaintra::bench::run_program(argc, argv, cudaintra::bench::time_batch);
}
