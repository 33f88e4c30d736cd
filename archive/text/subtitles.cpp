#include "archive/text/subtitles.hpp"

#include <algorithm>
#include <set>

#include "archive/limits.hpp"
#include "archive/mxf/packet.hpp"
#include "archive/text/readers.hpp"

namespace cudaintra::archive {
namespace {

/// No screen has room for more, and with these the work follows the document's size.
constexpr size_t kMostRunsShown = 64, kLongestRun = 1024;

void trim_end(std::vector<TextRun>& runs) {
  while (!runs.empty() && runs.back().text.ends_with(' ')) {
    runs.back().text.pop_back();
    if (runs.back().text.empty()) runs.pop_back();
  }
}

/// ST 429-5 and ST 2067-2: the document is the file's one element.
Blob load_wrapped(FileSource& file, const KeyRing& keys) {
  const MxfHeader header(file);
  const auto cipher = open_cipher(file, header, keys);
  const auto start = find_element(file, header.metadata.end);
  const auto packet = start ? packet_at(file, *start) : std::nullopt;
  if (!packet) fail(Fault::damaged, "it holds no document");
  if (packet->value.size > kMaxDocumentBytes)
    fail(Fault::over_limit, "its document is larger than 32 MiB");
  Blob document = in_the_clear(file.load(packet->value), cipher);
  if (!document.damage.empty()) fail(Fault::damaged, document.damage);
  return document;
}

}  // namespace

void TextDocument::add(std::string_view text, TimedRun place) {
  std::string& kept = place.run.text;
  for (const char letter : text.substr(0, text.find('\0'))) {
    const bool is_space = letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
    if (!is_space || !kept.ends_with(' ')) kept += is_space ? ' ' : letter;
    if (kept.size() == kLongestRun) break;
  }
  if (kept.empty() || place.begin >= place.end) return;
  if (runs.size() == kMaxTextRuns)
    fail(Fault::over_limit, "it has more than ", kMaxTextRuns, " stretches of text");
  runs.push_back(std::move(place));
}

Subtitles::Subtitles(TextDocument document) : document_(std::move(document)) {
  auto& runs = document_.runs;
  std::ranges::stable_sort(runs, {}, &TextDocument::TimedRun::height);
  std::vector<std::pair<uint64_t, uint32_t>> changes;
  for (uint32_t i = 0; i < runs.size(); ++i) {
    changes.emplace_back(runs[i].begin, i);
    changes.emplace_back(runs[i].end, i);
  }
  std::ranges::sort(changes);
  std::set<uint32_t> shown;
  for (size_t i = 0; i + 1 < changes.size(); ++i) {
    const auto [time, run] = changes[i];
    if (shown.erase(run) == 0) shown.insert(run);
    if (shown.empty() || changes[i + 1].first == time) continue;
    Screen& screen = screens_.emplace_back(Screen{time, changes[i + 1].first});
    std::copy_n(shown.begin(), std::min(shown.size(), kMostRunsShown),
                std::back_inserter(screen.runs));
  }
}

Subtitles Subtitles::load(const std::string& path, const KeyRing& keys) {
  FileSource file(path);
  const bool is_wrapped = Label(file.load({0, Label::kBytes}).bytes()).is_partition();
  return parse((is_wrapped ? load_wrapped(file, keys) : load_document(path)).bytes());
}

Subtitles Subtitles::parse(Bytes xml) {
  const XmlDocument document(xml);
  const XmlNode root = document.root();
  if (root.name() == "tt") return Subtitles(read_imsc(root));
  if (root.name() == "DCSubtitle" || root.name() == "SubtitleReel")
    return Subtitles(read_cinema_subtitles(root));
  fail(Fault::unsupported, "its document is of no known subtitle format");
}

Caption Subtitles::caption_of(const Screen& screen) const {
  Caption caption{screen.begin, screen.end};
  std::vector<TextRun>& runs = caption.runs;
  std::optional<unsigned> line;
  for (const uint32_t index : screen.runs) {
    const TextDocument::TimedRun& timed = document_.runs[index];
    TextRun run = timed.run;
    const bool starts_line = line != timed.line;
    if (run.text.starts_with(' ') && (starts_line || runs.back().text.ends_with(' ')))
      run.text.erase(0, 1);
    if (run.text.empty()) continue;
    if (starts_line) trim_end(runs);
    if (starts_line && !runs.empty()) runs.push_back({"\n"});
    line = timed.line;
    if (!runs.empty() && runs.back().style == run.style) {
      runs.back().text += run.text;
    } else {
      runs.push_back(std::move(run));
    }
  }
  trim_end(runs);
  return caption;
}

std::vector<Caption> Subtitles::between(uint64_t begin, uint64_t end) const {
  std::vector<Caption> captions;
  for (auto screen = std::ranges::upper_bound(screens_, begin, {}, &Screen::end);
       screen != screens_.end() && screen->begin < end; ++screen) {
    if (Caption caption = caption_of(*screen); !caption.runs.empty())
      captions.push_back(std::move(caption));
  }
  return captions;
}

}  // namespace cudaintra::archive
