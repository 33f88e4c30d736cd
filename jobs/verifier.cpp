#include "jobs/verifier.hpp"

#include "archive/mxf/reader.hpp"
#include "codec/codecs.hpp"
#include "codec/engine/decode_job.hpp"
#include "codec/engine/host.hpp"
#include "codec/pixels/output_route.hpp"
#include "codec/plausibility.hpp"
#include "jobs/md5.hpp"

namespace cudaintra::jobs {
namespace {

constexpr size_t kReadAhead = size_t{2} * archive::kReadThreads;

Problem::Kind kind_of(Fault fault) {
  if (fault == Fault::unsupported) return Problem::Kind::unsupported;
  return fault == Fault::over_limit ? Problem::Kind::over_limit : Problem::Kind::damaged;
}

/// A JPEG 2000 frame may be a codestream for each field.
std::vector<Bytes> codestreams_in(Bytes element) {
  if (codec_of(element).raw_pixels != nullptr) return {element};
  const size_t first = archive::first_field_size(element);
  if (first == element.size()) return {element};
  return {element.first(first), element.subspan(first)};
}

}  // namespace

struct Verifier::FrameJob : DecodeJob {
  std::shared_ptr<archive::Blob> element;
  HostPool::Block memory;
  /// The planes, end to end.
  std::span<uint8_t> pixels;

  void allocate(HostPool& pool) {
    memory = pool.acquire(output_bytes(*output));
    pixels = {memory.data.get(), output_bytes(*output)};
    destination.is_pinned = memory.is_pinned;
    uint8_t* next = pixels.data();
    for (size_t plane = 0; plane < plane_count(*output); ++plane) {
      const PlaneSize size = plane_size(*output, plane);
      destination.planes.push_back({next, size.row_bytes});
      next += size.row_bytes * size.rows;
    }
  }

