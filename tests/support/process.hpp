// Files and programs, for tests.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace cudaintra::test {

using Data = std::vector<uint8_t>;

Data read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::span<const uint8_t> bytes);

/// Removed, with its contents, on destruction.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

struct ProgramResult {
  /// Negative if a signal ended it.
  int exit_code = 0;
  std::string out, err;
};

/// Searches PATH and uses no shell. Throws if the program cannot be started.
ProgramResult run_program(const std::vector<std::string>& arguments);

bool has_program(const std::string& name);

/// Adds the options, split at spaces, to the arguments. Throws unless the program succeeds.
void run_tool(std::vector<std::string> arguments, const std::string& options);

}  // namespace cudaintra::test
