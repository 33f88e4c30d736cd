#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "codec/base/bytes.hpp"

namespace cudaintra::jobs {

class Digest {
 public:
  /// By OpenSSL's name, such as "MD5" or "SHA-1". Throws std::runtime_error if there is none.
  explicit Digest(const std::string& algorithm);
  void add(Bytes part);
  /// In lower-case hexadecimal.
  std::string finish();

 private:
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_;
};

std::string md5(Bytes message);

}  // namespace cudaintra::jobs
