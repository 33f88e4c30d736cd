// `cudaintra decode`: writes a frame's codestream components as PGX files.
#include <iostream>

#include "codec/j2k/j2k.hpp"
#include "codec/scheduler.hpp"
#include "tools/command.hpp"
#include "tools/files.hpp"
#include "tools/pgx.hpp"

#ifdef CUDAINTRA_HAVE_CUDA
#include "cuda/cuda.hpp"
#endif

namespace cudaintra::tool {
namespace {

constexpr std::string_view kSuffix = ".pgx";
constexpr unsigned kMostLevels = 32;

std::unique_ptr<Backend> make_cuda_backend() {
#ifdef CUDAINTRA_HAVE_CUDA
  return cuda::make_j2k_backend(cuda::Context::primary(0), {});
#else
  fail(Fault::device, "this build has no CUDA support");
#endif
}

std::unique_ptr<Backend> make_backend(std::string_view choice) {
  if (choice != "auto" && choice != "cpu" && choice != "cuda") {
    throw UsageError(concat("--backend takes auto, cpu or cuda, not '", choice, "'"));
  }
  try {
    if (choice != "cpu") return make_cuda_backend();
  } catch (const Error& error) {
    if (choice == "cuda") throw std::runtime_error(concat("cannot use the GPU: ", error.what()));
  }
  return j2k::make_cpu_backend({});
}

struct ComponentsJob : Job {
  std::vector<uint8_t> file;
  std::vector<std::vector<int32_t>> samples;
};

std::shared_ptr<ComponentsJob> make_job(std::vector<uint8_t> file, const DecodeOptions& options) {
  auto job = std::make_shared<ComponentsJob>();
  job->file = std::move(file);
  job->input = job->file;
  job->options = options;
  auto output = std::make_shared<OutputSpec>();
  output->image = j2k::inspect(job->input, options).image;
  for (const Component& component : output->image.components) {
    auto& plane = job->samples.emplace_back(size_t{component.width} * component.height);
    job->destination.planes.push_back(
        {reinterpret_cast<uint8_t*>(plane.data()), component.width * sizeof(int32_t)});
  }
  job->output = std::move(output);
  return job;
}

void decode(std::unique_ptr<Backend> backend, const std::shared_ptr<Job>& job) {
  Scheduler scheduler(std::move(backend), {});
  if (scheduler.wait_for_room(*job)) scheduler.push(job);
  scheduler.pop();
  if (job->error) throw Error(*job->error);
}

void write_components(const ComponentsJob& job, std::string_view stem) {
  const std::vector<Component>& components = job.output->image.components;
  for (size_t c = 0; c < components.size(); ++c) {
    write_file(concat(stem, '_', c, kSuffix), encode_pgx(components[c], job.samples[c]));
  }
}

}  // namespace

void run_decode(Words words) {
  const Arguments arguments(words, {"--backend", "--reduce"}, {"IN", "OUT.pgx"});
  const std::string input = arguments.operand(0), output = arguments.operand(1);
  if (!output.ends_with(kSuffix)) throw UsageError("the output's name must end in .pgx");
  const DecodeOptions options{.reduce = arguments.number("--reduce", 0, kMostLevels)};
  auto backend = make_backend(arguments.option("--backend", "auto"));

  try {
    const auto job = make_job(read_file(input), options);
    decode(std::move(backend), job);
    write_components(*job, output.substr(0, output.size() - kSuffix.size()));
    if (!job->damage.empty()) {
      std::cerr << "cudaintra: warning: " << input << ": " << job->damage << '\n';
    }
  } catch (const Error& error) {
    fail(error.fault(), input, ": ", error.what());
  }
}

}  // namespace cudaintra::tool
