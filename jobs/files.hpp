// Whole files. Failures throw std::system_error with the path and the cause.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "codec/base/bytes.hpp"

namespace cudaintra::jobs {

struct CloseFile {
  void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, CloseFile>;

/// Also reads pipes.
std::vector<uint8_t> read_file(const std::string& path);

/// A pipe's bytes, in a temporary file that has no name and lasts as long as this object.
class Spool {
 public:
  explicit Spool(const std::string& pipe);
  [[nodiscard]] std::string path() const;

 private:
  File file_;
};

/// Is written beside its place, and leaves that alone until `commit`. A device or a pipe is written
/// directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  /// Removes what was not committed.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  [[nodiscard]] FILE* stream() const { return file_.get(); }
  void write(Bytes bytes) const;
  /// With a suffix, it takes a place beside its own.
  void commit(const std::string& suffix = "");

 private:
  std::string path_, place_, draft_;
  File file_;
};

void write_file(const std::string& path, Bytes contents);
bool has_contents(const std::string& path);
/// Returns the path. Throws std::runtime_error if a file there starts with anything but the
/// signature of `what`.
std::string unless_other_than(std::string_view signature, const char* what,
                              const std::string& path);
/// Throws std::runtime_error if the two are one file, under any names.
void refuse_to_replace(const std::string& input, const std::string& output);

}  // namespace cudaintra::jobs
