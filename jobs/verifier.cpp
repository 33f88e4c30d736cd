#include "jobs/verifier.hpp"

#include "codec/codecs.hpp"
#include "codec/engine/decode_job.hpp"
#include "codec/engine/host.hpp"
#include "codec/pixels/output_route.hpp"
#include "jobs/digest.hpp"

namespace cudaintra::jobs {
namespace {

constexpr size_t kReadAhead = size_t{2} * archive::kReadThreads;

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

void Verifier::Entry::note(const std::exception& error) {
  note(kind_of(error), cause_of(error));
}

Verifier::Verifier(Processor& processor, Inventory& inventory, Report& report,
                   FrameMd5File* checksums, const std::atomic<bool>& stop)
    : processor_(processor),
      inventory_(inventory),
      report_(report),
      checksums_(checksums),
      stop_(stop),
      needs_checksums_(checksums != nullptr || inventory.frame_list),
      readers_(archive::kReadThreads, processor.log()),
      hashers_(available_cores(), processor.log()),
      checkers_(archive::kReadThreads, processor.log()) {}

void Verifier::run() {
  Threads collector("cudaintra-check");
  collector.start([this] { collect(); });
  try {
    read_all();
    while (!reading_.empty()) feed_oldest();
  } catch (...) {
    hand_over(std::nullopt);
    throw;
  }
  hand_over(std::nullopt);
  collector.join();
  if (failure_) std::rethrow_exception(failure_);
  conclude_run();
}

void Verifier::read_all() {
  for (const Inventory::Audit& audit : inventory_.audits)
    queue_entry({.new_track = audit.subject, .problems = audit.problems});
  // Sound is hashed while the pictures are decoded.
  std::vector<std::future<Entries>> others;
  others.reserve(inventory_.others.size());
  for (const Inventory::OtherFile& file : inventory_.others)
    others.push_back(checkers_.submit([this, &file] { return check_other(file); }));
  const auto& tracks = inventory_.tracks;
  for (size_t i = 0; i < tracks.size(); ++i) {
    if (const auto next = read_track(tracks[i])) {
      resumption_ = {tracks[i].name, *next, tracks.size() - i - 1 + others.size()};
      return;
    }
  }
  for (std::future<Entries>& other : others) queue_read(std::move(other));
}

Verifier::Entries Verifier::check_other(const Inventory::OtherFile& file) const {
  FileFindings findings = check_file(inventory_, file, stop_, processor_.log());
  Entries entries(1);
  entries[0] = {.problems = std::move(findings.audit.problems),
                .checksums = stop_ ? 0 : findings.checksums,
                .undecoded_frames = findings.undecoded_frames};
  const bool is_sound = findings.audit.subject.kind == std::string_view("sound");
  if (is_sound || !entries[0].problems.empty()) entries[0].new_track = findings.audit.subject;
  return entries;
}

std::optional<uint64_t> Verifier::read_track(const archive::TrackSource& source) {
  Entry opening{.new_track = archive::TrackInfo{source.name}}, closing;
  std::unique_ptr<archive::Track> track;
  try {
    closing.file_hash = start_hash(source, opening);
    track = archive::open_track(source, inventory_.range);
    opening.new_track = track->info();
    LOG_AT(processor_.log(), info, "input: ", source.name, " is read as ", opening.new_track->kind,
           source.sequence ? ", by its name" : ", by its name and first bytes");
  } catch (const std::exception& error) {
    closing.note(error);
  }
  const auto info = std::make_shared<const archive::TrackInfo>(*opening.new_track);
  queue_entry(std::move(opening));
  for (uint64_t next = inventory_.range.first; track;) {
    std::optional<archive::Element> element;
    try {
      element = track->next();
    } catch (const std::exception& error) {
      closing.note(error);
    }
    if (!element) break;
    // Both eyes of a frame are done, or neither.
    if (stop_ && element->frames && element->frames->first >= next) return next;
    if (element->frames) next = element->frames->last + 1;
    queue_read(readers_.submit([this, info, hash = closing.file_hash, found = std::move(*element)] {
      Entries entries = read_element(found, *info);
      entries[0].file_hash = hash;
      return entries;
    }));
  }
  closing.ends_track = true;
  queue_entry(std::move(closing));
  return std::nullopt;
}

std::shared_ptr<FileHashCheck> Verifier::start_hash(const archive::TrackSource& source,
                                                    Entry& opening) const {
  if (source.sequence || source.is_composition || !source.failure.empty()) return nullptr;
  const Hashes hashes = hashes_of(inventory_, source.name);
  if (const auto extra = check_listing(inventory_, hashes)) opening.problems.push_back(*extra);
  return hashes.empty()
             ? nullptr
             : std::make_shared<FileHashCheck>(source.name, hashes, stop_, processor_.log());
}

void Verifier::check_own_hashes(const std::string& path, Bytes bytes, Entry& entry) const {
  const Hashes hashes = hashes_of(inventory_, path);
  if (const auto extra = check_listing(inventory_, hashes)) entry.note(extra->kind, extra->cause);
  if (hashes.empty()) return;
  HashCheck check(hashes);
  check.add(bytes);
  for (const std::string& cause : check.finish()) entry.note(Problem::Kind::mismatched, cause);
  entry.checksums = 1;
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
    if (!element.file.empty()) check_own_hashes(element.file, blob->bytes(), entries[0]);
  } catch (const std::runtime_error& error) {
    entries[0].note(Problem::Kind::unreadable, error.what());
    return entries;
  } catch (const std::bad_alloc& error) {
    entries[0].note(error);
    return entries;
  }
  // What was decrypted is read again for the hash, while it is still cached.
  if (element.offset)
    entries[0].part.emplace(*element.offset, element.is_encrypted ? archive::Blob() : *blob);
  if (!blob->damage.empty()) entries[0].note(Problem::Kind::damaged, blob->damage);
  if (blob->damage.empty() || blob->size > 0) add_codestreams(blob, element, track, entries);
  return entries;
}

void Verifier::add_codestreams(const std::shared_ptr<archive::Blob>& blob,
                               const archive::Element& element, const archive::TrackInfo& track,
                               Entries& entries) const {
  const std::vector<Bytes> codestreams = archive::codestreams_in(blob->bytes());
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
    entry.bytes = codestreams[i].size();
    try {
      prepare(entry, track);
    } catch (const std::exception& error) {
      entry.note(error);
      entry.job.reset();
    }
  }
}

