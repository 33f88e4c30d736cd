#include "archive/crypto/kdm.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include <algorithm>
#include <ctime>

#include "archive/xml.hpp"
#include "codec/base/byte_reader.hpp"

namespace cudaintra::archive {
namespace {

using Clock = std::chrono::system_clock;

/// The old Interop block lacks the key's type.
constexpr size_t kBlockBytes = 138, kInteropBlockBytes = 134, kDateBytes = 25;
/// Room for what an RSA key of 8192 bits can hold.
using Block = Secret<1024>;

/// Empty if it was encrypted for another key.
Bytes decrypt_block(Bytes cipher_value, const PrivateKey& recipient, Block& block) {
  const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> context(
      EVP_PKEY_CTX_new(recipient.get(), nullptr), EVP_PKEY_CTX_free);
  size_t size = block.bytes.size();
  const bool is_ours = context && EVP_PKEY_decrypt_init(context.get()) == 1 &&
                       EVP_PKEY_CTX_set_rsa_padding(context.get(), RSA_PKCS1_OAEP_PADDING) == 1 &&
                       EVP_PKEY_decrypt(context.get(), block.bytes.data(), &size,
                                        cipher_value.data(), cipher_value.size()) == 1;
  return Bytes(block.bytes).first(is_ours ? size : 0);
}

std::string take_date(ByteReader& block) {
  const Bytes date = block.take(kDateBytes);
  return {date.begin(), date.end()};
}

/// In seconds, since some KDMs end later than the clock's own type reaches.
std::time_t time_of(const std::string& date) {
  std::tm fields{};
  if (strptime(date.c_str(), "%Y-%m-%dT%H:%M:%S%z", &fields) == nullptr)
    fail(Fault::damaged, "a key's dates are not dates");
  const std::time_t ahead_of_utc = fields.tm_gmtoff;
  return timegm(&fields) - ahead_of_utc;
}

/// The dates that count are these, and not the copy in the clear.
void add_key(Bytes bytes, Clock::time_point now, KeyRing& keys) {
  if (bytes.size() != kBlockBytes && bytes.size() != kInteropBlockBytes)
    fail(Fault::damaged, "it holds a block of ", bytes.size(), " bytes in place of a key");
  ByteReader block(bytes.last(Uuid::kBytes + 2 * kDateBytes + sizeof(Key)), "a key's block");
  const Uuid id = *Uuid::of(block.take(Uuid::kBytes));
  const std::string from = take_date(block), until = take_date(block);
  if (Clock::to_time_t(now) < time_of(from) || Clock::to_time_t(now) > time_of(until))
    fail(Fault::unsupported, "it is valid only from ", from, " until ", until);
  std::ranges::copy(block.rest(), keys[id].bytes.begin());
}

[[noreturn]] void refuse_as_anothers(XmlNode message) {
  std::string ids;
  for (const XmlNode entry : message.descendant("KeyIdList").children())
    ids += ' ' + (entry["KeyId"] ? entry["KeyId"] : entry).text();
  fail(Fault::unsupported, "it is for another certificate, '",
       message.descendant("Recipient")["X509SubjectName"].text(),
       "', so the private key opens none of its key ids:", ids);
}

}  // namespace

PrivateKey read_private_key(std::string_view pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> source(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  // OpenSSL would otherwise ask the terminal for a passphrase.
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  PrivateKey key(PEM_read_bio_PrivateKey(source.get(), nullptr, no_passphrase, nullptr),
                 EVP_PKEY_free);
  if (!key) fail(Fault::unsupported, "it holds no PEM private key, or one behind a passphrase");
  return key;
}

KeyRing read_kdm(const std::string& path, const PrivateKey& recipient, Clock::time_point now) {
  const XmlDocument document = XmlDocument::load(path);
  KeyRing keys;
  for (const XmlNode entry : document.root()["AuthenticatedPrivate"].children("EncryptedKey")) {
    Block block;
    const std::vector<uint8_t> cipher_value = from_base64(entry.descendant("CipherValue").text());
    if (cipher_value.empty()) fail(Fault::damaged, "a CipherValue is not base64");
    const Bytes bytes = decrypt_block(cipher_value, recipient, block);
    if (bytes.empty() && keys.empty()) refuse_as_anothers(document.root());
    add_key(bytes, now, keys);
  }
  if (keys.empty()) fail(Fault::unsupported, "it holds no key");
  return keys;
}

}  // namespace cudaintra::archive
