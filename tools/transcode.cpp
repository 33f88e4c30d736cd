// `cudaintra transcode`: recodes classic JPEG 2000 as HTJ2K.
#include <iostream>

#include "jobs/ledger.hpp"
#include "jobs/transcoder.hpp"
#include "tools/command.hpp"
#include "tools/interruption.hpp"
#include "tools/options.hpp"
#include "tools/report_printer.hpp"

namespace cudaintra::tool {

int run_transcode(Words words) {
  const Arguments arguments(
      words, with_access_options({.operands = {"IN", "OUT"},
                                  .options = {"--backend", "--device", "--frames", "--max-pixels"},
                                  .flags = {"--no-check"}}));
  const jobs::Transcoder::Options options{arguments.operands()[0],      arguments.operands()[1],
                                          access_of(arguments),         range_of(arguments),
                                          !arguments.has("--no-check"), max_pixels_of(arguments)};
  jobs::Processor processor = processor_of(arguments);
  ReportPrinter report({.has_progress_bar = !arguments.has("--verbose")}, 1);
  jobs::TranscodeLedger ledger(report);
  jobs::Transcoder transcoder(processor, options);
  const std::atomic<bool>& stop = catch_interruption();
  transcoder.run(jobs::whole_shares(transcoder.tracks().size()),
                 std::bind_front(&jobs::TranscodeLedger::add, &ledger), stop);
  report.clear_progress();

  std::cout << ledger.verdict(options.checks, stop) << '\n';
  if (stop) return interrupted_status();
  return ledger.has_passed() ? 0 : kFailed;
}

}  // namespace cudaintra::tool
