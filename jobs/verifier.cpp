#include "jobs/verifier.hpp"

#include "archive/stretch.hpp"
#include "codec/codecs.hpp"
#include "codec/engine/host.hpp"

namespace cudaintra::jobs {
namespace {

constexpr size_t kReadAhead = size_t{2} * archive::kReadThreads;
/// More files at once would cost a disk its order of reading, for cores that decoding needs.
constexpr size_t kMostReadings = 6;

size_t subjects_after(size_t subject, std::span<const Share> shares) {
  std::set<size_t> later;
  for (const Share& share : shares) {
    if (share.subject > subject) later.insert(share.subject);
  }
  return later.size();
}

}  // namespace

Verifier::Verifier(Processor& processor, const Inventory& inventory, const std::atomic<bool>& stop)
    : processor_(processor),
      inventory_(inventory),
      stop_(stop),
      loader_(inventory, processor.memory()),
      readers_(archive::kReadThreads, processor.log()),
      hashers_(available_cores(), processor.log()),
      checkers_(archive::kReadThreads, processor.log()) {}

std::optional<Report::Resumption> Verifier::run(const RecordSink& sink) {
  return run(whole_shares(inventory_.tracks.size() + inventory_.others.size()), sink);
}

std::optional<Report::Resumption> Verifier::run(std::span<const Share> shares,
                                                const RecordSink& sink) {
  std::optional<Report::Resumption> resumption;
  reels_.emplace(inventory_, shares, stop_, processor_.log());
  Threads collector("cudaintra-check");
  collector.start([&] { collect(sink); });
  try {
    resumption = read_all(reels_->shares());
    while (!reading_.empty()) feed_oldest();
  } catch (...) {
    hand_over(std::nullopt);
    throw;
  }
  hand_over(std::nullopt);
  collector.join();
  rethrow_failure();
  if (stop_ && !resumption) resumption.emplace();
  return resumption;
}

std::optional<Report::Resumption> Verifier::read_all(std::span<const Share> shares) {
  const size_t tracks = std::ranges::count_if(
      shares, [this](const Share& share) { return share.subject < inventory_.tracks.size(); });
  std::vector<std::future<Entries>> others(shares.size() - tracks);
  const auto start_others = [&](bool are_reels) {
    for (size_t turn = tracks; turn < shares.size(); ++turn) {
      const auto begun = reels_->of(other_of(shares[turn]).path);
      if ((begun != nullptr) != are_reels) continue;
      others[turn - tracks] = checkers_.submit(
          [this, share = shares[turn], turn, begun] { return check_other(share, turn, begun); });
    }
  };
  // Sound is hashed while the pictures are decoded.
  start_others(false);
  if (auto resumption = read_tracks(shares, tracks)) return resumption;
  while (!reading_.empty()) feed_oldest();
  start_others(true);
  for (std::future<Entries>& other : others) queue_read(std::move(other));
  return std::nullopt;
}

const Inventory::OtherFile& Verifier::other_of(const Share& share) const {
  return inventory_.others.at(share.subject - inventory_.tracks.size());
}

Verifier::Entries Verifier::check_other(const Share& share, size_t turn,
                                        std::shared_ptr<FileHashCheck> begun) const {
  FileFindings findings =
      check_file(inventory_, other_of(share), std::move(begun), stop_, processor_.log());
  Entries entries(1);
  entries[0] = Record{.subject = share.subject,
                      .problems = std::move(findings.audit.problems),
                      .checksums = stop_ ? 0 : findings.checksums,
                      .undecoded_frames = findings.undecoded_frames};
  entries[0].turn = turn;
  entries[0].is_last = true;
  const bool is_sound = findings.audit.subject.kind == std::string_view("sound");
  if (is_sound || !entries[0].problems.empty()) entries[0].new_track = findings.audit.subject;
  return entries;
}

std::optional<Report::Resumption> Verifier::read_tracks(std::span<const Share> shares,
                                                        size_t tracks) {
  std::list<Reading> readings;
  std::shared_ptr<const archive::TrackInfo> info;
  for (size_t turn = 0; turn < tracks || !readings.empty();) {
    const bool wants_more =
        std::exchange(is_hash_behind_, false) && readings.size() < kMostReadings;
    if (turn < tracks && (readings.empty() || wants_more)) {
      if (turn > 0 && shares[turn - 1].subject != shares[turn].subject) info.reset();
      if (!readings.empty())
        LOG_AT(processor_.log(), info, "input: ", readings.size() + 1,
               " files are read side by side, since hashing holds the run back");
      readings.push_back(open(shares[turn], turn, info));
      ++turn;
    }
    for (auto each = readings.begin(); each != readings.end();)
      each = each->is_stopped || read_next(*each) ? std::next(each) : readings.erase(each);
    if (readings.empty() || !readings.front().is_stopped) continue;
    const size_t subject = readings.front().closing.subject;
    return {{inventory_.tracks[subject].name, readings.front().next_frame,
             subjects_after(subject, shares)}};
  }
  return std::nullopt;
}

Verifier::Reading Verifier::open(const Share& share, size_t turn,
                                 std::shared_ptr<const archive::TrackInfo>& info) {
  const archive::TrackSource& source = inventory_.tracks.at(share.subject);
  Entry opening(Record{share.subject, archive::TrackInfo{source.name}});
  Reading reading{
      .closing = Record{.subject = share.subject, .ends_track = share.ends(inventory_.range)},
      .next_frame = std::max(inventory_.range.first, share.frames.first)};
  opening.turn = reading.closing.turn = turn;
  reading.closing.is_last = true;
  try {
    reading.closing.file_hash = start_hash(source, opening);
    reading.track = archive::open_stretch(source, inventory_.range, share.frames);
    opening.new_track = reading.track->info();
    LOG_AT(processor_.log(), info, "input: ", source.name, " is read as ", opening.new_track->kind,
           source.sequence ? ", by its name" : ", by its name and first bytes");
  } catch (const std::exception& error) {
    reading.closing.note(error);
  }
  if (!info) info = std::make_shared<const archive::TrackInfo>(*opening.new_track);
  reading.info = info;
  if (share.starts(inventory_.range)) queue_entry(std::move(opening));
  return reading;
}

bool Verifier::read_next(Reading& reading) {
  Entry& closing = reading.closing;
  std::optional<archive::Element> element;
  try {
    if (reading.track) element = reading.track->next();
  } catch (const std::exception& error) {
    closing.note(error);
  }
  if (!element) {
    closing.ends_track = closing.ends_track || !closing.problems.empty();
    queue_entry(std::move(closing));
    return false;
  }
  // Both eyes of a frame are done, or neither.
  reading.is_stopped = stop_ && element->frames && element->frames->first >= reading.next_frame;
  if (reading.is_stopped) return true;
  if (element->frames) reading.next_frame = element->frames->last + 1;
  auto hash = closing.file_hash ? closing.file_hash : reels_->of(element->reel_file);
  queue_read(
      readers_.submit([this, info = reading.info, subject = closing.subject, turn = closing.turn,
                       hash = std::move(hash), found = std::move(*element)] {
        Entries entries = loader_.load(found, *info, hash != nullptr);
        entries[0].file_hash = hash;
        for (Entry& entry : entries) {
          entry.subject = subject;
          entry.turn = turn;
        }
        return entries;
      }));
  return true;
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
  entry.job->needs_pixels = inventory_.needs_checksums() || !can_check_only;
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

void Verifier::feed_hash(Entry& entry) try {
  if (entry.part)
    is_hash_behind_ |= entry.file_hash->add(entry.part->first, std::move(entry.part->second));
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

void Verifier::collect(const RecordSink& sink) noexcept {
  // Frames are concluded in order, so each core has another waiting.
  const size_t most_hashing = inventory_.needs_checksums() ? size_t{2} * available_cores() : 0;
  std::deque<Entry> hashing;
  try {
    Turns turns(sink);
    while (std::optional<Entry> entry = take_entry()) {
      if (entry->job) await_pixels(*entry);
      hashing.push_back(std::move(*entry));
      for (; hashing.size() > most_hashing; hashing.pop_front()) conclude(hashing.front(), turns);
    }
    for (Entry& entry : hashing) conclude(entry, turns);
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
  if (inventory_.needs_checksums()) {
    entry.hashing = hashers_.submit([decoded = entry.job] { return decoded->checksum(); });
  }
}

void Verifier::conclude(Entry& entry, Turns& turns) {
  try {
    if (entry.hashing.valid()) entry.checksum = entry.hashing.get();
  } catch (const std::bad_alloc& error) {
    entry.note(error);
  }
  // Each window would tell of a header that is damaged.
  if (entry.continues && has_bad_window_) return;
  has_bad_window_ = !entry.problems.empty();
  turns.add(entry.turn, std::move(static_cast<Record&>(entry)), entry.is_last);
}

}  // namespace cudaintra::jobs