void Verifier::prepare(Entry& entry, const archive::TrackInfo& track) const {
  FrameJob& job = *entry.job;
  const Codec& codec = codec_of(job.input);
  auto output = std::make_shared<OutputSpec>();
  output->image = std::move(entry.traits.emplace(job.input, track, inventory_.delivery).image);
  // A codec's own pixel layout is made from whole words.
  if (!needs_checksums_ || codec.raw_pixels == nullptr) {
    output->layout = ffmpeg_layout(output->image, track.color.space == ColorSpace::yuv);
  }
  if (!needs_checksums_) output->layout.interleaved = false;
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
    if (entry.job) feed(entry);
    if (entry.file_hash) feed_hash(entry);
    hand_over(std::move(entry));
  }
}

void Verifier::feed(Entry& entry) {
  const auto& [stream, can_check_only] = stream_of(codec_of(entry.job->input));
  entry.job->needs_pixels = needs_checksums_ || !can_check_only;
  if (!stream->wait_for_room(*entry.job)) rethrow_failure();
  try {
    if (entry.job->needs_pixels) entry.job->allocate(processor_.memory());
  } catch (const std::bad_alloc& error) {
    entry.note(error);
    return entry.job.reset();
  }
  stream->push(entry.job);
  entry.stream = stream.get();
}

void Verifier::feed_hash(Entry& entry) const try {
  if (entry.part) entry.file_hash->add(entry.part->first, entry.part->second);
  if (!entry.ends_track) return;
  for (const std::string& cause : entry.file_hash->finish())
    entry.note(Problem::Kind::mismatched, cause);
  entry.checksums = stop_ ? 0 : 1;
} catch (const std::runtime_error& error) {
  entry.note(error);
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
  const size_t most_hashing = needs_checksums_ ? size_t{2} * available_cores() : 0;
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
  if (needs_checksums_) {
    entry.checksum = hashers_.submit([decoded = entry.job] { return decoded->checksum(); });
  }
}

void Verifier::report(std::vector<Problem> problems) {
  for (Problem& problem : problems) report_.add(std::move(problem));
}

void Verifier::conclude(Entry& entry) {
  std::optional<FrameList>& list = inventory_.frame_list;
  if (entry.new_track) {
    report_.start_track(*entry.new_track);
    if (checksums_ != nullptr) checksums_->start_track(*entry.new_track);
    if (list) list->start_track(*entry.new_track, inventory_.range);
  }
  if (entry.frames) report_.count(*entry.frames);
  if (entry.checksum.valid()) conclude_checksum(entry);
  if (entry.traits && entry.problems.empty()) {
    report(frame_notes_.add(entry.frames->first, entry.label, *entry.traits));
    if (!entry.traits->conforms()) report_.count_bad(*entry.frames);
  }
  if (entry.traits) report_.measure(entry.frames->first, entry.bytes, entry.traits->most_bytes);
  if (entry.ends_track) report(frame_notes_.finish());
  if (entry.ends_track && list) report(list->finish_track());
  report(std::move(entry.problems));
  report_.count_checksums(entry.checksums);
  report_.count_undecoded(entry.undecoded_frames);
}

void Verifier::conclude_checksum(Entry& entry) {
  Checksum checksum;
  try {
    checksum = entry.checksum.get();
  } catch (const std::bad_alloc& error) {
    return entry.note(error);
  }
  if (checksums_ != nullptr) checksums_->add(entry.position, entry.job->output->image, checksum);
  if (!inventory_.frame_list) return;
  std::vector<Problem> problems =
      inventory_.frame_list->compare(entry.position, checksum.md5, entry.traits->is_lossy);
  for (Problem& problem : problems) {
    if (problem.kind == Problem::Kind::mismatched && problem.frames) problem.label = entry.label;
  }
  report(std::move(problems));
  entry.checksums = 1;
}

void Verifier::conclude_run() {
  for (const std::string& note : inventory_.notes) report_.add_note(note);
  if (stop_) {
    report(frame_notes_.finish());
    return report_.interrupt(resumption_.value_or(Report::Resumption{}));
  }
  if (const auto& list = inventory_.frame_list; list && !list->finish().empty()) {
    report_.start_track({list->path(), "list"});
    report(list->finish());
  }
  if (report_.frames() == 0 && inventory_.range.first > 0 && report_.problem_count() == 0 &&
      !report_.tracks().empty())
    report({{Problem::Kind::missing, std::nullopt, "",
             concat("--frames starts at ", inventory_.range.first, ", which is past the end")}});
  if (report_.checksums() == 0 && report_.frames() > 0)
    report_.add_note(
        "nothing holds a checksum for these frames, so a change that still decodes would not show");
}

}  // namespace cudaintra::jobs
