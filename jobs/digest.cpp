#include "jobs/digest.hpp"

#include <openssl/evp.h>

#include <array>
#include <stdexcept>

#include "archive/uuid.hpp"

namespace cudaintra::jobs {
namespace {

void check(bool has_worked) {
  if (!has_worked) throw std::runtime_error("OpenSSL has failed to make a checksum");
}

}  // namespace

Digest::Digest(const std::string& algorithm) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  // A checksum is no security function, so it is asked for even where FIPS rules are the default.
  const std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> kind(
      EVP_MD_fetch(nullptr, algorithm.c_str(), "-fips"), EVP_MD_free);
  if (!kind) throw std::runtime_error("this system's OpenSSL does not offer " + algorithm);
  check(context_ && EVP_DigestInit_ex(context_.get(), kind.get(), nullptr) == 1);
}

void Digest::add(Bytes part) {
  check(EVP_DigestUpdate(context_.get(), part.data(), part.size()) == 1);
}

std::string Digest::finish() {
  std::array<uint8_t, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  check(EVP_DigestFinal_ex(context_.get(), digest.data(), &size) == 1);
  return archive::to_hex({digest.data(), size});
}

std::string md5(Bytes message) {
  Digest digest("MD5");
  digest.add(message);
  return digest.finish();
}

}  // namespace cudaintra::jobs
