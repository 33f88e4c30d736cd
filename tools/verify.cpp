// `cudaintra verify`: checks that every frame decodes, and that packages and checksums agree.
#include <iostream>

#include "archive/sequence/names.hpp"
#include "jobs/ledger.hpp"
#include "jobs/verifier.hpp"
#include "tools/command.hpp"
#include "tools/interruption.hpp"
#include "tools/movie_track.hpp"
#include "tools/options.hpp"
#include "tools/report_printer.hpp"

namespace cudaintra::tool {
namespace {

std::optional<j2k::Delivery> delivery_of(const Arguments& arguments) {
  if (!arguments.has("--profile")) return std::nullopt;
  const std::string name = archive::lower_case(arguments.option("--profile", ""));
  if (name != "dci" && name != "imf")
    throw UsageError(concat("--profile takes dci or imf, not '", name, "'"));
  return name == "dci" ? j2k::Delivery::dci : j2k::Delivery::imf;
}

/// Empty if the option is not given.
std::string file_of(const Arguments& arguments, const std::string& option) {
  std::string name = arguments.option(option, "");
  if (arguments.has(option) && (name.empty() || name == "-"))
    throw UsageError(option + " takes a file's name");
  return name;
}

}  // namespace

int run_verify(Words words) {
  const Arguments arguments(
      words, with_access_options({.operands = {"PATH..."},
                                  .options = {"--backend", "--device", "--framemd5", "--frames",
                                              "--against", "--profile", "--report", "--max-pixels"},
                                  .flags = {"--json", "--strict"}}));
  jobs::VerifyOptions options{.paths = arguments.operands(),
                              .range = range_of(arguments),
                              .delivery = delivery_of(arguments),
                              .max_pixels = max_pixels_of(arguments),
                              .against = file_of(arguments, "--against"),
                              .framemd5 = file_of(arguments, "--framemd5"),
                              .page = file_of(arguments, "--report")};
  options.access = access_of(arguments);
  options.access.open_movie = open_movie;
  jobs::Processor processor = processor_of(arguments);
  if (!options.page.empty() && options.page == options.framemd5)
    throw UsageError("--framemd5 and --report name one file");
  jobs::Inventory inventory(std::move(options));

  const std::atomic<bool>& stop = catch_interruption();
  ReportPrinter report(
      {arguments.has("--json"), !arguments.has("--verbose"), arguments.has("--strict")},
      inventory.tracks.size());
  jobs::VerifyLedger ledger(inventory, report);
  const auto resumption = jobs::Verifier(processor, inventory, stop)
                              .run(std::bind_front(&jobs::VerifyLedger::add, &ledger));
  if (const std::string remark = ledger.close(resumption); !remark.empty())
    std::cerr << "cudaintra: " << remark << '\n';
  report.finish(processor.name());
  ledger.write_page(processor, processor.name());
  if (report.resumption()) return interrupted_status();
  return report.has_passed() ? 0 : kFailed;
}

}  // namespace cudaintra::tool
