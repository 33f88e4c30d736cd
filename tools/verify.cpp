// `cudaintra verify`: checks that every frame decodes, and that packages and checksums agree.
#include <iostream>

#include "archive/sequence/names.hpp"
#include "jobs/report_page.hpp"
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

void protect_inputs(const Arguments& arguments, const std::string& output) {
  jobs::refuse_to_replace(file_of(arguments, "--against"), output);
  for (const std::string& path : arguments.operands()) jobs::refuse_to_replace(path, output);
}

void close_list(jobs::FrameMd5File& list, const std::string& path, const jobs::Report& report) {
  if (report.resumption()) list.mark_incomplete();
  const std::string place = list.close(report.problem_count() == 0 && !report.resumption());
  if (!place.empty() && place != path)
    std::cerr << printable(concat("cudaintra: ", path,
                                  " is kept as it was, and this run's checksums are in ", place))
              << '\n';
}

}  // namespace

int run_verify(Words words) {
  const Arguments arguments(
      words, with_access_options({.operands = {"PATH..."},
                                  .options = {"--backend", "--device", "--framemd5", "--frames",
                                              "--against", "--profile", "--report"},
                                  .flags = {"--json", "--strict"}}));
  const archive::FrameRange range = range_of(arguments);
  const auto delivery = delivery_of(arguments);
  const std::string list = file_of(arguments, "--framemd5"), html = file_of(arguments, "--report");
  archive::Access access = access_of(arguments);
  access.open_movie = open_movie;
  jobs::Processor processor = processor_of(arguments);
  for (const std::string& output : {list, html}) protect_inputs(arguments, output);
  if (!list.empty() && list == html) throw UsageError("--framemd5 and --report name one file");
  jobs::Inventory inventory(arguments.operands(), access, range, file_of(arguments, "--against"));
  inventory.delivery = delivery;

  const std::atomic<bool>& stop = catch_interruption();
  std::optional<jobs::FrameMd5File> checksums;
  if (!list.empty()) checksums.emplace(list, inventory.tracks.size() > 1);
  std::optional<jobs::ReportPage> page;
  if (!html.empty()) page.emplace(html);
  ReportPrinter report(
      {arguments.has("--json"), !arguments.has("--verbose"), arguments.has("--strict")},
      inventory.tracks.size());
  if (page) report.keep_everything();

  jobs::Verifier(processor, inventory, report, checksums ? &*checksums : nullptr, stop).run();
  if (checksums) close_list(*checksums, list, report);
  report.finish(processor.name());
  if (page) page->write(report, inventory, processor);
  if (report.resumption()) return interrupted_status();
  return report.has_passed() ? 0 : kFailed;
}

}  // namespace cudaintra::tool
