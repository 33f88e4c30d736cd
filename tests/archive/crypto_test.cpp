// Keys, KDMs and encrypted track files.
#include <gmock/gmock.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include "archive/crypto/kdm.hpp"
#include "archive/mxf/reader.hpp"
#include "tests/archive/package_writer.hpp"
#include "tests/archive/refusal.hpp"
#include "tests/archive/test_key.hpp"
#include "tests/support/corpus.hpp"

namespace cudaintra::test {
namespace {

using namespace archive;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Decrypted {
  Decrypted(const Data& file, const KeyRing& keys) {
    MemorySource source(file);
    MxfReader reader(source, keys);
    for (uint64_t number = 0; const auto frame = reader.frame(number); ++number) {
      const Blob clear = in_the_clear(source.load(frame->elements[0]), reader.cipher());
      pictures.emplace_back(clear.bytes().begin(), clear.bytes().end());
      if (!frame->damage.empty() || !clear.damage.empty()) damaged.push_back(number);
    }
  }

  std::vector<Data> pictures;
  std::vector<uint64_t> damaged;
};

TEST(Triplets, DecryptToTheirPictures) {
  const std::vector<Data> pictures = numbered_codestreams(20);
  for (const unsigned clear_bytes : {0, 50, 77}) {
    const MxfLayout layout{.sound = {{}}, .is_encrypted = true, .clear_bytes = clear_bytes};
    const Decrypted played(write_mxf(pictures, layout).bytes, test_keys());
    EXPECT_EQ(played.pictures, pictures) << clear_bytes;
    EXPECT_THAT(played.damaged, testing::IsEmpty());
  }
}

TEST(Triplets, AMissingKeyAndAWrongOneAreToldApart) {
  const Data file = write_mxf(numbered_codestreams(3), {.is_encrypted = true}).bytes;
  KeyRing keys = test_keys();
  keys.begin()->second.bytes[5] ^= 1;
  EXPECT_EQ(refusal([&] { Decrypted(file, keys); }),
            concat("the key given for the key id ", kKeyId, " is wrong"));
  EXPECT_THAT(refusal([&] { Decrypted(file, {}); }), AllOf(HasSubstr("no key"), HasSubstr(kKeyId)));
}

TEST(Triplets, AFlippedByteIsNoticedAndCostsNoOtherFrame) {
  const std::vector<Data> pictures = numbered_codestreams(4);
  for (const auto& [clear_bytes, flipped] : {std::pair{0U, 0x21}, {60U, 0x02}, {60U, 0x80}}) {
    const MxfFile file = write_mxf(pictures, {.is_encrypted = true, .clear_bytes = clear_bytes});
    const Extent triplet = file.pictures[1];
    for (uint64_t at = triplet.offset - 20; at < triplet.end(); ++at) {
      SCOPED_TRACE(concat(clear_bytes, " clear bytes, byte ", at + 20 - triplet.offset));
      Data bytes = file.bytes;
      bytes[at] ^= flipped;
      Decrypted played(bytes, test_keys());
      ASSERT_EQ(played.pictures.size(), pictures.size());
      // The code leaves out the two lengths' values, so only the codestream shows those wrong.
      const bool is_uncovered = at == triplet.offset + 31 || at == triplet.offset + 63;
      if (is_uncovered || played.damaged == std::vector<uint64_t>{1})
        played.pictures[1] = pictures[1];
      ASSERT_EQ(played.pictures, pictures);
    }
  }
}

/// The values of the track's packets, joined.
Data decrypt_track(const std::filesystem::path& path, const KeyRing& keys) {
  FileSource file(path);
  const auto header = read_partition(file, 0).value();
  const Uuid id = read_header_metadata(file, header.end, header.header_bytes).key_id.value();
  Data values;
  for (auto klv = read_klv(file, 0); klv; klv = read_klv(file, klv->value.end())) {
    if (!klv->key.is_encrypted_triplet()) continue;
    const Blob clear = TripletCipher(keys.at(id), klv->key).decrypt(file.load(klv->value));
    EXPECT_EQ(clear.damage, "") << path;
    values.insert(values.end(), clear.bytes().begin(), clear.bytes().end());
  }
  return values;
}

// The checksum is FFmpeg's, of the same sound in the clear.
TEST(Triplets, RealTracksDecryptWithRightIntegrityCodes) {
  NEED_CORPUS("packages");
  const auto folder = corpus_path("packages/encrypted-tracks");
  const KeyRing keys = load_keys({.list = folder / "keys.txt"});
  for (const char* name : {"interop_sound.mxf", "smpte_sound.mxf"}) {
    const Data sound = decrypt_track(folder / name, keys);
    Data digest(16);
    EVP_Digest(sound.data(), sound.size(), digest.data(), nullptr, EVP_md5(), nullptr);
    EXPECT_EQ(digest, from_hex("ce2a99924bedb1211d0c8577f77ccacb")) << name;
  }
  const Data text = decrypt_track(folder / "smpte_subtitle.mxf", keys);
  EXPECT_THAT(std::string(text.begin(), text.end()), HasSubstr("SubtitleReel"));
}

class KeyFilesTest : public testing::Test {
 protected:
  static bool is_test_key(const KeyRing& keys) {
    return keys.size() == 1 && keys.begin()->first == test_keys().begin()->first &&
           keys.begin()->second.bytes == test_keys().begin()->second.bytes;
  }

