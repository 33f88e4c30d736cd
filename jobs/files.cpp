#include "jobs/files.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "codec/base/error.hpp"

namespace cudaintra::jobs {
namespace {

struct Close {
  void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, Close>;

[[noreturn]] void cannot(const char* verb, const std::string& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), concat("cannot ", verb, ' ', path));
}

}  // namespace

// NOLINTBEGIN(clang-analyzer-unix.Stream): it does not see that a File closes its stream.
std::vector<uint8_t> read_file(const std::string& path) {
  constexpr size_t kChunk = size_t{1} << 20;
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) cannot("read", path);
  std::vector<uint8_t> contents;
  while (std::feof(file.get()) == 0) {
    const size_t size = contents.size();
    contents.resize(size + kChunk);
    contents.resize(size + std::fread(&contents[size], 1, kChunk, file.get()));
    if (std::ferror(file.get()) != 0) cannot("read", path);
  }
  return contents;
}

void write_file(const std::string& path, Bytes contents) {
  File file(std::fopen(path.c_str(), "wb"));
  // A full disk may show only on closing.
  if (!file || std::fwrite(contents.data(), 1, contents.size(), file.get()) != contents.size() ||
      std::fclose(file.release()) != 0) {
    cannot("write", path);
  }
}
// NOLINTEND(clang-analyzer-unix.Stream)

}  // namespace cudaintra::jobs
