#include "jobs/transcoder.hpp"

#include <iomanip>

#include "archive/sequence/sequence.hpp"
#include "archive/stretch.hpp"
#include "codec/codecs.hpp"
#include "codec/engine/host.hpp"
#include "jobs/digest.hpp"

namespace cudaintra::jobs {
namespace {

namespace fs = std::filesystem;

/// It would meet every other frame too, so it ends the run.
class OutputFailure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

bool names_a_frame(const std::string& path) {
  return archive::is_frame_name(fs::path(path).filename().string());
}

bool lies_within(const fs::path& path, const fs::path& folder) {
  const std::string inner = fs::weakly_canonical(fs::absolute(path)) / "";
  return inner.starts_with((fs::weakly_canonical(fs::absolute(folder)) / "").string());
}

/// Up to two. What cannot be read is left for its track to report.
unsigned count_frames(const archive::TrackSource& source, archive::FrameRange range) try {
  const auto track = archive::open_track(source, range);
  unsigned count = 0;
  for (auto element = track->next(); element && count < 2; element = track->next())
    count += element->frames ? 1 : 0;
  return count;
} catch (const std::runtime_error&) {
  return 0;
}

std::vector<archive::TrackSource> find_sources(const std::string& input,
                                               const archive::Access& access) {
  if (archive::is_package(input, access))
    return {{.name = input, .is_composition = true, .access = access}};
  std::vector<archive::TrackSource> tracks = archive::find_tracks(input, access);
  // A still is read whole, since boxes may follow its codestream.
  if (fs::is_regular_file(input) && !archive::is_mxf_file(input) &&
      count_frames(tracks[0], {}) == 1) {
    const fs::path path = input;
    tracks[0].sequence = {
        .folder = path.parent_path(), .pattern = path.filename(), .files = {{0, path.filename()}}};
  }
  return tracks;
}

fs::path with_suffix(const fs::path& path, const char* suffix) {
  return path.parent_path() / concat(path.stem().string(), suffix, path.extension().string());
}

bool was_made_from(Bytes file, const std::string& comment, uint64_t max_pixels) try {
  return j2k::has_comment(file, comment) &&
         j2k::kCodec.find_damage(file, {.max_pixels = max_pixels}).empty();
} catch (const Error&) {
  return false;
}

}  // namespace

Transcoder::Transcoder(Processor& processor, Options options)
    : processor_(processor),
      options_(std::move(options)),
      writes_one_file_(names_a_frame(options_.output) && !fs::is_directory(options_.output)),
      recoder_(processor, options_.checks, options_.max_pixels),
      // Each takes a frame all the way, and mostly waits for a GPU.
      threads_(processor.is_gpu() ? std::max(32U, available_cores()) : available_cores()),
      workers_(threads_, processor.log()) {
  const std::string &input = options_.input, &output = options_.output;
  if (archive::has_extension(output, ".mxf") || archive::has_extension(output, ".jp2"))
    throw std::runtime_error(output + " must be a .j2c or .jph file, or a folder");
  if (fs::is_directory(input) && !writes_one_file_ && lies_within(output, input))
    throw std::runtime_error(concat(output, " must lie outside ", input));
  tracks_ = find_sources(input, options_.access);
  if (writes_one_file_ && (tracks_.size() > 1 || count_frames(tracks_.front(), options_.range) > 1))
    throw std::runtime_error(
        concat(input, " has several pictures, so the output must be a folder"));
}

void Transcoder::run(std::span<const Share> shares, const RecordSink& sink,
                     const std::atomic<bool>& stop) {
  for (const Share& share : shares) {
    const auto give = [&](Record record) {
      record.subject = share.subject;
      sink(std::move(record));
    };
    if (!stop) run_share(share, give, stop);
  }
}

void Transcoder::run_share(const Share& share, const RecordSink& sink,
                           const std::atomic<bool>& stop) {
  const archive::TrackSource& source = tracks_.at(share.subject);
  std::unique_ptr<archive::Track> track;
  std::optional<Problem> failure;
  const auto attempt = [&failure](const auto& step) {
    try {
      step();
    } catch (const std::runtime_error& error) {
      failure = {kind_of(error), std::nullopt, "", error.what()};
    }
  };
  attempt([&] { track = archive::open_stretch(source, options_.range, share.frames); });
  const archive::TrackInfo info = track ? track->info() : archive::TrackInfo{source.name};
  elements_per_frame_ = info.elements_per_frame;
  if (share.starts(options_.range)) sink({.new_track = info});
  std::deque<Pending> pending;
  while (!failure && !stop) {
    std::optional<archive::Element> element;
    attempt([&] { element = track->next(); });
    if (!element) break;
    Pending& next = pending.emplace_back(Pending{*element});
    if (element->load && element->damage.empty())
      next.pieces = workers_.submit(
          [this, found = *element, path = path_of(source, *element), is_stereo = !info.has_fields] {
            return recode(found, path, is_stereo);
          });
    for (; pending.size() > most_pending(); pending.pop_front()) sink(conclude(pending.front()));
  }
  for (Pending& rest : pending) sink(conclude(rest));
  if (failure) sink({.problems = {*failure}, .ends_track = true});
}

fs::path Transcoder::path_of(const archive::TrackSource& source,
                             const archive::Element& element) const {
  if (writes_one_file_) return options_.output;
  const bool keeps_folders = !source.is_composition && fs::is_directory(options_.input);
  const auto moved = [&](const fs::path& path) {
    return options_.output /
           (keeps_folders ? path.lexically_relative(options_.input) : path.filename());
  };
  if (!element.file.empty()) {
    fs::path path = moved(element.file);
    const bool is_boxed = archive::has_extension(element.file, ".jp2") ||
                          archive::has_extension(element.file, ".jpf") ||
                          archive::has_extension(element.file, ".jpx");
    return is_boxed ? path.replace_extension(".jph") : path;
  }
  const fs::path folder =
      keeps_folders ? moved(source.name).replace_extension() : fs::path(options_.output);
  return folder / concat(std::setfill('0'), std::setw(6), element.frames->first, ".j2c");
}

/// One frame comes first, to show how much memory they take.
size_t Transcoder::most_pending() const {
  return working_bytes_ == 0 ? 0 : std::min<size_t>(threads_, host_budget({}) / working_bytes_);
}

std::vector<Transcoder::Piece> Transcoder::recode(const archive::Element& element,
                                                  const fs::path& path, bool is_stereo) {
  const auto blob = std::make_shared<archive::Blob>(element.load(processor_.memory()));
  if (!blob->damage.empty()) fail(Fault::damaged, blob->damage);
  if (&codec_of(blob->bytes()) != &j2k::kCodec)
    fail(Fault::unsupported, "only JPEG 2000 can be recoded");
  const std::vector<Bytes> codestreams = archive::codestreams_in(*blob);
  std::vector<Piece> pieces;
  for (const Bytes source : codestreams) {
    const bool is_first = element.index_in_frame + pieces.size() == 0;
    const char* suffix = "";
    if (codestreams.size() > 1 || (elements_per_frame_ > 1 && !is_stereo)) {
      suffix = is_first ? "_first" : "_second";
    } else if (elements_per_frame_ > 1) {
      suffix = is_first ? "_left" : "_right";
    }
    pieces.push_back(recode(source, blob, with_suffix(path, suffix)));
  }
  return pieces;
}

Transcoder::Piece Transcoder::recode(Bytes source, const std::shared_ptr<const void>& owner,
                                     const fs::path& path) {
  const std::string comment = "Recoded from MD5 " + md5(source);
  j2k::TranscodeJob like;
  like.input = source;
  like.max_pixels = options_.max_pixels;
  if (fs::is_regular_file(path)) {
    const std::vector<uint8_t> file = read_file(path);
    if (was_made_from(file, comment, options_.max_pixels))
      return {path, source.size(), file.size(), nullptr, like.working_bytes()};
    throw std::runtime_error(
        concat("will not overwrite ", path.string(), ", which is no whole copy of it"));
  }
  const bool is_boxed = archive::has_extension(path.string(), ".jph");
  const auto job = recoder_.recode(
      source, owner, is_boxed ? j2k::Wrapping::jp2_file : j2k::Wrapping::codestream, comment);
  try {
    if (!writes_one_file_) fs::create_directories(path.parent_path());
    auto draft = std::make_unique<OutputFile>(path);
    draft->write(job->bytes());
    return {path, source.size(), job->result_size, std::move(draft), like.working_bytes()};
  } catch (const std::system_error& error) {
    throw OutputFailure(error.what());
  }
}

Record Transcoder::conclude(Pending& pending) {
  const archive::Element& element = pending.element;
  Record record{.frames = element.frames, .label = element.label};
  if (!pending.pieces.valid()) {
    record.note(element.is_missing ? Problem::Kind::missing : Problem::Kind::damaged,
                element.damage);
    return record;
  }
  std::vector<Piece> pieces;
  try {
    pieces = pending.pieces.get();
    // Two sources may differ only in their suffixes.
    for (const Piece& piece : pieces) {
      if (piece.draft && fs::is_regular_file(piece.path))
        throw std::runtime_error(
            concat("will not overwrite ", piece.path.string(), ", which another frame has become"));
    }
  } catch (const OutputFailure&) {
    throw;
  } catch (const std::exception& error) {
    const auto* known = dynamic_cast<const Error*>(&error);
    if (known != nullptr && known->fault() == Fault::device) throw;
    record.note(error);
    return record;
  }
  for (const Piece& piece : pieces) record.recoded.add(keep(piece));
  return record;
}

Totals Transcoder::keep(const Piece& piece) {
  if (piece.draft) piece.draft->commit();
  working_bytes_ = std::max(working_bytes_, piece.working_bytes);
  return {piece.draft ? 1U : 0U, piece.draft ? 0U : 1U, piece.source_bytes, piece.result_bytes};
}

}  // namespace cudaintra::jobs
