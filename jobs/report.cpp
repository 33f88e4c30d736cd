#include "jobs/report.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "codec/base/error.hpp"

namespace cudaintra::jobs {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const Problem& problem) {
  Json fields{{"kind", name_of(problem.kind)}};
  if (problem.frames) {
    fields["first_frame"] = problem.frames->first;
    fields["last_frame"] = problem.frames->last;
  }
  if (!problem.label.empty()) fields["picture"] = problem.label;
  fields["cause"] = problem.cause;
  return fields;
}

Json describe(const Report::Findings& findings) {
  Json problems = Json::array();
  for (const Problem& problem : findings.problems) problems.push_back(describe(problem));
  Json fields{{"path", findings.track.name},
              {"kind", findings.track.kind},
              {"frames", findings.all.frames},
              {"bad_frames", findings.bad.frames}};
  if (!findings.track.note.empty()) fields["note"] = findings.track.note;
  fields["problems"] = std::move(problems);
  for (const Problem& note : findings.notes) fields["notes"].push_back(describe(note));
  return fields;
}

/// The report's layout gives each track and each problem a line, for `grep` and `diff`. A name
/// may be in any encoding.
std::string lay_out(const Json& value, const std::string& indent) {
  if (value.is_primitive() || (value.empty() && indent.size() > 2)) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  const bool breaks = value.is_array() || indent.empty();
  const std::string inner = breaks ? indent + "  " : indent;
  std::string text;
  for (const auto& item : value.items()) {
    text += text.empty() ? "" : breaks ? "," : ", ";
    if (breaks) text += '\n' + inner;
    if (value.is_object()) text += Json(item.key()).dump() + ": ";
    text += lay_out(item.value(), inner);
  }
  if (breaks) text += '\n' + indent;
  return value.is_array() ? '[' + text + ']' : '{' + text + '}';
}

}  // namespace

std::string printable(std::string text) {
  const auto is_control = [](char letter) {
    return static_cast<uint8_t>(letter) < ' ' || letter == '\x7F';
  };
  std::ranges::replace_if(text, is_control, '?');
  return text;
}

Log log_to_stderr() {
  return {.wants = [](void*, LogLevel) { return true; },
          .write =
              [](void*, LogLevel level, const std::string& text, const std::source_location&) {
                constexpr std::array kLevels{"warning", "info", "debug"};
                // One call, so that the lines of several threads do not mix.
                std::fprintf(stderr, "cudaintra: %s: %s\n", kLevels.at(static_cast<size_t>(level)),
                             printable(text).c_str());
              }};
}

std::string counted(uint64_t count, const char* noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

std::string place_of(const Problem& problem) {
  if (!problem.frames) return "";
  const auto [first, last] = *problem.frames;
  return concat(first == last ? concat("frame ", first) : concat("frames ", first, '-', last),
                problem.label.empty() ? "" : concat(" (", problem.label, ')'));
}

std::string Report::Resumption::describe() const {
  return concat(path, ": interrupted: --frames ", frame, "- would resume it",
                later_tracks > 0 ? "; not begun: " + counted(later_tracks, "later track") : "");
}

const char* name_of(Problem::Kind kind) {
  constexpr std::array kNames{"damaged",      "missing",    "unreadable",    "unsupported",
                              "over a limit", "mismatched", "nonconforming", "note"};
  return kNames.at(static_cast<size_t>(kind));
}

Problem::Kind kind_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return Problem::Kind::over_limit;
  const auto* known = dynamic_cast<const Error*>(&error);
  if (known == nullptr) return Problem::Kind::unreadable;
  if (known->fault() == Fault::unsupported) return Problem::Kind::unsupported;
  return known->fault() == Fault::over_limit ? Problem::Kind::over_limit : Problem::Kind::damaged;
}

std::string cause_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr
             ? "there is not enough memory for it"
             : error.what();
}

uint64_t Report::Tally::add(archive::FrameRange range) {
  if (range.last < next) return 0;
  const uint64_t added = range.last + 1 - std::max(range.first, next);
  next = range.last + 1;
  frames += added;
  return added;
}

