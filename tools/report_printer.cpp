#include "tools/report_printer.hpp"

#include <algorithm>
#include <iostream>

#include "tools/options.hpp"

namespace cudaintra::tool {

void ReportPrinter::on_progress() {
  if (!style_.has_progress_bar || !progress_.is_due()) return;
  const Findings& findings = tracks().back();
  const std::string& name = findings.track.name;
  progress_.draw(findings.all.frames, findings.track.expected_frames, frames(),
                 concat(track_count_ > 1 ? concat(std::min(tracks().size(), track_count_), '/',
                                                  track_count_, ' ')
                                         : "",
                        printable(name.substr(name.rfind('/') + 1))));
}

bool ReportPrinter::on_problem(const jobs::Problem& problem) {
  if (style_.is_json) return true;
  progress_.clear();
  std::cout << printable(concat(tracks().back().track.name, ": ", place_of(problem),
                                problem.frames ? ": " : "", name_of(problem.kind), ": ",
                                problem.cause))
            << '\n'
            << std::flush;
  return false;
}

void ReportPrinter::finish(const std::string& processor) {
  progress_.clear();
  if (style_.is_json) {
    std::cout << to_json(processor);
    return;
  }
  for (const Findings& findings : tracks()) {
    const archive::TrackInfo& track = findings.track;
    if (!track.note.empty())
      std::cout << printable(concat(track.name, ": note: ", track.note)) << '\n';
  }
  for (const std::string& note : notes()) std::cout << printable("note: " + note) << '\n';
  if (const auto& next = resumption(); next && !next->path.empty())
    std::cout << printable(next->describe()) << '\n';
  std::cout << verdict() << " (" << processor << ")\n";
}

}  // namespace cudaintra::tool