  Checksum checksum() {
    const Codec& codec = codec_of(input);
    if (codec.raw_pixels == nullptr) return ffmpeg_checksum(*output, pixels);
    const std::vector<uint8_t> raw = codec.raw_pixels(*this);
    return {raw.size(), md5(raw)};
  }
};

void Verifier::Entry::note(Problem::Kind kind, const std::string& cause) {
  problems.push_back({kind, frames, label, cause});
}

void Verifier::Entry::note(const std::runtime_error& error) {
  const auto* known = dynamic_cast<const Error*>(&error);
  note(known != nullptr ? kind_of(known->fault()) : Problem::Kind::unreadable, error.what());
}

Verifier::Verifier(Processor& processor, Report& report, FrameMd5File* checksums)
    : processor_(processor),
      report_(report),
      checksums_(checksums),
      readers_(archive::kReadThreads, processor.log()),
      hashers_(available_cores(), processor.log()) {}

void Verifier::run(const std::vector<archive::TrackSource>& sources, archive::FrameRange range) {
  Threads collector("cudaintra-check");
  collector.start([this] { collect(); });
  try {
    for (const archive::TrackSource& source : sources) read_track(source, range);
    while (!reading_.empty()) feed_oldest();
  } catch (...) {
    hand_over(std::nullopt);
    throw;
  }
  hand_over(std::nullopt);
  collector.join();
  if (failure_) std::rethrow_exception(failure_);
}

void Verifier::read_track(const archive::TrackSource& source, archive::FrameRange range) {
  Entry opening{.new_track = archive::TrackInfo{source.name}}, closing;
  std::unique_ptr<archive::Track> track;
  try {
    track = archive::open_track(source, range);
    opening.new_track = track->info();
  } catch (const archive::NoPictureError& error) {
    if (source.is_listed) {  // A package's sound or subtitles.
      LOG_AT(processor_.log(), info, "input: ", source.name, " is passed over: ", error.what());
      return;
    }
    closing.note(error);
  } catch (const std::runtime_error& error) {
    closing.note(error);
  }
  if (track) {
    LOG_AT(processor_.log(), info, "input: ", source.name, " is read as ", opening.new_track->kind,
           source.sequence ? ", by its name" : ", by its name and first bytes");
  }
  const auto info = std::make_shared<const archive::TrackInfo>(*opening.new_track);
  queue_entry(std::move(opening));
  while (track) {
    std::optional<archive::Element> element;
    try {
      element = track->next();
    } catch (const std::runtime_error& error) {
      closing.note(error);
    }
    if (!element) break;
    queue_read(readers_.submit(
        [this, info, next = std::move(*element)] { return read_element(next, *info); }));
  }
  if (!closing.problems.empty()) queue_entry(std::move(closing));
}

Verifier::Entries Verifier::read_element(const archive::Element& element,
                                         const archive::TrackInfo& track) const {
  Entries entries(1);
  entries[0] = {.frames = element.frames, .label = element.label};
  if (!element.damage.empty()) {
    entries[0].note(element.is_missing ? Problem::Kind::missing : Problem::Kind::damaged,
                    element.damage);
  }
  if (!element.load) return entries;

  const auto blob = std::make_shared<archive::Blob>();
  try {
    *blob = element.load(processor_.memory());
  } catch (const std::runtime_error& error) {
    entries[0].note(Problem::Kind::unreadable, error.what());
    return entries;
  }
  if (!blob->damage.empty()) {
    entries[0].note(Problem::Kind::damaged, blob->damage);
    if (blob->size == 0) return entries;
  }
  const std::vector<Bytes> codestreams = codestreams_in(blob->bytes());
  if (codestreams.size() < track.codestreams_per_element) {
    entries[0].note(Problem::Kind::damaged, "it holds only one of its two fields");
  }
  const size_t count = std::max<size_t>(codestreams.size(), track.codestreams_per_element);
  for (size_t i = 0; i < codestreams.size(); ++i) {
    if (i > 0) {
      entries.push_back({.frames = element.frames,
                         .label = element.label.empty() ? "second field" : element.label});
    }
    Entry& entry = entries[i];
    entry.position =
        (element.frames->first * track.elements_per_frame + element.index_in_frame) * count + i;
    entry.job = std::make_shared<FrameJob>();
    entry.job->element = blob;
    entry.job->input = codestreams[i];
    try {
      prepare(*entry.job, track);
    } catch (const Error& error) {
      entry.note(error);
      entry.job.reset();
    }
  }
  return entries;
}

void Verifier::prepare(FrameJob& job, const archive::TrackInfo& track) const {
  const Codec& codec = codec_of(job.input);
  auto output = std::make_shared<OutputSpec>();
  output->image = inspect_for_decoding(codec, job.input, job.options);
  // A codec's own pixel layout is made from whole words.
  if (checksums_ == nullptr || codec.raw_pixels == nullptr) {
    output->layout = ffmpeg_layout(output->image, track.is_yuv);
  }
  if (checksums_ == nullptr) output->layout.interleaved = false;
  job.output = std::move(output);
}

void Verifier::queue_entry(Entry entry) {
  Entries entries;
  entries.push_back(std::move(entry));
  std::promise<Entries> ready;
  ready.set_value(std::move(entries));
  queue_read(ready.get_future());
}

void Verifier::queue_read(std::future<Entries> read) {
  reading_.push_back(std::move(read));
  if (reading_.size() > kReadAhead) feed_oldest();
}

void Verifier::feed_oldest() {
  Entries entries = reading_.front().get();
  reading_.pop_front();
  for (Entry& entry : entries) {
    if (entry.job) {
      const auto& [stream, can_check_only] = stream_of(codec_of(entry.job->input));
      entry.job->needs_pixels = checksums_ != nullptr || !can_check_only;
      if (!stream->wait_for_room(*entry.job)) rethrow_failure();
      if (entry.job->needs_pixels) entry.job->allocate(processor_.memory());
      stream->push(entry.job);
      entry.stream = stream.get();
    }
    hand_over(std::move(entry));
  }
}

const Processor::Stream& Verifier::stream_of(const Codec& codec) {
  rethrow_failure();
  // Only this thread changes the map.
  if (!streams_.contains(&codec)) {
    auto stream = processor_.open_stream(codec);
    const std::lock_guard lock(mutex_);
    if (failure_) stream.frames->interrupt();
    streams_.emplace(&codec, std::move(stream));
  }
  return streams_.at(&codec);
}

void Verifier::rethrow_failure() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

void Verifier::hand_over(std::optional<Entry> entry) {
  const std::lock_guard lock(mutex_);
  entries_.push_back(std::move(entry));
  handed_over_.notify_one();
}

std::optional<Verifier::Entry> Verifier::take_entry() {
  std::unique_lock lock(mutex_);
  handed_over_.wait(lock, [this] { return !entries_.empty(); });
  std::optional<Entry> entry = std::move(entries_.front());
  entries_.pop_front();
  return entry;
}

void Verifier::collect() noexcept {
  // Frames are concluded in order, so each core has another waiting.
  const size_t most_hashing = checksums_ != nullptr ? size_t{2} * available_cores() : 0;
  std::deque<Entry> hashing;
  try {
    while (std::optional<Entry> entry = take_entry()) {
      if (entry->job) await_pixels(*entry);
      hashing.push_back(std::move(*entry));
      for (; hashing.size() > most_hashing; hashing.pop_front()) conclude(hashing.front());
    }
    for (Entry& entry : hashing) conclude(entry);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    for (auto& [codec, stream] : streams_) stream.frames->interrupt();
  }
}

void Verifier::await_pixels(Entry& entry) {
  entry.stream->pop();
  const FrameJob& job = *entry.job;
  if (job.error && job.error->fault() == Fault::device) {
    throw std::runtime_error(concat("the GPU has failed: ", job.error->what()));
  }
  if (job.error) return entry.note(*job.error);
  if (!job.damage.empty()) entry.note(Problem::Kind::damaged, job.damage);
  if (checksums_ != nullptr) {
    entry.checksum = hashers_.submit([decoded = entry.job] { return decoded->checksum(); });
  }
}

void Verifier::conclude(Entry& entry) {
  if (entry.new_track) {
    report_.start_track(*entry.new_track);
    if (checksums_ != nullptr) checksums_->start_track(*entry.new_track);
  }
  if (entry.frames) report_.count(*entry.frames);
  for (Problem& problem : entry.problems) report_.add(std::move(problem));
  if (checksums_ != nullptr && entry.checksum.valid()) {
    checksums_->add(entry.position, entry.job->output->image, entry.checksum.get());
  }
}

}  // namespace cudaintra::jobs
