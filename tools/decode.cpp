// `cudaintra decode`: writes frames as pictures, as their components, or as their own pixels.
#include <filesystem>
#include <functional>
#include <iomanip>
#include <iostream>

#include "archive/sequence/names.hpp"
#include "jobs/extractor.hpp"
#include "jobs/files.hpp"
#include "jobs/first_frame.hpp"
#include "jobs/picture_files.hpp"
#include "jobs/report.hpp"
#include "jobs/still.hpp"
#include "tools/command.hpp"
#include "tools/interruption.hpp"
#include "tools/movie_track.hpp"
#include "tools/options.hpp"
#include "tools/progress_bar.hpp"

namespace cudaintra::tool {
namespace {

enum class Format : uint8_t { png, tiff, pgx, raw };

Format format_of(const std::string& name) {
  constexpr std::pair<const char*, Format> kSuffixes[] = {{".png", Format::png},
                                                          {".tif", Format::tiff},
                                                          {".tiff", Format::tiff},
                                                          {".pgx", Format::pgx},
                                                          {".raw", Format::raw}};
  for (const auto& [suffix, format] : kSuffixes) {
    if (archive::lower_case(name).ends_with(suffix)) return format;
  }
  throw UsageError("the output's name must end in .png, .tif, .pgx or .raw");
}

jobs::PictureOptions options_of(const Arguments& arguments) {
  const std::string text = arguments.option("--region", "");
  const auto region = parse_region(text);
  if (!region) throw UsageError(concat("--region takes x,y,width,height, not '", text, "'"));
  const std::string conversion = arguments.option("--color-conversion", "auto");
  if (conversion != "auto" && conversion != "none")
    throw UsageError(concat("--color-conversion takes auto or none, not '", conversion, "'"));
  return {{.reduce = arguments.number("--reduce", 0, kMaxReduce),
           .max_pixels = max_pixels_of(arguments),
           .region = *region},
          conversion == "auto"};
}

class Decoding {
 public:
  explicit Decoding(const Arguments& arguments)
      : arguments_(arguments),
        input_(arguments.operands()[0]),
        output_(arguments.operands()[1]),
        format_(format_of(output_)),
        options_(options_of(arguments)),
        access_(access_of(arguments)),
        processor_(processor_of(arguments)) {}

  int run() try {
    jobs::refuse_to_replace(input_, output_);
    if (is_picture() || arguments_.has("--frames")) return write_frames();
    const archive::Blob frame = jobs::read_first_frame(input_, access_);
    const std::string damage = write_samples({frame, frame.bytes()}, output_);
    if (!damage.empty()) std::cerr << "cudaintra: warning: " << input_ << ": " << damage << '\n';
    return 0;
  } catch (const Error& error) {
    fail(error.fault(), input_, ": ", error.what());
  }

 private:
  [[nodiscard]] bool is_picture() const {
    return format_ == Format::png || format_ == Format::tiff;
  }

  /// Returns what is wrong with the frame, if anything.
  std::string write_samples(const jobs::CodedFrame::Codestream& frame, const std::string& name) {
    jobs::Still still(frame.blob, frame.bytes, options_.decoding);
    if (format_ == Format::raw && still.codec().raw_pixels == nullptr)
      fail(Fault::unsupported, "only JPEG XR has pixels of its own for .raw; write .pgx instead");
    still.decode(processor_);
    if (format_ == Format::raw) {
      still.write_raw_pixels(name);
    } else {
      still.write_components(name.substr(0, name.rfind('.')), input_);
    }
    return still.damage();
  }

  archive::TrackSource find_track() {
    access_.open_movie = open_movie;
    if (std::error_code ignored; std::filesystem::is_fifo(input_, ignored))
      return {.name = input_, .access = access_, .copy = spool_.emplace(input_).path()};
    if (archive::is_package(input_, access_))
      return {.name = input_, .is_composition = true, .access = access_};
    std::vector<archive::TrackSource> tracks = archive::find_tracks(input_, access_);
    if (tracks.size() > 1)
      fail(Fault::unsupported, "it holds ", tracks.size(), " tracks; name one, such as ",
           tracks.front().name);
    return std::move(tracks.front());
  }

