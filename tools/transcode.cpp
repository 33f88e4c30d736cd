// `cudaintra transcode`: recodes classic JPEG 2000 as HTJ2K.
#include <iomanip>
#include <iostream>

#include "jobs/transcoder.hpp"
#include "tools/command.hpp"
#include "tools/interruption.hpp"
#include "tools/options.hpp"
#include "tools/report_printer.hpp"

namespace cudaintra::tool {
namespace {

std::string describe(const jobs::Transcoder::Totals& totals, bool is_checked) {
  std::string text =
      jobs::counted(totals.written, "file") + (is_checked ? " written and checked" : " written");
  if (totals.found > 0) text += concat(", ", totals.found, " done before");
  if (totals.bytes_before == 0) return text;
  return concat(text, "; ", totals.bytes_before, " bytes became ", totals.bytes_after, " (",
                std::showpos, std::fixed, std::setprecision(1),
                100.0 * totals.bytes_after / totals.bytes_before - 100, "%)");
}

}  // namespace

int run_transcode(Words words) {
  const Arguments arguments(words,
                            with_access_options({.operands = {"IN", "OUT"},
                                                 .options = {"--backend", "--device", "--frames"},
                                                 .flags = {"--no-check"}}));
  const jobs::Transcoder::Options options{arguments.operands()[0], arguments.operands()[1],
                                          access_of(arguments), range_of(arguments),
                                          !arguments.has("--no-check")};
  jobs::Processor processor = processor_of(arguments);
  ReportPrinter report({.has_progress_bar = !arguments.has("--verbose")}, 1);
  jobs::Transcoder transcoder(processor, options, report);
  const std::atomic<bool>& stop = catch_interruption();
  const jobs::Transcoder::Totals totals = transcoder.run(stop);
  report.clear_progress();

  const bool has_passed = report.has_passed() && report.frames() > 0;
  std::cout << (stop ? "INCOMPLETE: " : (has_passed ? "OK: " : "FAILED: "))
            << describe(totals, options.checks)
            << (report.problem_count() > 0 ? "; " + jobs::counted(report.problem_count(), "problem")
                                           : "")
            << (stop ? "; the same command resumes it\n" : "\n");
  if (stop) return interrupted_status();
  return has_passed ? 0 : kFailed;
}

}  // namespace cudaintra::tool
