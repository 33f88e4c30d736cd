#include "jobs/recoder.hpp"

#include "codec/engine/decode_job.hpp"

namespace cudaintra::jobs {
namespace {

struct OwningTranscodeJob final : j2k::TranscodeJob {
  std::shared_ptr<const void> owner;
};

/// Decodes a frame's components, one after another, into one block.
struct SamplesJob final : DecodeJob {
  void aim(Bytes frame, HostPool& pool) {
    input = frame;
    output = std::make_shared<OutputSpec>(OutputSpec{
        .image = j2k::inspect(frame, options).image, .presentation = {}, .layout = {.bytes = 0}});
    // So that a plane of wider samples is aligned too.
    const auto bytes_of = [this](size_t plane) {
      const auto [row_bytes, rows] = plane_size(*output, plane);
      return round_up(row_bytes * rows, sizeof(uint32_t));
    };
    size_t size = 0;
    for (size_t plane = 0; plane < plane_count(*output); ++plane) size += bytes_of(plane);
    block = pool.acquire(size);
    destination.is_pinned = block.is_pinned;
    uint8_t* next = block.data.get();
    for (size_t plane = 0; plane < plane_count(*output); next += bytes_of(plane++))
      destination.planes.push_back({next, plane_size(*output, plane).row_bytes});
  }

  [[nodiscard]] bool equals(const SamplesJob& other) const {
    if (output->image.components != other.output->image.components) return false;
    for (size_t plane = 0; plane < destination.planes.size(); ++plane) {
      const auto [row_bytes, rows] = plane_size(*output, plane);
      const uint8_t* samples = destination.planes[plane].data;
      if (!std::equal(samples, samples + row_bytes * rows, other.destination.planes[plane].data))
        return false;
    }
    return damage.empty() && other.damage.empty();
  }

  HostPool::Block block;
};

void run(BulkQueue& queue, Jobs jobs, const std::shared_ptr<void>& owner) {
  queue.wait(*queue.push(jobs, owner));
  for (const Job* job : jobs) {
    if (job->error) throw Error(*job->error);
  }
}

}  // namespace

Recoder::Recoder(Processor& processor, bool checks, uint64_t max_pixels)
    : memory_(processor.memory()),
      max_pixels_(max_pixels),
      coder_(processor.open_coding_queue()),
      decoder_(checks ? processor.open_queue(j2k::kCodec) : nullptr) {}

std::shared_ptr<const j2k::TranscodeJob> Recoder::recode(Bytes source,
                                                         std::shared_ptr<const void> owner,
                                                         j2k::Wrapping wrapping,
                                                         std::string comment) {
  const auto job = std::make_shared<OwningTranscodeJob>();
  job->owner = std::move(owner);
  job->input = source;
  job->max_pixels = max_pixels_;
  job->wrapping = wrapping;
  job->comment = std::move(comment);
  run(*coder_, std::array<Job*, 1>{job.get()}, job);
  if (decoder_) check(job);
  return job;
}

void Recoder::check(const std::shared_ptr<const j2k::TranscodeJob>& recoded) {
  struct Comparison {
    std::shared_ptr<const j2k::TranscodeJob> frames;
    SamplesJob before, after;
  };
  const auto comparison = std::make_shared<Comparison>();
  auto& [frames, before, after] = *comparison;
  frames = recoded;
  before.options.max_pixels = after.options.max_pixels = max_pixels_;
  before.aim(recoded->input, memory_);
  after.aim(recoded->bytes(), memory_);
  run(*decoder_, std::array<Job*, 2>{&before, &after}, comparison);
  if (!before.equals(after))
    fail(Fault::unsupported, "its HTJ2K does not decode to the same samples");
}

}  // namespace cudaintra::jobs
