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
  std::cout << line_of(problem) << '\n' << std::flush;
  return false;
}

void ReportPrinter::finish(const std::string& processor) {
  progress_.clear();
  std::cout << (style_.is_json ? to_json(processor) : summary(processor));
}

}  // namespace cudaintra::tool
