// Where the archive readers get their bytes.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "codec/base/host_pool.hpp"
#include "codec/image/image.hpp"

namespace cudaintra::archive {

struct Extent {
  uint64_t offset = 0, size = 0;

  [[nodiscard]] uint64_t end() const { return offset + size; }
};

/// Owns bytes that were read. Unlike a vector, it does not clear them first.
struct Blob {
  std::shared_ptr<uint8_t[]> data;
  size_t size = 0;
  /// What decrypting them found wrong, if anything.
  std::string damage{};
  /// They are one image, with no second field to look for.
  bool is_still = false;

  [[nodiscard]] Bytes bytes() const { return {data.get(), size}; }
};

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Returns the part of `into` that was filled, which is short only at the end of the source.
  virtual Bytes read(uint64_t offset, std::span<uint8_t> into) = 0;
  /// Empty if the source cannot seek.
  virtual std::optional<uint64_t> size() = 0;
  /// Nothing before `offset` is read until the next call. Goes back only in a source that can seek.
  virtual void move_to(uint64_t /*offset*/) {}

  /// As much of the extent as there is.
  Blob load(Extent extent);
};

/// A regular file. Any thread may read it. Failures throw std::system_error with the cause alone.
class FileSource final : public ByteSource {
 public:
  explicit FileSource(const std::string& path);
  ~FileSource() override;
  FileSource(const FileSource&) = delete;
  FileSource& operator=(const FileSource&) = delete;

  Bytes read(uint64_t offset, std::span<uint8_t> into) override;
  /// As when it was opened.
  std::optional<uint64_t> size() override { return size_; }

  /// For an extent that was found in the file, perhaps after it grew. Throws Error if it has
  /// shrunk.
  Blob load_whole(Extent extent, HostPool& pool);
  /// Unlike `load`, it reads what the file has gained since it was opened.
  Blob load_present(Extent extent);
  /// All of it. Touching what the file has lost since raises SIGBUS.
  Blob map();

 private:
  int descriptor_;
  uint64_t size_ = 0;
};

class MemorySource : public ByteSource {
 public:
  explicit MemorySource(Bytes bytes) : bytes_(bytes) {}

  Bytes read(uint64_t offset, std::span<uint8_t> into) override;
  std::optional<uint64_t> size() override { return bytes_.size(); }

 private:
  Bytes bytes_;
};

/// A file that holds one frame. Throws Error if it is unreadable, empty or over the limit.
Blob load_frame_file(const std::string& path, HostPool& pool);
/// A small file, whole. Throws Error if it is unreadable or over the limit.
Blob load_document(const std::string& path);

}  // namespace cudaintra::archive
