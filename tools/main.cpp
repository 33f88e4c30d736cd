#include <algorithm>
#include <array>
#include <iostream>

#include "codec/base/error.hpp"
#include "tools/command.hpp"
#include "tools/interruption.hpp"

namespace cudaintra::tool {
namespace {

struct Subcommand {
  std::string_view name, synopsis, help;
  int (*run)(Words);
};

constexpr std::array kSubcommands = {
    Subcommand{"info", "[--json] PATH",
               "    Prints the size, components, colour and coding parameters of a JPEG 2000\n"
               "    or JPEG XR file or codestream, an MXF picture track or a folder of frames.\n"
               "    For a DCP or an IMF package, lists its compositions and what they lack.\n"
               "    --json  print the same as JSON\n",
               run_info},
    Subcommand{"decode",
               "[--backend auto|cpu|cuda] [--device N] [--reduce N] [--region X,Y,W,H] IN OUT",
               "    With NAME.png or NAME.tif, writes a picture; NAME_%06d.tif writes many.\n"
               "    With NAME.pgx, writes the components as NAME_0.pgx, NAME_1.pgx, ...\n"
               "    With NAME.raw, writes a JPEG XR file's own pixels, floats included.\n"
               "    --frames   A, A-B or A-, as numbers from 0 or as timecodes\n"
               "    --color-conversion none  write the code values into a picture\n"
               "    --backend  where to decode; auto takes the GPU if there is a usable one\n"
               "    --device   which GPU to use, counted from 0\n"
               "    --reduce   how often to halve the size\n"
               "    --region   the rectangle to decode, in full-resolution pixels\n"
               "    --max-pixels  how many may be decoded for one frame; the default is 2^28\n",
               run_decode},
    Subcommand{"verify", "[OPTION...] PATH...",
               "    Decodes every frame of files, folders, MXF tracks and packages, checks their\n"
               "    structure and their hashes, and fails if anything is damaged or missing.\n"
               "    --against FILE   compare with a framemd5, md5sum or sha256sum list\n"
               "    --profile dci|imf  check each frame against the delivery rules\n"
               "    --report FILE    write the report as an HTML page, with plots and pictures\n"
               "    --strict         fail on notes too\n"
               "    --framemd5 FILE  write each frame's checksum, as FFmpeg's framemd5 does\n"
               "    --json           print the report as JSON\n"
               "    --frames A-B     only frames A to B of each track, counted from 0\n"
               "    --backend, --device, --max-pixels  as for decode\n",
               run_verify},
    Subcommand{"transcode", "[OPTION...] IN OUT",
               "    Recodes classic JPEG 2000 as HTJ2K that decodes to the same pixels.\n"
               "    OUT is a .j2c or .jph file, or a folder. The same command resumes a run.\n"
               "    --no-check  do not decode each result and compare it with its source\n"
               "    --frames    as for verify\n"
               "    --backend, --device, --max-pixels  as for decode\n",
               run_transcode},
};

void print_help() {
  std::cout << "Usage:\n";
  for (const Subcommand& command : kSubcommands) {
    std::cout << "  cudaintra " << command.name << ' ' << command.synopsis << '\n'
              << command.help << '\n';
  }
  std::cout << "  cudaintra --help | --version\n\n"
               "Each command takes a package's folder or a playlist, and these options:\n"
               "    --cpl ID|TITLE   which composition, where there are several\n"
               "    --with FOLDERS   more packages, separated by ':', that hold its assets\n"
               "    --keys FILE      a list of key ids and keys, for encrypted pictures\n"
               "    --kdm FILE --private-key FILE  or a KDM, and the PEM key that it is for\n\n"
               "With --verbose, each command tells standard error what it decides, and why.\n";
}

int dispatch(Words words) {
  int status = 0;
  if (words.empty()) throw UsageError("no command given");
  const auto asks_for_help = [](std::string_view word) { return word == "--help" || word == "-h"; };
  if (std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_help)) {
    print_help();
  } else if (words.front() == "--version") {
    std::cout << "cudaintra " CUDAINTRA_VERSION "\n";
  } else {
    const auto* command = std::ranges::find(kSubcommands, words.front(), &Subcommand::name);
    if (command == kSubcommands.end()) throw UsageError(concat("unknown command ", words.front()));
    status = command->run(words.subspan(1));
  }
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
  return status;
}

int run(Words words) {
  explain_lost_pages();
  try {
    return dispatch(words);
  } catch (const UsageError& error) {
    std::cerr << "cudaintra: " << error.what() << "\nTry 'cudaintra --help'.\n";
    return kMisused;
  } catch (const std::bad_alloc&) {
    std::cerr << "cudaintra: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "cudaintra: " << error.what() << '\n';
  }
  return kFailed;
}

}  // namespace
}  // namespace cudaintra::tool

int main(int argc, char** argv) {
  return cudaintra::tool::run(std::vector<std::string_view>(argv + 1, argv + argc));
}
