#include "archive/crypto/keys.hpp"

#include <openssl/crypto.h>

#include <algorithm>

#include "archive/byte_source.hpp"
#include "archive/crypto/kdm.hpp"
#include "archive/lines.hpp"
#include "archive/mxf/errors.hpp"

namespace cudaintra::archive {
namespace {

/// A file's bytes, which are wiped afterwards.
class SecretFile {
 public:
  explicit SecretFile(const std::string& path) : blob_(load_document(path)) {}
  ~SecretFile() { wipe({blob_.data.get(), blob_.size}); }
  SecretFile(const SecretFile&) = delete;
  SecretFile& operator=(const SecretFile&) = delete;

  [[nodiscard]] std::string_view text() const {
    return {reinterpret_cast<const char*>(blob_.data.get()), blob_.size};
  }

 private:
  Blob blob_;
};

/// Takes the first word off the line.
std::string_view take_word(std::string_view& line) {
  constexpr const char* kSeparators = " \t,;=";
  line.remove_prefix(std::min(line.find_first_not_of(kSeparators), line.size()));
  const std::string_view word = line.substr(0, line.find_first_of(kSeparators));
  line.remove_prefix(word.size());
  return word;
}

void add_line(std::string_view line, size_t number, KeyRing& keys) {
  line = line.substr(0, line.find('#'));
  const std::string_view name = take_word(line);
  if (name.empty()) return;
  const auto id = Uuid::parse(name);
  Key key;
  if (!id || !parse_hex(take_word(line), key.bytes) || !take_word(line).empty())
    fail(Fault::damaged, "line ", number, " is not a key id and 32 hexadecimal digits");
  if (keys.emplace(*id, key).first->second.bytes != key.bytes)
    fail(Fault::damaged, "line ", number, " gives an earlier line's key id another key");
}

KeyRing read_list(std::string_view text) {
  KeyRing keys;
  for (size_t number = 0; const std::string_view line : lines_of(text))
    add_line(line, ++number, keys);
  return keys;
}

template <typename Read>
auto naming(const char* kind, const std::string& path, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw KeyError(concat("the ", kind, ' ', path, " cannot be used: ", error.what()));
  }
}

}  // namespace

void wipe(std::span<uint8_t> bytes) {
  OPENSSL_cleanse(bytes.data(), bytes.size());
}

KeyRing load_keys(const KeyFiles& files, std::chrono::system_clock::time_point now) {
  if (files.kdm.empty() != files.private_key.empty())
    throw KeyError("a KDM and its private key are needed together");
  KeyRing keys;
  if (!files.list.empty())
    keys = naming("key list", files.list, [&] { return read_list(SecretFile(files.list).text()); });
  if (files.kdm.empty()) return keys;
  const PrivateKey recipient = naming("private key", files.private_key, [&] {
    return read_private_key(SecretFile(files.private_key).text());
  });
  keys.merge(naming("KDM", files.kdm, [&] { return read_kdm(files.kdm, recipient, now); }));
  return keys;
}

}  // namespace cudaintra::archive
