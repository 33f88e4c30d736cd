#include "codec/engine/executor.hpp"

#include <gtest/gtest.h>

#include <future>
#include <set>

#include "tests/codec/engine/fake_backend.hpp"

namespace cudaintra::test {
namespace {

struct LoneBundle : Bundle {
  LoneBundle() { jobs = {&job}; }
  void on_submitted(const Part& /*part*/) override {}
  void on_finished(const Part& /*part*/) override { finished.set_value(); }

  FakeJob job;
  std::promise<void> finished;
};

// A stream's depth changes outside the executor's lock, and with it what its policy answers.
TEST(AnExecutor, RunsTheBatchThatWasDueThoughThePolicyWouldNowWait) {
  Script script;
  std::set<std::thread::id> askers;
  const auto once_for_each_thread = [&askers](const Executor::Supply& /*supply*/) -> size_t {
    return askers.insert(std::this_thread::get_id()).second ? 1 : 0;
  };
  Executor executor(std::make_unique<FakeBackend>(script), {},
                    {.batch_size = once_for_each_thread});
  const auto lone = std::make_shared<LoneBundle>();
  const std::future<void> finished = lone->finished.get_future();
  const std::shared_ptr<Bundle> bundle = lone;
  executor.add({&bundle, 1});
  ASSERT_EQ(finished.wait_for(30s), std::future_status::ready);
  EXPECT_TRUE(lone->job.is_done);
  EXPECT_EQ(executor.stats().batches, 1U);
}

}  // namespace
}  // namespace cudaintra::test
