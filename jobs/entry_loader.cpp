#include "jobs/entry_loader.hpp"

#include "codec/codecs.hpp"
#include "codec/pixels/output_route.hpp"
#include "jobs/digest.hpp"
#include "jobs/file_check.hpp"
#include "jobs/windows.hpp"

namespace cudaintra::jobs {

void FrameJob::allocate(HostPool& pool) {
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

Checksum FrameJob::checksum() {
  const Codec& codec = codec_of(input);
  if (codec.raw_pixels == nullptr) return ffmpeg_checksum(*output, pixels);
  const std::vector<uint8_t> raw = codec.raw_pixels(*this);
  return {raw.size(), md5(raw)};
}

void EntryLoader::check_own_hashes(const std::string& path, Bytes bytes, Entry& entry) const {
  const Hashes hashes = hashes_of(inventory_, path);
  if (const auto extra = check_listing(inventory_, hashes)) entry.note(extra->kind, extra->cause);
  if (hashes.empty()) return;
  HashCheck check(hashes);
  check.add(bytes);
  for (const std::string& cause : check.finish()) entry.note(Problem::Kind::mismatched, cause);
  entry.checksums = 1;
}

EntryLoader::Entries EntryLoader::load(const archive::Element& element,
                                       const archive::TrackInfo& track, bool keeps_stored) const {
  Entries entries(1);
  entries[0] = Record{.frames = element.frames, .label = element.label};
  if (!element.damage.empty()) {
    entries[0].note(element.is_missing ? Problem::Kind::missing : Problem::Kind::damaged,
                    element.damage);
  }
  if (!element.load) return entries;

  const auto blob = std::make_shared<archive::Blob>();
  archive::Blob stored;
  try {
    if (keeps_stored && element.load_with_stored) {
      *blob = element.load_with_stored(memory_, stored);
    } else {
      stored = *blob = element.load(memory_);
    }
    if (!element.file.empty()) check_own_hashes(element.file, blob->bytes(), entries[0]);
  } catch (const std::runtime_error& error) {
    entries[0].note(Problem::Kind::unreadable, error.what());
    return entries;
  } catch (const std::bad_alloc& error) {
    entries[0].note(error);
    return entries;
  }
  if (keeps_stored && element.offset) entries[0].part.emplace(*element.offset, std::move(stored));
  if (!blob->damage.empty()) entries[0].note(Problem::Kind::damaged, blob->damage);
  if (blob->damage.empty() || blob->size > 0) add_codestreams(blob, element, track, entries);
  return entries;
}

void EntryLoader::add_codestreams(const std::shared_ptr<archive::Blob>& blob,
                                  const archive::Element& element, const archive::TrackInfo& track,
                                  Entries& entries) const {
  const std::vector<Bytes> codestreams = archive::codestreams_in(*blob);
  if (codestreams.size() < track.codestreams_per_element) {
    entries[0].note(Problem::Kind::damaged, "it holds only one of its two fields");
  }
  const size_t count = std::max<size_t>(codestreams.size(), track.codestreams_per_element);
  for (size_t i = 0; i < codestreams.size(); ++i) {
    if (i > 0) {
      entries.emplace_back(Record{.frames = element.frames,
                                  .label = element.label.empty() ? "second field" : element.label});
    }
    Entry& entry = entries.back();
    entry.position =
        (element.frames->first * track.elements_per_frame + element.index_in_frame) * count + i;
    entry.job = std::make_shared<FrameJob>();
    entry.job->element = blob;
    entry.job->input = codestreams[i];
    entry.bytes = codestreams[i].size();
    prepare(track, entries);
  }
}

void EntryLoader::prepare(const archive::TrackInfo& track, Entries& entries) const try {
  const std::shared_ptr<FrameJob> first = entries.back().job;
  const Bytes input = first->input;
  first->options = {.max_pixels = inventory_.max_pixels, .reads_all_bytes = true};
  // A checksum is of all the pixels in their order.
  const std::vector<Region> windows = inventory_.needs_checksums()
                                          ? std::vector<Region>()
                                          : windows_of(input, inventory_.max_pixels);
  if (!windows.empty()) first->options.region = windows.front();
  ImageInfo image = inspect_frame(input, first->options);
  entries.back().traits = traits_of(input, first->options, image, track, inventory_.delivery);
  prepare_output(*first, std::move(image), track);
  for (size_t i = 1; i < windows.size(); ++i) {
    Entry& entry = entries.emplace_back(
        Record{.frames = entries.back().frames, .label = entries.back().label});
    entry.continues = true;
    entry.job = std::make_shared<FrameJob>();
    entry.job->element = first->element;
    entry.job->input = input;
    entry.job->options = first->options;
    entry.job->options.region = windows[i];
    prepare_output(*entry.job, codec_of(input).inspect(input, entry.job->options).image, track);
  }
} catch (const std::exception& error) {
  entries.back().note(error);
  entries.back().job.reset();
}

void EntryLoader::prepare_output(FrameJob& job, ImageInfo image,
                                 const archive::TrackInfo& track) const {
  auto output = std::make_shared<OutputSpec>();
  output->image = std::move(image);
  // A codec's own pixel layout is made from whole words.
  if (!inventory_.needs_checksums() || codec_of(job.input).raw_pixels == nullptr) {
    output->layout = ffmpeg_layout(output->image, track.color.space == ColorSpace::yuv);
  }
  if (!inventory_.needs_checksums()) output->layout.interleaved = false;
  job.output = std::move(output);
}

}  // namespace cudaintra::jobs
