#include "jobs/report_page.hpp"

#include <algorithm>
#include <ctime>
#include <iomanip>

#include "archive/uuid.hpp"
#include "codec/codecs.hpp"
#include "jobs/picture_files.hpp"
#include "jobs/rate_plot.hpp"

namespace cudaintra::jobs {
namespace {

constexpr std::string_view kSignature = "<!doctype html>\n<!-- A report of cudaintra verify. -->\n";
constexpr const char* kHead = R"(<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.4 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 64em; margin: 1.5em auto; padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.25em; color: #fff; background: #b3261e; padding: .6em .8em; border-radius: 6px }
h1.ok { background: #1b6e3c }
h2 { font-size: 1.05em; margin: 1.5em 0 .4em }
figure { margin: .6em 0 }
figcaption, text { font-size: 12px; color: #566070; fill: #566070 }
.strip { display: flex; gap: 4px }
.strip figure { flex: 1; max-width: 256px }
.strip img { width: 100% }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .35em .6em; border-top: 1px solid #d9dee5; overflow-wrap: break-word }
td img { max-width: 160px }
.rate { fill: #6f9bd1 } .axis { stroke: #0002 } .limit { stroke: #b3261e; stroke-dasharray: 6 4 }
.problem { fill: #b3261e; color: #b3261e } .note { fill: #9a6700; color: #9a6700 }
</style>
)";

/// Together they keep a page under 5 MB. Findings and the strips each have half of the pictures.
constexpr size_t kMostTextBytes = 1'200'000, kMostPictureBytes = 1'500'000;
constexpr uint32_t kThumbnailSide = 256;
constexpr uint64_t kStripLength = 8;
/// Each costs a decode, even if it gives no picture.
constexpr unsigned kMostThumbnails = 200;

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const bool is_markup = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    is_markup ? safe += concat("&#", +letter, ';') : safe += letter;
  }
  return safe;
}

/// Makes them until its share of the page is spent.
class Thumbnails {
 public:
  Thumbnails(const Inventory& inventory, PictureQueue& queue)
      : inventory_(inventory), queue_(queue) {}

  /// An `img` element, or nothing.
  std::string of(const std::string& track, uint64_t frame) {
    if (bytes_ > kMostPictureBytes || ++count_ > kMostThumbnails) return "";
    const auto source = std::ranges::find(inventory_.tracks, track, &archive::TrackSource::name);
    const auto picture = source != inventory_.tracks.end() ? decode(*source, frame) : std::nullopt;
    if (!picture) return "";
    std::string image = concat("<img alt='Frame ", frame, "' src='data:image/png;base64,",
                               archive::to_base64(encode_png(*picture)), "'>");
    bytes_ += image.size();
    return bytes_ > kMostPictureBytes ? "" : image;
  }

 private:
  std::optional<Picture> decode(const archive::TrackSource& source, uint64_t number) try {
    FrameReader reader(source, {number, number});
    const std::optional<CodedFrame> frame = reader.next();
    if (!frame || frame->codestreams.empty()) return std::nullopt;
    const Bytes first = frame->codestreams.front().bytes;
    const ImageInfo image = codec_of(first).inspect(first, {.max_pixels = kAnySize}).image;
    PictureOptions options{.has_8_bits = true};
    while (std::max(image.width, image.height) >> options.decoding.reduce > kThumbnailSide)
      ++options.decoding.reduce;
    queue_.push(*frame, reader.info(), options);
    return queue_.pop();
  } catch (const std::exception&) {
    return std::nullopt;  // Its finding says why.
  }

  const Inventory& inventory_;
  PictureQueue& queue_;
  size_t bytes_ = 0;
  unsigned count_ = 0;
};

class Page {
 public:
  Page(const Report& report, const Inventory& inventory, Processor& processor, std::string checker)
      : report_(report),
        inventory_(inventory),
        processor_name_(std::move(checker)),
        queue_(processor),
        of_findings_(inventory, queue_),
        of_strips_(inventory, queue_) {}

  std::string html() && {
    const std::string verdict = report_.verdict();
    html_ = concat(kSignature, kHead, "<title>", verdict, "</title>\n<h1",
                   report_.has_passed() ? " class='ok'>" : ">", verdict, "</h1>\n");
    add_scope();
    // Problems come first, so that they are the last to be left out.
    for (const bool has_problems : {true, false}) {
      for (const Report::Findings& findings : report_.tracks()) {
        if (findings.problems.empty() != has_problems) add_track(findings);
      }
    }
    if (left_out_ > 0)
      html_ += concat("<p>Tracks, findings and notes that did not fit this page: ", left_out_,
                      ". The text and the JSON report have them all.</p>\n");
    return std::move(html_);
  }

 private:
  bool has_room() {
    const bool fits = html_.size() - picture_bytes_ < kMostTextBytes;
    if (!fits) ++left_out_;
    return fits;
  }

  std::string picture(Thumbnails& thumbnails, const Report::Findings& findings, uint64_t frame) {
    std::string image = thumbnails.of(findings.track.name, frame);
    picture_bytes_ += image.size();
    return image;
  }

  void add_scope() {
    const std::time_t now = std::time(nullptr);
    std::tm time{};
    gmtime_r(&now, &time);
    html_ +=
        concat("<p>Checked by cudaintra " CUDAINTRA_VERSION " at ", std::put_time(&time, "%F %R"),
               " UTC (", escaped(processor_name_), ").</p>\n<ul>");
    const auto item = [this](const std::string& text) { html_ += "<li>" + escaped(text) + '\n'; };
    item(concat("Frames checked: ", report_.frames(), '.'));
    item(concat("Files and frames compared with a stored checksum: ", report_.checksums(), '.'));
    if (const archive::FrameRange range = inventory_.range;
        range.first > 0 || range.last != archive::kNoLimit)
      item(concat("Only the frames ", range.first, '-',
                  range.last != archive::kNoLimit ? concat(range.last) : "", " of each track."));
    if (const auto delivery = inventory_.delivery) {
      item(delivery == j2k::Delivery::dci ? "Delivery rules: DCI." : "Delivery rules: IMF.");
    } else {
      item("Delivery rules were not checked.");
    }
    if (const auto& next = report_.resumption(); next && !next->path.empty())
      item(next->describe());
    for (const std::string& note : report_.notes()) {
      if (has_room()) item("Note: " + note + '.');
    }
    html_ += "</ul>\n";
  }

  void add_track(const Report::Findings& findings) {
    if (!has_room()) return;
    html_ += concat("<h2>", escaped(findings.track.name), "</h2>\n<p>", findings.track.kind, ", ",
                    findings.all.frames > 0 ? counted(findings.all.frames, "frame") + ", " : "",
                    counted(findings.problems.size(), "problem"), "</p>\n");
    if (!findings.track.note.empty())
      html_ += "<p>Note: " + escaped(findings.track.note) + "</p>\n";
    if (findings.sizes.size() > 1) html_ += plot_bit_rate(findings);
    add_strip(findings);
    if (findings.problems.empty() && findings.notes.empty()) return;
    html_ += "<table><tr><th>Timecode<th>Where<th>Kind<th>Cause<th>Picture\n";
    for (const Problem& problem : findings.problems) add_finding(findings, problem);
    for (const Problem& note : findings.notes) add_finding(findings, note);
    html_ += "</table>\n";
  }

  void add_strip(const Report::Findings& findings) {
    const uint64_t count = std::min<uint64_t>(kStripLength, findings.sizes.size());
    if (count == 0) return;
    html_ += "<div class='strip'>";
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t frame =
          findings.sizes[(2 * i + 1) * findings.sizes.size() / (2 * count)].frame;
      if (const std::string image = picture(of_strips_, findings, frame); !image.empty())
        html_ += concat("<figure>", image, "<figcaption>", findings.track.timecodes().spell(frame),
                        "</figcaption></figure>\n");
    }
    html_ += "</div>\n";
  }

  void add_finding(const Report::Findings& findings, const Problem& problem) {
    if (!has_room()) return;
    const auto& frames = problem.frames;
    html_ += concat("<tr><td>", frames ? findings.track.timecodes().spell(frames->first) : "",
                    "<td>", escaped(place_of(problem)), "<td class='",
                    problem.kind == Problem::Kind::note ? "note" : "problem", "'>",
                    name_of(problem.kind), "<td>", escaped(problem.cause), "<td>",
                    frames ? picture(of_findings_, findings, frames->first) : "", '\n');
  }

  const Report& report_;
  const Inventory& inventory_;
  std::string processor_name_;
  PictureQueue queue_;
  Thumbnails of_findings_, of_strips_;
  std::string html_;
  size_t picture_bytes_ = 0, left_out_ = 0;
};

}  // namespace

ReportPage::ReportPage(const std::string& path)
    : file_(unless_other_than(kSignature, "report", path)) {}

void ReportPage::write(const Report& report, const Inventory& inventory, Processor& processor,
                       const std::string& checker) {
  const std::string html = Page(report, inventory, processor, checker).html();
  file_.write({reinterpret_cast<const uint8_t*>(html.data()), html.size()});
  file_.commit();
}

}  // namespace cudaintra::jobs
