#include <gst/gst.h>
#include <gtest/gtest.h>
#include <unistd.h>

namespace {

/// A deadlock inside GStreamer is beyond the tests' own timeouts; SIGALRM ends the program.
class Watchdog : public testing::EmptyTestEventListener {
  static constexpr unsigned kSecondsPerTest = 120;
  void OnTestStart(const testing::TestInfo& /*test*/) override { alarm(kSecondsPerTest); }
  void OnTestEnd(const testing::TestInfo& /*test*/) override { alarm(0); }
};

}  // namespace

int main(int argc, char** argv) {
  // Streams that share a hardware queue wait for each other, which would hide a missing fence.
  g_setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", FALSE);
  testing::InitGoogleTest(&argc, argv);
  gst_init(&argc, &argv);
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
  testing::UnitTest::GetInstance()->listeners().Append(new Watchdog);
  const int result = RUN_ALL_TESTS();
  gst_deinit();  // Lets the leaks tracer report.
  return result;
}
