// How a package's picture files get to their hashes.
#include <openssl/evp.h>

#include <fstream>

#include "jobs/verifier.hpp"
#include "tests/archive/package_writer.hpp"
#include "tests/archive/test_key.hpp"
#include "tests/support/log_lines.hpp"
#include "tests/support/openjpeg.hpp"

namespace cudaintra::test {
namespace {

constexpr unsigned kReels = 3, kReelFrames = 48;

std::string sha1_in_base64(const Data& bytes) {
  std::array<uint8_t, 20> hash{};
  std::array<uint8_t, 29> text{};
  EVP_Digest(bytes.data(), bytes.size(), hash.data(), nullptr, EVP_sha1(), nullptr);
  return {text.begin(), text.begin() + EVP_EncodeBlock(text.data(), hash.data(), hash.size())};
}

uint64_t bytes_read_by_this_process() {
  std::string name;
  uint64_t bytes = 0;
  std::ifstream("/proc/self/io") >> name >> bytes;
  return bytes;
}

/// The parameter is what is verified: the folder, or its playlist. The second reel is encrypted.
class FileHashes : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const std::vector frames(kReelFrames, opj_encode(make_picture({}, 1)));
    std::string listed;
    std::vector<std::string> reels;
    for (unsigned reel = 1; reel <= kReels; ++reel) {
      const Data file = write_mxf(frames, {.is_encrypted = reel == 2}).bytes;
      write_file(file_of(reel), file);
      listed += tag("Asset", tag("Id", urn(reel)) + tag("Hash", sha1_in_base64(file)));
      reels.push_back(
          dcp_asset("MainPicture", reel, kReelFrames,
                    trim(1, kReelFrames - 2) + (reel == 2 ? tag("KeyId", kKeyId) : "")));
    }
    write_text(folder_ / "pkl.xml", tag("PackingList", tag("AssetList", listed)));
    write_text(folder_ / "cpl.xml", dcp_playlist(9, "Film", reels));
    write_text(
        folder_ / "ASSETMAP",
        asset_map({{1, "1.mxf"}, {2, "2.mxf"}, {3, "3.mxf"}, {8, "pkl.xml"}, {9, "cpl.xml"}}));
  }

  [[nodiscard]] std::string file_of(unsigned reel) const { return folder_ / concat(reel, ".mxf"); }

  [[nodiscard]] jobs::Inventory inventory() const {
    jobs::VerifyOptions options{.paths = {folder_ / GetParam()}};
    options.access.keys = std::make_shared<archive::KeyRing>(test_keys());
    return jobs::Inventory(std::move(options));
  }

  struct Run {
    /// A line for each frame, and for each track's start and end.
    std::vector<std::string> records;
    std::vector<std::string> causes;
    uint64_t frames = 0, checksums = 0, bytes_read = 0;
    std::optional<jobs::Report::Resumption> resumption;
  };

  Run verify(const jobs::Inventory& inventory, uint64_t stop_at_frame = archive::kNoLimit) {
    jobs::Processor processor(jobs::Processor::Choice::cpu, 0, lines_.log());
    std::atomic<bool> stop = false;
    Run run;
    const uint64_t before = bytes_read_by_this_process();
    run.resumption =
        jobs::Verifier(processor, inventory, stop).run([&](const jobs::Record& record) {
          if (record.frames || record.new_track || record.ends_track)
            run.records.push_back(concat(record.subject, ' ', record.position, ' ', record.label,
                                         ' ', record.new_track.has_value(), record.ends_track));
          for (const jobs::Problem& problem : record.problems) run.causes.push_back(problem.cause);
          run.checksums += record.checksums;
          if (record.frames && ++run.frames == stop_at_frame) stop = true;
        });
    run.bytes_read = bytes_read_by_this_process() - before;
    return run;
  }

  /// With so many hashes of its first file, decoding outruns hashing on any machine.
  [[nodiscard]] jobs::Inventory slow_to_hash() const {
    jobs::Inventory slow = inventory();
    jobs::Hashes& hashes = slow.hashes.at(jobs::place_of(file_of(1)));
    hashes.resize(4000, hashes.front());
    return slow;
  }

  LogLines lines_;

 private:
  TempFolder folder_;
};

TEST_P(FileHashes, ComeFromTheReadThatDecodes) {
  if (bytes_read_by_this_process() == 0) GTEST_SKIP() << "this kernel does not count reads";
  jobs::Inventory unhashed = inventory();
  unhashed.hashes.clear();
  const Run hashed = verify(inventory()), plain = verify(unhashed);
  EXPECT_EQ(hashed.causes, std::vector<std::string>());
  EXPECT_EQ(hashed.checksums, kReels);
  EXPECT_LT(hashed.bytes_read, plain.bytes_read + std::filesystem::file_size(file_of(1)) / 2);
}

TEST_P(FileHashes, CoverEveryByteOfEveryReel) {
  for (unsigned reel = 1; reel <= kReels; ++reel) {
    const Data intact = read_file(file_of(reel));
    // In the first frame and the last, which the playlist leaves out, and in between.
    for (const size_t place : {intact.size() / 60, intact.size() / 2, intact.size() / 60 * 59}) {
      Data changed = intact;
      changed[place] ^= 1;
      write_file(file_of(reel), changed);
      const auto is_of_hash = [](const std::string& cause) {
        return cause.starts_with("its sha1 hash");
      };
      EXPECT_EQ(std::ranges::count_if(verify(inventory()).causes, is_of_hash), 1)
          << reel << ' ' << place;
    }
    write_file(file_of(reel), intact);
  }
}

TEST_P(FileHashes, AreTakenSideBySideAndReportedInOrder) {
  const Run slow = verify(slow_to_hash());
  EXPECT_TRUE(lines_.has("files are read side by side"));
  EXPECT_EQ(slow.causes, std::vector<std::string>());
  EXPECT_EQ(slow.checksums, kReels);
  jobs::Inventory unhashed = inventory();
  unhashed.hashes.clear();
  EXPECT_EQ(slow.records, verify(unhashed).records);
}

TEST_P(FileHashes, AnInterruptedRunLeavesNoGapBeforeItsResumption) {
  const Run whole = verify(inventory()), part = verify(slow_to_hash(), 1);
  ASSERT_TRUE(part.resumption);
  ASSERT_LE(part.records.size(), whole.records.size());
  EXPECT_TRUE(
      std::ranges::equal(part.records, std::span(whole.records).first(part.records.size())));
  const auto& [track, frame, later] = part.resumption.value_or(jobs::Report::Resumption{});
  const uint64_t before = track == file_of(2)   ? kReelFrames
                          : track == file_of(3) ? 2 * kReelFrames
                                                : 0;
  EXPECT_EQ(before + frame, part.frames);
}

INSTANTIATE_TEST_SUITE_P(Of, FileHashes, testing::Values("", "cpl.xml"),
                         [](const auto& each) { return *each.param == 0 ? "folder" : "playlist"; });

}  // namespace
}  // namespace cudaintra::test