void Report::start_track(const archive::TrackInfo& track) {
  tracks_.push_back({track});
  if (!track.note.empty()) ++track_notes_;
}

void Report::count(archive::FrameRange frames) {
  frames_ += tracks_.back().all.add(frames);
  on_progress();
}

void Report::measure(uint64_t frame, uint64_t bytes, std::optional<uint64_t> most_bytes) {
  if (!keeps_everything_) return;
  Findings& findings = tracks_.back();
  if (findings.sizes.empty() || findings.sizes.back().frame != frame)
    findings.sizes.push_back({frame, 0});
  findings.sizes.back().bytes += bytes;
  if (most_bytes) findings.most_bytes = most_bytes;
}

void Report::add(Problem problem) {
  Findings& findings = tracks_.back();
  if (problem.kind == Problem::Kind::note) {
    ++track_notes_;
    if (on_problem(problem) || keeps_everything_) findings.notes.push_back(std::move(problem));
    return;
  }
  ++problem_count_;
  if (problem.frames) count_bad(*problem.frames);
  if (on_problem(problem) || keeps_everything_) findings.problems.push_back(std::move(problem));
}

std::string Report::verdict() const {
  const auto count_of = [this](std::string_view kind) {
    return std::ranges::count_if(
        tracks_, [kind](const Findings& findings) { return findings.track.kind == kind; });
  };
  const size_t sound = count_of("sound");
  const size_t pictures =
      tracks_.size() - sound - count_of("package") - count_of("asset") - count_of("list");
  std::string text = has_passed() ? "OK: " : "FAILED: ";
  if (resumption_) text = "INCOMPLETE: ";
  text += frames_ > 0 || pictures > 0
              ? concat(counted(frames_, "frame"), " in ", counted(pictures, "track"))
              : "no frame was decoded";
  if (problem_count_ > 0)
    text +=
        concat(", ", counted(bad_frames_, "bad frame"), ", ", counted(problem_count_, "problem"));
  if (undecoded_frames_ > 0)
    text += concat(", ", counted(undecoded_frames_, "encrypted frame"), " not decoded");
  if (sound > 0) text += ", " + counted(sound, "sound file");
  if (checksums_ > 0) text += concat(", ", counted(checksums_, "checksum"), " compared");
  if (is_strict_ && note_count() > 0) text += ", " + counted(note_count(), "note");
  return text;
}

std::string Report::line_of(const Problem& problem) const {
  return printable(concat(tracks_.back().track.name, ": ", place_of(problem),
                          problem.frames ? ": " : "", name_of(problem.kind), ": ", problem.cause));
}

std::string Report::summary(const std::string& processor) const {
  std::string text;
  for (const Findings& findings : tracks_) {
    const archive::TrackInfo& track = findings.track;
    if (!track.note.empty()) text += printable(concat(track.name, ": note: ", track.note)) + '\n';
  }
  for (const std::string& note : notes_) text += printable("note: " + note) + '\n';
  if (resumption_ && !resumption_->path.empty()) text += printable(resumption_->describe()) + '\n';
  return concat(text, verdict(), " (", processor, ")\n");
}

std::string Report::to_json(const std::string& processor) const {
  Json tracks = Json::array();
  for (const Findings& findings : tracks_) tracks.push_back(describe(findings));
  Json report{{"ok", has_passed()},
              {"frames", frames_},
              {"bad_frames", bad_frames_},
              {"processor", processor},
              {"tracks", std::move(tracks)},
              {"checksums", checksums_},
              {"undecoded_frames", undecoded_frames_},
              {"notes", notes_},
              {"complete", !resumption_}};
  if (resumption_)
    report["resume"] = {{"path", resumption_->path},
                        {"first_frame", resumption_->frame},
                        {"later_tracks", resumption_->later_tracks}};
  return lay_out(report, "") + '\n';
}

}  // namespace cudaintra::jobs
