// FIPS 186-2 needs SHA-1's state without its padding, which only the older interface shows.
#define OPENSSL_SUPPRESS_DEPRECATED

#include "archive/crypto/triplet.hpp"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <algorithm>

#include "codec/base/byte_reader.hpp"

namespace cudaintra::archive {
namespace {

constexpr size_t kBlock = 16;
constexpr std::string_view kCheckValue = "CHUKCHUKCHUKCHUK";
using Digest = Secret<SHA_DIGEST_LENGTH>;

Bytes take_item(ByteReader& reader) {
  const uint8_t first = reader.u8();
  return reader.take(first < 0x80 ? first : reader.number(first - 0x80));
}

uint64_t take_number(ByteReader& reader) {
  return ByteReader(take_item(reader), "a number").number(8);
}

struct Triplet {
  Bytes iv, check_value, clear, cipher_text;
  uint64_t source_length = 0;
  /// The integrity code, which may be left out, and what it covers.
  Bytes code, covered;

  /// Throws Error.
  explicit Triplet(Bytes value) {
    ByteReader reader(value, "it");
    take_item(reader);  // The context's id.
    const uint64_t clear_bytes = take_number(reader);
    take_item(reader);  // The source's key.
    source_length = take_number(reader);
    ByteReader encrypted(take_item(reader), "its value");
    iv = encrypted.take(kBlock);
    check_value = encrypted.take(kBlock);
    clear = encrypted.take(clear_bytes);
    cipher_text = encrypted.rest();
    if (cipher_text.size() % kBlock != 0 ||
        (source_length - clear_bytes) / kBlock + 1 != cipher_text.size() / kBlock) {
      fail(Fault::damaged, "its lengths disagree");
    }
    if (reader.empty()) return;
    take_item(reader);  // The track file's id.
    take_item(reader);  // The sequence number.
    code = take_item(reader);
    covered = {iv.data(), code.data()};
    if (!reader.empty()) fail(Fault::damaged, "its lengths disagree");
  }
};

/// AES-128 in CBC mode. `to` may be where `from` is.
void decrypt_blocks(const Key& key, Bytes iv, Bytes from, uint8_t* to) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(
      EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  int size = static_cast<int>(from.size());
  if (!context ||
      EVP_DecryptInit(context.get(), EVP_aes_128_cbc(), key.bytes.data(), iv.data()) != 1 ||
      EVP_CIPHER_CTX_set_padding(context.get(), 0) != 1 ||
      EVP_DecryptUpdate(context.get(), to, &size, from.data(), size) != 1) {
    fail(Fault::unsupported, "this system's OpenSSL does not offer AES");
  }
}

bool has_check_value(const Triplet& triplet, const Key& key) {
  std::array<uint8_t, kBlock> plain{};
  decrypt_blocks(key, triplet.iv, triplet.check_value, plain.data());
  return std::ranges::equal(plain, kCheckValue);
}

bool has_right_code(const Triplet& triplet, const Key& key) {
  if (triplet.code.empty()) return true;
  Digest code;
  HMAC(EVP_sha1(), key.bytes.data(), sizeof(Key), triplet.covered.data(), triplet.covered.size(),
       code.bytes.data(), nullptr);
  return std::ranges::equal(code.bytes, triplet.code);
}

/// G of FIPS 186-2, appendix 3.3.
Digest compress(const Digest& seed) {
  Secret<SHA_CBLOCK> block;
  std::ranges::copy(seed.bytes, block.bytes.begin());
  SHA_CTX state;
  SHA1_Init(&state);
  SHA1_Transform(&state, block.bytes.data());
  Digest result;
  size_t at = 0;
  for (const uint32_t word : {state.h0, state.h1, state.h2, state.h3, state.h4}) {
    for (const int shift : {24, 16, 8, 0}) result.bytes[at++] = static_cast<uint8_t>(word >> shift);
  }
  OPENSSL_cleanse(&state, sizeof(state));
  return result;
}

/// The second output of FIPS 186-2's generator (appendix 3.1).
Digest smpte_digest(const Key& key) {
  Digest seed;
  std::ranges::copy(key.bytes, seed.bytes.begin());
  const Digest first = compress(seed);
  unsigned carry = 1;
  for (size_t i = seed.bytes.size(); i-- > 0; carry >>= 8) {
    carry += seed.bytes[i] + first.bytes[i];
    seed.bytes[i] = static_cast<uint8_t>(carry);
  }
  return compress(seed);
}

Digest interop_digest(const Key& key) {
  Secret<2 * kBlock> message;
  std::ranges::copy(key.bytes, message.bytes.begin());
  for (size_t i = 0; i < kBlock; ++i) message.bytes[kBlock + i] = static_cast<uint8_t>(0x11 * i);
  Digest result;
  SHA1(message.bytes.data(), message.bytes.size(), result.bytes.data());
  return result;
}

}  // namespace

Label source_key_of(Bytes triplet) {
  try {
    ByteReader reader(triplet, "a triplet");
    if (take_item(reader).size() != Uuid::kBytes || take_item(reader).size() != 8) return {};
    return Label(take_item(reader));
  } catch (const Error&) {
    return {};
  }
}

uint64_t source_length_of(Bytes triplet) {
  try {
    ByteReader reader(triplet, "a triplet");
    for (int item = 0; item < 3; ++item) take_item(reader);
    return take_number(reader);
  } catch (const Error&) {
    return 0;
  }
}

TripletCipher::TripletCipher(const Key& key, const Label& triplet_key) : key_(key) {
  constexpr uint8_t kInteropVersion = 7;
  const Digest digest = triplet_key[7] == kInteropVersion ? interop_digest(key) : smpte_digest(key);
  std::copy_n(digest.bytes.begin(), sizeof(Key), integrity_key_.bytes.begin());
}

bool TripletCipher::opens(Bytes triplet) const {
  try {
    return has_check_value(Triplet(triplet), key_);
  } catch (const Error&) {
    return false;
  }
}

Blob TripletCipher::decrypt(const Blob& triplet) const {
  try {
    const Triplet parts(triplet.bytes());
    uint8_t* source = triplet.data.get() + (parts.clear.data() - triplet.data.get());
    Blob result{{triplet.data, source}, parts.source_length};
    if (!has_right_code(parts, integrity_key_)) {
      result.damage = "its integrity code is wrong";
    } else if (!has_check_value(parts, key_)) {
      result.damage = "its check value is wrong";
    }
    // The chain steps over the clear bytes.
    decrypt_blocks(key_, parts.check_value, parts.cipher_text, source + parts.clear.size());
    return result;
  } catch (const Error& error) {
    return {.data = nullptr, .damage = concat("its encrypted packet is damaged: ", error.what())};
  }
}

}  // namespace cudaintra::archive
