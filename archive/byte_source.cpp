#include "archive/byte_source.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "archive/limits.hpp"
#include "codec/base/error.hpp"

namespace cudaintra::archive {
namespace {

/// Why the open file is not a regular one, or 0.
int check_regular(int descriptor, struct stat& status) {
  if (fstat(descriptor, &status) != 0) return errno;
  if (S_ISDIR(status.st_mode)) return EISDIR;
  return S_ISREG(status.st_mode) ? 0 : ESPIPE;
}

}  // namespace

Blob ByteSource::load(Extent extent) {
  if (const auto total = size()) {
    extent.size = std::min(extent.size, *total - std::min(*total, extent.offset));
  }
  Blob blob{std::shared_ptr<uint8_t[]>(new uint8_t[extent.size])};
  blob.size = read(extent.offset, {blob.data.get(), extent.size}).size();
  return blob;
}

// Without O_NONBLOCK, opening a pipe would wait for a writer.
FileSource::FileSource(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category());
  struct stat status{};
  if (const int cause = check_regular(descriptor_, status); cause != 0) {
    close(descriptor_);
    throw std::system_error(cause, std::generic_category());
  }
  size_ = status.st_size;
}

FileSource::~FileSource() {
  close(descriptor_);
}

Bytes FileSource::read(uint64_t offset, std::span<uint8_t> into) {
  size_t done = 0;
  while (done < into.size() && offset + done < INT64_MAX - into.size()) {
    const ssize_t count =
        pread(descriptor_, &into[done], into.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      throw std::system_error(errno, std::generic_category());
    }
  }
  return into.first(done);
}

Blob FileSource::load_whole(Extent extent, HostPool& pool) {
  Blob blob{pool.acquire(extent.size).data, extent.size};
  if (read(extent.offset, {blob.data.get(), blob.size}).size() < blob.size) {
    fail(Fault::damaged, "the file has become shorter while it was read");
  }
  return blob;
}

Blob FileSource::load_present(Extent extent) {
  Blob blob{std::shared_ptr<uint8_t[]>(new uint8_t[extent.size])};
  blob.size = read(extent.offset, {blob.data.get(), extent.size}).size();
  return blob;
}

Blob FileSource::map() {
  void* data = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor_, 0);
  if (data == MAP_FAILED) throw std::system_error(errno, std::generic_category());
  return {{static_cast<uint8_t*>(data), [size = size_](uint8_t* start) { munmap(start, size); }},
          size_};
}

Bytes MemorySource::read(uint64_t offset, std::span<uint8_t> into) {
  if (offset >= bytes_.size()) return {};
  const Bytes part = bytes_.subspan(offset, std::min<size_t>(into.size(), bytes_.size() - offset));
  std::ranges::copy(part, into.begin());
  return into.first(part.size());
}

Blob load_frame_file(const std::string& path, HostPool& pool) {
  try {
    FileSource file(path);
    if (*file.size() > kMaxPictureBytes) fail(Fault::over_limit, "the file is larger than 1 GiB");
    if (*file.size() == 0) fail(Fault::damaged, "the file is empty");
    return file.load_whole({0, *file.size()}, pool);
  } catch (const std::system_error& error) {
    fail(Fault::damaged, "the file cannot be read: ", error.what());
  }
}

Blob load_document(const std::string& path) {
  try {
    FileSource file(path);
    if (*file.size() > kMaxDocumentBytes) fail(Fault::over_limit, "it is larger than 32 MiB");
    return file.load({0, *file.size()});
  } catch (const std::system_error& error) {
    fail(Fault::damaged, error.what());
  }
}

}  // namespace cudaintra::archive