  KeyRing list(const std::string& text) {
    write_text(folder_ / "keys", text);
    return load_keys({.list = folder_ / "keys"});
  }

  PrivateKey make_private_key(const char* name) {
    PrivateKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", size_t{2048}), EVP_PKEY_free);
    BIO* file = BIO_new_file((folder_ / name).c_str(), "w");
    PEM_write_bio_PrivateKey(file, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
    BIO_free(file);
    return key;
  }

  /// Valid for the first hour of 2020, in UTC.
  void write_kdm(const PrivateKey& recipient, const std::string& key_type) {
    const std::string dates =
        "2020-01-01T02:00:00+02:00"
        "2019-12-31T20:30:00-04:30";
    const Uuid id = Uuid::parse(kKeyId).value();
    Data block(16 + 20 + 16), sealed(256), text(345);
    append(block, {key_type.begin(), key_type.end()});
    append(block, {id.bytes.begin(), id.bytes.end()});
    append(block, {dates.begin(), dates.end()});
    append(block, from_hex(kKeyDigits));
    EVP_PKEY_CTX* context = EVP_PKEY_CTX_new(recipient.get(), nullptr);
    EVP_PKEY_encrypt_init(context);
    EVP_PKEY_CTX_set_rsa_padding(context, RSA_PKCS1_OAEP_PADDING);
    size_t size = sealed.size();
    EVP_PKEY_encrypt(context, sealed.data(), &size, block.data(), block.size());
    EVP_PKEY_CTX_free(context);
    text.resize(EVP_EncodeBlock(text.data(), sealed.data(), static_cast<int>(size)));
    text.insert(text.begin() + 64, '\n');
    const std::string value = tag("enc:CipherValue", {text.begin(), text.end()});
    write_text(folder_ / "kdm",
               tag("DCinemaSecurityMessage",
                   tag("KeyIdList", tag("TypedKeyId", tag("KeyId", kKeyId))) +
                       tag("AuthenticatedPrivate", tag("enc:EncryptedKey", value))));
  }

  KeyRing open_kdm(const char* private_key, int minutes_into_2020) {
    using namespace std::chrono;
    return load_keys({.kdm = folder_ / "kdm", .private_key = folder_ / private_key},
                     sys_days(year(2020) / 1 / 1) + minutes(minutes_into_2020));
  }

 private:
  TempFolder folder_;
};

TEST_F(KeyFilesTest, AListMayBeTypedInManyWays) {
  for (const std::string& text :
       {concat(kKeyId, ' ', kKeyDigits),
        concat("\xEF\xBB\xBF", kKeyId, '\t', kKeyDigits, "\r\n\r\n"),
        concat("# reel 1\r  urn:uuid:", kKeyId, " = ", kKeyDigits, " # picture\r"),
        std::string("0A1B2C3D4E5F406182738495A6B7C8D9,00FF11EE22DD33CC44BB55AA66997788\n")}) {
    EXPECT_TRUE(is_test_key(list(text))) << text;
  }
}

TEST_F(KeyFilesTest, ABadListIsRefusedWithoutQuotingIt) {
  const std::string line = concat(kKeyId, ' ', kKeyDigits);
  const std::map<std::string, std::string> causes{
      {line + "\r\n" + line + '0', "line 2 is not a key id and 32"},
      {kKeyDigits, "line 1 is not"},
      {concat(line, '\n', kKeyId, ' ', std::string(32, '1')), "another key"},
      {std::string("\xFF\xFE#\0", 4), "UTF-16"}};
  for (const auto& [text, cause] : causes) {
    EXPECT_THAT(refusal([&, typed = text] { list(typed); }),
                AllOf(HasSubstr(cause), Not(HasSubstr(kKeyDigits))));
  }
}

TEST_F(KeyFilesTest, AKdmOpensForItsRecipientWithinItsDates) {
  const PrivateKey ours = make_private_key("ours");
  make_private_key("other");
  for (const char* key_type : {"MDIK", ""}) {
    write_kdm(ours, key_type);
    EXPECT_TRUE(is_test_key(open_kdm("ours", 0)));
    EXPECT_TRUE(is_test_key(open_kdm("ours", 60)));
  }
  for (const int minutes : {-1, 61}) {
    EXPECT_THAT(refusal([&] { open_kdm("ours", minutes); }),
                HasSubstr("from 2020-01-01T02:00:00+02:00 until 2019-12-31T20:30:00-04:30"));
  }
  EXPECT_THAT(refusal([&] { open_kdm("other", 1); }),
              AllOf(HasSubstr("another certificate"), HasSubstr(kKeyId)));
  EXPECT_THAT(refusal([&] { open_kdm("kdm", 1); }), HasSubstr("no PEM private key"));
  EXPECT_THAT(refusal([&] { open_kdm("absent", 1); }), HasSubstr("No such file"));
}

}  // namespace
}  // namespace cudaintra::test
