#include "jobs/extractor.hpp"

#include "codec/engine/host.hpp"

namespace cudaintra::jobs {

Extractor::Extractor(Processor& processor, PictureOptions options, Writer writer, Listener listener)
    : options_(options),
      writer_(std::move(writer)),
      listener_(std::move(listener)),
      queue_(processor),
      writers_(available_cores(), processor.log()) {}

void Extractor::run(FrameReader& reader, const std::atomic<bool>& stop) {
  while (const auto frame = stop ? std::nullopt : reader.next()) {
    start(*frame, reader.info());
    while (is_full(decoding_)) write_oldest();
  }
  while (!decoding_.empty()) write_oldest();
  while (!writing_.empty()) conclude_oldest();
}

bool Extractor::is_full(const std::deque<Entry>& entries) {
  constexpr size_t kMostBytes = size_t{1} << 30;
  size_t bytes = 0;
  for (const Entry& entry : entries) bytes += entry.bytes;
  return entries.size() > available_cores() || bytes > kMostBytes;
}

void Extractor::start(const CodedFrame& frame, const archive::TrackInfo& track) {
  Entry& entry = decoding_.emplace_back(Entry{.frames = frame.frames, .fault = frame.damage});
  if (frame.codestreams.empty()) return;
  try {
    entry.bytes = queue_.push(frame, track, options_);
    entry.has_picture = true;
  } catch (const Error& error) {
    if (error.fault() == Fault::device) throw;
    entry.fault = error.what();
  }
}

void Extractor::write_oldest() {
  Entry& entry = writing_.emplace_back(std::move(decoding_.front()));
  decoding_.pop_front();
  try {
    if (entry.has_picture) {
      Picture picture = queue_.pop();
      entry.fault = picture.damage;
      entry.writing = writers_.submit([this, frame = entry.frames.first,
                                       taken = std::move(picture)] { writer_(frame, taken); });
    }
  } catch (const Error& error) {
    if (error.fault() == Fault::device) throw;
    entry.fault = error.what();
  }
  while (is_full(writing_)) conclude_oldest();
}

void Extractor::conclude_oldest() {
  Entry entry = std::move(writing_.front());
  writing_.pop_front();
  const bool is_written = entry.writing.valid();
  if (is_written) entry.writing.get();
  listener_(entry.frames, is_written, entry.fault);
}

}  // namespace cudaintra::jobs
