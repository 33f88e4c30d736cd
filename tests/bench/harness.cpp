#include "tests/bench/harness.hpp"

#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "codec/error.hpp"

namespace cudaintra::bench {

Arguments::Arguments(int argc, char** argv) {
  for (const std::string_view word : std::span(argv, argc).subspan(1)) {
    (word.starts_with("--") ? options_ : files_).emplace_back(word);
  }
}

std::vector<std::string> Arguments::all(std::string_view name) const {
  const std::string prefix = concat("--", name, '=');
  std::vector<std::string> values;
  for (const std::string& option : options_) {
    if (option.starts_with(prefix)) values.push_back(option.substr(prefix.size()));
  }
  return values;
}

std::string Arguments::text(std::string_view name) const {
  const std::vector<std::string> values = all(name);
  if (values.size() != 1) throw std::runtime_error(concat("give --", name, "=VALUE once"));
  return values.front();
}

Clip::Clip(const std::vector<std::string>& files) {
  if (files.empty()) throw std::runtime_error("no frames given; bench.py runs this program");
  for (const std::string& path : files) {
    auto& frame = frames_.emplace_back(std::filesystem::file_size(path));
    std::ifstream file(path, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(frame.data()), std::ssize(frame))) {
      throw std::runtime_error(concat("cannot read ", path));
    }
  }
}

int run_program(int argc, char** argv, void (*program)(const Arguments&, const Clip&)) {
  try {
    const Arguments arguments(argc, argv);
    program(arguments, Clip(arguments.files()));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

}  // namespace cudaintra::bench
