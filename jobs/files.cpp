#include "jobs/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <random>
#include <system_error>

#include "archive/byte_source.hpp"
#include "codec/base/error.hpp"

namespace cudaintra::jobs {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot(const char* verb, const std::string& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), concat("cannot ", verb, ' ', path));
}

// NOLINTBEGIN(clang-analyzer-unix.Stream): it does not see that a File closes its stream.
template <typename Take>
void read_chunks(const std::string& path, const Take& take) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) cannot("read", path);
  std::vector<uint8_t> chunk(size_t{1} << 20);
  while (std::feof(file.get()) == 0) {
    const size_t size = std::fread(chunk.data(), 1, chunk.size(), file.get());
    if (std::ferror(file.get()) != 0) cannot("read", path);
    take(Bytes(chunk).first(size));
  }
}

}  // namespace

std::vector<uint8_t> read_file(const std::string& path) {
  std::vector<uint8_t> contents;
  read_chunks(path,
              [&](Bytes chunk) { contents.insert(contents.end(), chunk.begin(), chunk.end()); });
  return contents;
}

Spool::Spool(const std::string& pipe) {
  std::string name = fs::temp_directory_path() / "cudaintra-XXXXXX";
  file_.reset(fdopen(mkostemp(name.data(), O_CLOEXEC), "wb"));
  if (!file_) cannot("write", name);
  unlink(name.c_str());
  read_chunks(pipe, [&](Bytes chunk) {
    if (std::fwrite(chunk.data(), 1, chunk.size(), file_.get()) != chunk.size() ||
        std::fflush(file_.get()) != 0)
      cannot("write", name);
  });
}

std::string Spool::path() const {
  return concat("/proc/self/fd/", fileno(file_.get()));
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  std::error_code ignored;
  const bool is_direct = fs::exists(path_, ignored) && !fs::is_regular_file(path_, ignored);
  if (!is_direct) {
    // A link stays a link. The draft is hidden, so that nobody takes it for a frame.
    const fs::path place = fs::weakly_canonical(fs::absolute(path_), ignored);
    place_ = place;
    draft_ = place.parent_path() / concat(".cudaintra-", std::hex, std::random_device()());
  }
  file_.reset(is_direct ? std::fopen(path_.c_str(), "wb") : std::fopen(draft_.c_str(), "wbx"));
  if (!file_) cannot("write", path_);
}

// NOLINTEND(clang-analyzer-unix.Stream)

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(Bytes bytes) const {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
    cannot("write", path_);
}

void OutputFile::commit(const std::string& suffix) {
  // A full disk may show only on closing.
  if (std::fclose(file_.release()) != 0) cannot("write", path_);
  if (!draft_.empty() && std::rename(draft_.c_str(), (place_ + suffix).c_str()) != 0)
    cannot("write", path_ + suffix);
  draft_.clear();
}

void write_file(const std::string& path, Bytes contents) {
  OutputFile file(path);
  file.write(contents);
  file.commit();
}

bool has_contents(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && !fs::is_empty(path, ignored);
}

std::string unless_other_than(std::string_view signature, const char* what,
                              const std::string& path) {
  if (!has_contents(path)) return path;
  const archive::Blob head = archive::FileSource(path).load({0, signature.size()});
  if (std::ranges::equal(head.bytes(), signature)) return path;
  throw std::runtime_error(concat("will not overwrite ", path, ", which holds no ", what));
}

void refuse_to_replace(const std::string& input, const std::string& output) {
  std::error_code ignored;
  if (fs::is_regular_file(output, ignored) && fs::equivalent(input, output, ignored))
    throw std::runtime_error(concat("will not overwrite ", output, ", which is an input"));
}

}  // namespace cudaintra::jobs
