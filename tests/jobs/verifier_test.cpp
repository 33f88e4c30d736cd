#include "jobs/verifier.hpp"

#include "jobs/ledger.hpp"
#include "tests/support/openjpeg.hpp"
#include "tests/support/thread_faults.hpp"

namespace cudaintra::test {
namespace {

/// The list of checksums.
Data verify(const TempFolder& folder) {
  jobs::Processor processor(jobs::Processor::Choice::cpu, 0, {});
  jobs::Report report;
  jobs::Inventory inventory({.paths = {folder / ""}, .framemd5 = folder / "sums"});
  jobs::VerifyLedger ledger(inventory, report);
  const std::atomic<bool> stop = false;
  ledger.close(jobs::Verifier(processor, inventory, stop)
                   .run(std::bind_front(&jobs::VerifyLedger::add, &ledger)));
  EXPECT_TRUE(report.has_passed());
  EXPECT_EQ(report.frames(), 20U);
  return read_file(folder / "sums");
}

TEST(Verifier, ThatIsRefusedThreadsGivesTheSameResultOrAnError) {
  const TempFolder folder;
  for (unsigned i = 0; i < 20; ++i) {
    write_file(folder / concat("f", i, ".j2c"), opj_encode(make_picture({}, i)));
  }
  const Data expected = verify(folder);
  unsigned errors = 0;
  const unsigned runs = refuse_each_thread([&] {
    try {
      EXPECT_EQ(verify(folder), expected);
    } catch (const Error& error) {
      ++errors;
      EXPECT_PRED_FORMAT2(testing::IsSubstring, "cannot start a thread", error.what());
    }
  });
  EXPECT_GT(errors, 0U);
  EXPECT_GT(runs, errors);
}

}  // namespace
}  // namespace cudaintra::test
