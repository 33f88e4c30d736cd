#include <algorithm>
#include <array>
#include <iostream>

#include "codec/error.hpp"
#include "tools/command.hpp"

namespace cudaintra::tool {
namespace {

constexpr int kFailed = 1, kMisused = 2;

struct Subcommand {
  std::string_view name, synopsis, help;
  void (*run)(Words);
};

constexpr std::array kSubcommands = {
    Subcommand{"info", "FILE",
               "    Prints the size, components, colour and coding parameters of a JPEG 2000\n"
               "    or JPEG XR file or codestream.\n",
               run_info},
    Subcommand{"decode", "[--backend auto|cpu|cuda] [--reduce N] IN OUT",
               "    With NAME.pgx, writes the components as NAME_0.pgx, NAME_1.pgx, ...\n"
               "    With NAME.raw, writes a JPEG XR file's own pixels, floats included.\n"
               "    --backend  where to decode; auto takes the GPU if there is a usable one\n"
               "    --reduce   resolution levels to discard, each halving the size\n",
               run_decode},
};

void print_help() {
  std::cout << "Usage:\n";
  for (const Subcommand& command : kSubcommands) {
    std::cout << "  cudaintra " << command.name << ' ' << command.synopsis << '\n'
              << command.help << '\n';
  }
  std::cout << "  cudaintra --help | --version\n";
}

void dispatch(Words words) {
  if (words.empty()) throw UsageError("no command given");
  const auto asks_for_help = [](std::string_view word) { return word == "--help" || word == "-h"; };
  if (std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_help)) {
    print_help();
  } else if (words.front() == "--version") {
    std::cout << "cudaintra " CUDAINTRA_VERSION "\n";
  } else {
    const auto* command = std::ranges::find(kSubcommands, words.front(), &Subcommand::name);
    if (command == kSubcommands.end()) throw UsageError(concat("unknown command ", words.front()));
    command->run(words.subspan(1));
  }
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
}

int run(Words words) {
  try {
    dispatch(words);
    return 0;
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
