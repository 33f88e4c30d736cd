#include "jobs/stored_hashes.hpp"

#include <algorithm>
#include <filesystem>

#include "archive/sequence/names.hpp"
#include "codec/base/error.hpp"

namespace cudaintra::jobs {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostPending = 16, kReadBytes = size_t{1} << 20;

/// Null for any other number of digits.
const char* algorithm_of(std::string_view digits) {
  if (digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) return nullptr;
  constexpr std::pair<size_t, const char*> kLengths[] = {
      {32, "md5"}, {40, "sha1"}, {64, "sha256"}, {128, "sha512"}};
  for (const auto& [length, name] : kLengths) {
    if (digits.size() == length) return name;
  }
  return nullptr;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// The digits and the name, from "DIGITS  NAME", "DIGITS *NAME" or "MD5 (NAME) = DIGITS".
std::pair<std::string_view, std::string_view> split_entry(std::string_view line) {
  const std::string_view first = line.substr(0, line.find_first_of(" \t"));
  const size_t open = line.find('('), close = line.rfind(") = ");
  if (algorithm_of(first) == nullptr && open < close && close != std::string_view::npos)
    return {line.substr(close + 4), line.substr(open + 1, close - open - 1)};
  const std::string_view name = trimmed(line.substr(first.size()));
  return {first, name.substr(name.starts_with('*') ? 1 : 0)};
}

/// Lists that were made on Windows part folders with backslashes.
fs::path resolve(const fs::path& folder, const std::string& name) {
  std::string slashed = name;
  std::ranges::replace(slashed, '\\', '/');
  std::error_code ignored;
  for (const fs::path& path : {folder / name, folder / slashed, fs::path(slashed)}) {
    if (fs::exists(path, ignored)) return path;
  }
  return folder / slashed;
}

}  // namespace

std::string place_of(const std::string& path) {
  std::error_code ignored;
  const fs::path whole = fs::absolute(path, ignored);
  return fs::weakly_canonical(whole.parent_path(), ignored) / whole.filename();
}

StoredHashes read_manifest(const std::string& path, std::span<const std::string_view> lines) {
  StoredHashes hashes;
  for (size_t number = 1; number <= lines.size(); ++number) {
    const std::string_view line = trimmed(lines[number - 1]);
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    const auto [digits, name] = split_entry(line);
    const char* algorithm = algorithm_of(digits);
    if (algorithm == nullptr || name.empty())
      fail(Fault::damaged, "line ", number, " is not a checksum and a file's name");
    hashes[place_of(resolve(fs::path(path).parent_path(), std::string(name)))].push_back(
        {algorithm, archive::lower_case(std::string(digits)), path});
  }
  return hashes;
}

HashCheck::HashCheck(Hashes hashes) : hashes_(std::move(hashes)) {
  for (const StoredHash& hash : hashes_) digests_.emplace_back(hash.algorithm);
}

void HashCheck::add(Bytes part) {
  for (Digest& digest : digests_) digest.add(part);
}

std::vector<std::string> HashCheck::finish() {
  std::vector<std::string> causes;
  for (size_t i = 0; i < hashes_.size(); ++i) {
    const auto& [algorithm, stored, source] = hashes_[i];
    if (const std::string value = digests_[i].finish(); value != stored)
      causes.push_back(
          concat("its ", algorithm, " hash is ", value, ", but ", source, " has ", stored));
  }
  return causes;
}

FileHashCheck::FileHashCheck(const std::string& path, Hashes hashes, const std::atomic<bool>& stop,
                             const Log& log)
    : stop_(stop), file_(path), check_(std::move(hashes)), buffer_(kReadBytes), thread_(1, log) {}

void FileHashCheck::read_until(uint64_t end) {
  while (hashed_ < end && !stop_) {
    const Bytes part = file_.read(
        hashed_, std::span(buffer_).first(std::min<uint64_t>(kReadBytes, end - hashed_)));
    if (part.empty()) return;
    check_.add(part);
    hashed_ += part.size();
  }
}

bool FileHashCheck::add(uint64_t offset, archive::Blob part) {
  pending_.push_back(thread_.submit([this, offset, bytes = std::move(part)]() mutable {
    // The task outlives its work, and must not keep the memory.
    const archive::Blob taken = std::move(bytes);
    read_until(offset);
    if (hashed_ != offset) return;
    check_.add(taken.bytes());
    hashed_ += taken.size;
  }));
  if (pending_.size() <= kMostPending) return false;
  // What a task failed to read is tried again by the next, and at last by `finish`.
  const bool is_behind =
      pending_.front().wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  pending_.front().wait();
  pending_.pop_front();
  return is_behind;
}

std::vector<std::string> FileHashCheck::finish() {
  for (const std::future<void>& task : pending_) task.wait();
  read_until(archive::kNoLimit);
  return stop_ ? std::vector<std::string>() : check_.finish();
}

}  // namespace cudaintra::jobs
