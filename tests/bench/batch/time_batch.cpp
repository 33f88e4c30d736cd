// Times libcudaintra on the whole clip as one batch, submitted again and again. Every submission
// reads the headers and the packets anew, and uploads them.
#include <memory>

#include "tests/bench/batch/library.hpp"
#include "tests/bench/cpu_library.hpp"
#include "tests/bench/owned.hpp"

#ifdef CUDAINTRA_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace cudaintra::bench {
namespace {

using Submission = Owned<cudaintra_submission, cudaintra_submission_destroy>;
using Batch = Owned<cudaintra_batch, cudaintra_batch_destroy>;

std::string option(const Arguments& arguments, const char* name, const char* otherwise) {
  return arguments.all(name).empty() ? otherwise : arguments.text(name);
}

class BatchDecoder {
 public:
  static constexpr auto kWait = cudaintra_submission_wait;

  BatchDecoder(const Arguments& arguments, const Clip& clip)
      : inputs_(inputs_of(clip, arguments.count("reduce"))) {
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
  const auto specimens =
      decoder.copy(time_submissions(arguments, decoder, clip.size()), arguments.count("check"));
  report("name", decoder.name());
  report("batch_ms", latency_of(decoder, clip.size()));
  report("latency_ms", latency_of(decoder, 1));
  report_difference(clip, specimens, arguments.count("reduce"));
}

}  // namespace
}  // namespace cudaintra::bench

int main(int argc, char** argv) {
  return cudaintra::bench::run_program(argc, argv, cudaintra::bench::time_batch);
}