  archive::FrameRange choose_frames(const archive::TrackSource& source) const {
    if (!arguments_.has("--frames")) return {0, pattern_ ? archive::FrameRange{}.last : 0};
    const archive::TrackInfo track = archive::open_track(source, {0, 0})->info();
    const archive::FrameRange range = range_of(arguments_, &track);
    if (!pattern_ && range.first != range.last)
      throw UsageError("several frames need a name with a number, such as out_%06d.tif");
    return range;
  }

  [[nodiscard]] std::string name_of(uint64_t frame) const {
    constexpr size_t kMostWidth = 255;
    if (!pattern_) return output_;
    std::string name = concat(pattern_->prefix, std::setfill('0'),
                              std::setw(static_cast<int>(std::min(pattern_->width, kMostWidth))),
                              frame, pattern_->suffix);
    jobs::refuse_to_replace(input_, name);
    return name;
  }

  int write_frames() {
    pattern_ = archive::parse_pattern(output_);
    archive::TrackSource source = find_track();
    source.is_glanced_at = !pattern_ && !arguments_.has("--frames");
    const archive::FrameRange range = choose_frames(source);
    std::optional<jobs::FrameReader> reader;
    try {
      reader.emplace(source, range);
    } catch (const std::system_error& error) {
      throw std::system_error(error.code(), "cannot read " + input_);
    }
    expected_frames_ = reader->info().expected_frames;
    const std::atomic<bool>& stop = catch_interruption();
    is_picture() ? write_pictures(*reader, stop) : write_all_samples(*reader, stop);
    progress_.clear();
    if (stop) return interrupted_status();
    if (frames_ == 0) fail(Fault::unsupported, "it has no frame ", range.first);
    return has_lost_frames_ ? kFailed : 0;
  }

  void write_pictures(jobs::FrameReader& reader, const std::atomic<bool>& stop) {
    const auto write = [this](uint64_t frame, const jobs::Picture& picture) {
      (format_ == Format::png ? jobs::write_png : jobs::write_tiff)(name_of(frame), picture);
    };
    jobs::Extractor(processor_, options_, write, std::bind_front(&Decoding::conclude, this))
        .run(reader, stop);
  }

  void write_all_samples(jobs::FrameReader& reader, const std::atomic<bool>& stop) {
    while (const auto frame = stop ? std::nullopt : reader.next()) {
      std::string fault = frame->damage;
      bool is_written = !frame->codestreams.empty();
      try {
        if (is_written)
          fault += write_samples(frame->codestreams.front(), name_of(frame->frames.first));
      } catch (const Error& error) {
        if (error.fault() == Fault::device) throw;
        is_written = false;
        fault = error.what();
      }
      conclude(frame->frames, is_written, fault);
    }
  }

  void conclude(archive::FrameRange frames, bool is_written, const std::string& fault) {
    frames_ += frames.last - frames.first + 1;
    has_lost_frames_ = has_lost_frames_ || !is_written;
    if (!fault.empty()) {
      progress_.clear();
      std::cerr << printable(concat("cudaintra: ", is_written ? "warning: " : "", input_, ": ",
                                    jobs::place_of({jobs::Problem::Kind::damaged, frames, "", ""}),
                                    ": ", fault))
                << '\n';
    }
    if (pattern_ && !arguments_.has("--verbose") && progress_.is_due())
      progress_.draw(frames_, expected_frames_, frames_, "");
  }

  const Arguments& arguments_;
  std::string input_, output_;
  Format format_;
  jobs::PictureOptions options_;
  archive::Access access_;
  jobs::Processor processor_;
  std::optional<archive::Pattern> pattern_;
  std::optional<jobs::Spool> spool_;
  ProgressBar progress_;
  uint64_t frames_ = 0, expected_frames_ = 0;
  bool has_lost_frames_ = false;
};

}  // namespace

int run_decode(Words words) {
  const Arguments arguments(
      words, with_access_options({.operands = {"IN", "OUT"},
                                  .options = {"--backend", "--device", "--reduce", "--region",
                                              "--frames", "--color-conversion", "--max-pixels"}}));
  return Decoding(arguments).run();
}

}  // namespace cudaintra::tool
